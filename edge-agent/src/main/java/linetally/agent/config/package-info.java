/** The configuration as plain records. Reading it connects to nothing and starts no thread. */
@NullMarked
package linetally.agent.config;

import org.jspecify.annotations.NullMarked;
