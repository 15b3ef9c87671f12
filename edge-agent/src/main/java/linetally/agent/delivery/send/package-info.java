/** Chooses and paces what goes to the target. */
@NullMarked
package linetally.agent.delivery.send;

import org.jspecify.annotations.NullMarked;
