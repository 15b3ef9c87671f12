/** Reads handshakes and counters. */
@NullMarked
package linetally.agent.adapter.opcua.sources;

import org.jspecify.annotations.NullMarked;
