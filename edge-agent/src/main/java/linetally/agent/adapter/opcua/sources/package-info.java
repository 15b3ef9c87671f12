/** Reads handshakes and counters. */
package linetally.agent.adapter.opcua.sources;
