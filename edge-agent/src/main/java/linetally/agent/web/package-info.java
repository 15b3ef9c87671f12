/** The HTTP API, on Javalin. */
@NullMarked
package linetally.agent.web;

import org.jspecify.annotations.NullMarked;
