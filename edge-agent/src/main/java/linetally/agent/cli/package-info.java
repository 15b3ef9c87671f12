/** The edge-agent command. */
@NullMarked
package linetally.agent.cli;

import org.jspecify.annotations.NullMarked;
