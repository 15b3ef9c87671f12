/** Chooses and paces what goes to the target. */
package linetally.agent.delivery.send;
