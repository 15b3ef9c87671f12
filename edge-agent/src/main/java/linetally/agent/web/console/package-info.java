/**
 * The console: pages for the line, rendered on the server from the templates in {@code
 * src/main/jte}.
 */
package linetally.agent.web.console;
