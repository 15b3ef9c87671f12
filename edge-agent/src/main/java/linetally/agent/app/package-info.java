/** Wires the agent and the receiver together, with the one list of connectors. */
@NullMarked
package linetally.agent.app;

import org.jspecify.annotations.NullMarked;
