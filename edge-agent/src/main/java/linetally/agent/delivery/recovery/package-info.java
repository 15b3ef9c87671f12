/** Finds out that a ledger went back, and prepares one that was restored or moved. */
@NullMarked
package linetally.agent.delivery.recovery;

import org.jspecify.annotations.NullMarked;
