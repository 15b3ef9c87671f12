package linetally.agent.rules;

import org.jspecify.annotations.Nullable;

/** A state with its cause. An event is a case exactly when it has a reason. */
public record Standing(State state, @Nullable Reason reason, @Nullable Confirmer confirmedBy) {
  /** Whose word a confirmation rests on. */
  public enum Confirmer {
    STORE,
    REPLY,
    PERSON
  }

  public static Standing of(State state) {
    return new Standing(state, null, null);
  }

  public static Standing confirmed(Confirmer by) {
    return new Standing(State.CONFIRMED, null, by);
  }

  public static Standing held(Reason reason) {
    return new Standing(reason == Reason.REJECTED ? State.FAILED : State.REVIEW, reason, null);
  }

  /** Whether nothing more is owed for the event, though it may still be watched. */
  public boolean settled() {
    return state == State.CONFIRMED || state == State.CANCELLED || state == State.REMEDIATED;
  }
}
