/** Tries a configuration against this PC and the plant. */
@NullMarked
package linetally.agent.check;

import org.jspecify.annotations.NullMarked;
