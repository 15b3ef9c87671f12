/** The HTTP store: a GET that answers with JSON. */
package linetally.agent.adapter.http;
