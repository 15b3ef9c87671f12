package linetally.agent.rules;

import org.jspecify.annotations.Nullable;

/** One send, as its history tells it. It has no outcome while it is under way. */
public record Attempt(Moment began, Fact.Started start, Moment ended, @Nullable Outcome outcome) {
  public boolean mayHaveActed() {
    return outcome == null || outcome.kind().mayHaveActed();
  }

  public boolean is(Outcome.Kind kind) {
    return outcome != null && outcome.kind() == kind;
  }

  /** Whether this stands for sends that a ledger which went back has no record of. */
  public boolean presumed() {
    return start.send() == 0;
  }
}
