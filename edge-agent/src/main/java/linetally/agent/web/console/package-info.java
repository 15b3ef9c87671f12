/** The console: pages for the line, rendered from the templates in {@code src/main/jte}. */
package linetally.agent.web.console;
