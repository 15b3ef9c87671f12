/** Runs each source on a thread of its own. */
@NullMarked
package linetally.agent.polling;

import org.jspecify.annotations.NullMarked;
