/** Reads a YAML file's settings as typed values, and says on which line one is wrong. */
@NullMarked
package linetally.agent.settings;

import org.jspecify.annotations.NullMarked;
