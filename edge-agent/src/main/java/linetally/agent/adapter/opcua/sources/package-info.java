/** Reads handshakes, counters and changing tags. */
package linetally.agent.adapter.opcua.sources;
