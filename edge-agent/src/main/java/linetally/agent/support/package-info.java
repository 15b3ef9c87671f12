/** What every other package may use: clocks, pauses, threads and words. */
package linetally.agent.support;
