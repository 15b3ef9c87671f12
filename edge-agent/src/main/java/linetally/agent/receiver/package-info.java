/**
 * The deduplicating receiver: from a subscription into a table whose unique key decides what is a
 * repeat.
 */
package linetally.agent.receiver;
