/** The edge-agent command. */
package linetally.agent.cli;
