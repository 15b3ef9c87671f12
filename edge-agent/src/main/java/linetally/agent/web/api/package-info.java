/** The JSON API. */
package linetally.agent.web.api;
