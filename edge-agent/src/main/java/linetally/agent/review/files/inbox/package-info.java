/** Reads decisions from files. Rows pass through a temporary file, never through memory. */
@NullMarked
package linetally.agent.review.files.inbox;

import org.jspecify.annotations.NullMarked;
