/** Looks entries up by a method, in an array or in a history. */
@NullMarked
package linetally.agent.adapter.opcua.stores;

import org.jspecify.annotations.NullMarked;
