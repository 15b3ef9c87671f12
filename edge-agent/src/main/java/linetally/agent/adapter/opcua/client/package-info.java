/** Sessions, security, nodes and values, on Milo. */
package linetally.agent.adapter.opcua.client;
