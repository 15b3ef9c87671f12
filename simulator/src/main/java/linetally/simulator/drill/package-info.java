/**
 * The drill: the agent and the usual gateways under the same faults and kills, judged by the store.
 */
@NullMarked
package linetally.simulator.drill;

import org.jspecify.annotations.NullMarked;
