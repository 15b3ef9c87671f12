/**
 * States, attempts, findings, policy and the function that decides an event's next step. No I/O, no
 * clock, no library.
 */
@NullMarked
package linetally.agent.rules;

import org.jspecify.annotations.NullMarked;
