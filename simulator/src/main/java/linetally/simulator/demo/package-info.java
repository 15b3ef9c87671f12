/** A short tour: the agent against the simulated plant, with faults and a kill. */
@NullMarked
package linetally.simulator.demo;

import org.jspecify.annotations.NullMarked;
