/** Chooses what the store is asked, and asks it. */
package linetally.agent.delivery.lookup;
