/** What a route's loop holds in memory, and how that is read from the ledger and committed. */
@NullMarked
package linetally.agent.delivery.state;

import org.jspecify.annotations.NullMarked;
