/** Chooses what the store is asked, and asks it. */
@NullMarked
package linetally.agent.delivery.lookup;

import org.jspecify.annotations.NullMarked;
