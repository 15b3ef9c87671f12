/**
 * The durable record of events, their histories and the API's users. The only package that knows
 * Derby.
 */
@NullMarked
package linetally.agent.ledger;

import org.jspecify.annotations.NullMarked;
