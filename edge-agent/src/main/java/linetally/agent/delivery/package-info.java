/**
 * One loop for each route. It does the I/O and the scheduling, and asks the rules about all else.
 */
@NullMarked
package linetally.agent.delivery;

import org.jspecify.annotations.NullMarked;
