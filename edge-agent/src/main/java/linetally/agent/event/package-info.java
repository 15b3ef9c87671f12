/** The event, its action id and content hash, and the templates that place its values. */
@NullMarked
package linetally.agent.event;

import org.jspecify.annotations.NullMarked;
