/** Loads the configuration, and wires an agent from it. */
@NullMarked
package linetally.agent.config;

import org.jspecify.annotations.NullMarked;
