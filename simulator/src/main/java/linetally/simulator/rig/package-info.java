/**
 * Runs the agent and other programs as real processes, feeds them parts, and counts what the store
 * holds.
 */
@NullMarked
package linetally.simulator.rig;

import org.jspecify.annotations.NullMarked;
