/** One loop for each route. It does the I/O and the scheduling, and asks the rules the rest. */
package linetally.agent.delivery;
