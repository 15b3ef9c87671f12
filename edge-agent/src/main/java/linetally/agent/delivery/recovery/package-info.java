/** Finds out that a ledger went back, and prepares one that was restored or moved. */
package linetally.agent.delivery.recovery;
