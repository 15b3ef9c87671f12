/** What a route's loop holds in memory, and how that is read from the ledger and committed. */
package linetally.agent.delivery.state;
