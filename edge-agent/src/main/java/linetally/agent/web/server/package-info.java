/** The HTTP server, and what the API and the console share. */
package linetally.agent.web.server;
