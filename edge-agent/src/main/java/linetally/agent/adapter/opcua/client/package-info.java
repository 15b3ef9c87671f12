/** Sessions, security, nodes and values, on Milo. */
@NullMarked
package linetally.agent.adapter.opcua.client;

import org.jspecify.annotations.NullMarked;
