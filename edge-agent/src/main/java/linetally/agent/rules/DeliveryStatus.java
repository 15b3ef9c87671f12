package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** A state with its cause. A delivery is a case exactly when it has a reason. */
public record DeliveryStatus(
    State state, @Nullable Reason reason, @Nullable Confirmer confirmedBy) {
  /** Whose word a confirmation rests on. */
  public enum Confirmer {
    @JsonProperty("STORE")
    STORE,
    @JsonProperty("REPLY")
    REPLY,
    @JsonProperty("PERSON")
    PERSON
  }

  public static DeliveryStatus of(State state) {
    return new DeliveryStatus(state, null, null);
  }

  public static DeliveryStatus confirmed(Confirmer by) {
    return new DeliveryStatus(State.CONFIRMED, null, by);
  }

  public static DeliveryStatus held(Reason reason) {
    return new DeliveryStatus(
        reason == Reason.REJECTED ? State.FAILED : State.REVIEW, reason, null);
  }

  /** Whether nothing more is owed for the event, though it may still be watched. */
  public boolean settled() {
    return state == State.CONFIRMED
        || state == State.CANCELLED
        || state == State.REMEDIATED
        || state == State.DELIVERED;
  }

  /** Whether the store or a reply has confirmed it, and not a person. */
  public boolean confirmedByEvidence() {
    return state == State.CONFIRMED && confirmedBy != Confirmer.PERSON;
  }
}
