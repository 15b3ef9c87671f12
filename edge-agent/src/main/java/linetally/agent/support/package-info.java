/** What every other package may use: the clocks. */
@NullMarked
package linetally.agent.support;

import org.jspecify.annotations.NullMarked;
