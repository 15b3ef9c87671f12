/** The plc-simulator command. */
@NullMarked
package linetally.simulator.cli;

import org.jspecify.annotations.NullMarked;
