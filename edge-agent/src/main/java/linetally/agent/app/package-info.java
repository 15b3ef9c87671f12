/** Wires the agent and the receiver together, with the one list of connectors. */
package linetally.agent.app;
