/** The ledger in Derby. No other package knows that. */
@NullMarked
package linetally.agent.ledger.derby;

import org.jspecify.annotations.NullMarked;
