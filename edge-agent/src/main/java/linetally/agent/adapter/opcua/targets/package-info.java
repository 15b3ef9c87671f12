/** Writes events by a method or into tags. */
@NullMarked
package linetally.agent.adapter.opcua.targets;

import org.jspecify.annotations.NullMarked;
