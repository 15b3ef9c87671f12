/** The OPC UA target and store, on Eclipse Milo. */
@NullMarked
package linetally.agent.opcua;

import org.jspecify.annotations.NullMarked;
