/** Runs each source on a thread of its own. */
package linetally.agent.polling;
