/** Reads decisions from files. Rows pass through a temporary file, never through memory. */
package linetally.agent.review.files.inbox;
