/** What the ledger holds, and the interfaces through which routes and sources use it. */
@NullMarked
package linetally.agent.ledger;

import org.jspecify.annotations.NullMarked;
