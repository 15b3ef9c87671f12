/** The folder source: result files that test stations write, as CSV, JSON or JSON Lines. */
@NullMarked
package linetally.agent.adapter.folder;

import org.jspecify.annotations.NullMarked;
