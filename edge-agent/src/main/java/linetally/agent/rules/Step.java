package linetally.agent.rules;

import org.jspecify.annotations.Nullable;

/**
 * What the rules say about an event.
 *
 * @param send what allows a send now, if anything does
 * @param askAgainAt when the passing of time alone may change this answer
 */
public record Step(Standing standing, @Nullable Permission send, long askAgainAt) {
  static Step stay(Standing standing) {
    return new Step(standing, null, Moment.NEVER);
  }

  static Step send(Permission permission) {
    return new Step(Standing.of(State.READY), permission, Moment.NEVER);
  }
}
