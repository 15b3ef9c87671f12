/** Web services: the target, and the store, which is a GET that answers with JSON. */
package linetally.agent.adapter.http;
