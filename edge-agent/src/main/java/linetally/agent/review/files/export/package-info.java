/** Writes cases and balances as workbooks, CSV and JSON Lines. */
@NullMarked
package linetally.agent.review.files.export;

import org.jspecify.annotations.NullMarked;
