/** The HTTP server, and what the API and the console share. */
@NullMarked
package linetally.agent.web.server;

import org.jspecify.annotations.NullMarked;
