/** The JSON API. */
@NullMarked
package linetally.agent.web.api;

import org.jspecify.annotations.NullMarked;
