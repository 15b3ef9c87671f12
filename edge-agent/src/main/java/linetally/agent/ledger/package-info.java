/** What the ledger holds, and the interfaces through which routes and sources use it. */
package linetally.agent.ledger;
