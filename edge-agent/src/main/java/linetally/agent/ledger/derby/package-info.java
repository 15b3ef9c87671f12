/** The ledger in Derby. No other package knows that. */
package linetally.agent.ledger.derby;
