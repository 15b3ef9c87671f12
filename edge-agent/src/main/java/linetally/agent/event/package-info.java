/** The event, its action id and content hash, and the templates that place its values. */
package linetally.agent.event;
