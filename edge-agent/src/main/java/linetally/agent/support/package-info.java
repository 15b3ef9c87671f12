/** What every other package may use: clocks, pauses, threads and words. */
@NullMarked
package linetally.agent.support;

import org.jspecify.annotations.NullMarked;
