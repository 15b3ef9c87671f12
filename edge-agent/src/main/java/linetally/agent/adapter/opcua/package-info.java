/** OPC UA: the connector, with a package for each kind of adapter. */
@NullMarked
package linetally.agent.adapter.opcua;

import org.jspecify.annotations.NullMarked;
