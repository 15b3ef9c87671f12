package linetally.agent.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;

/**
 * When a person's decision counts: it is safe for the case, the store has been asked once more, and
 * the evidence is still what the person saw. {@link AppliedDecision} says what follows from it.
 */
public final class DecisionRules {
  /** The evidence of an event that the person knows to be no case. */
  public static final String NO_CASE = "A".repeat(16);

  private DecisionRules() {}

  public static List<Decision> safeFor(Reason reason) {
    return switch (reason) {
      case NOT_SEEN,
          STORE_UNREACHABLE,
          ATTEMPTS_EXHAUSTED,
          NO_LOOKUP,
          ROUTE_CHANGED,
          VANISHED,
          SAME_KEY,
          HISTORY_LOST,
          OLDER_THAN_LEDGER ->
          List.of(Decision.values());
      case UNREADABLE -> List.of(Decision.CANCEL, Decision.REMEDIATE);
      case REJECTED, CONFLICT, AMBIGUOUS ->
          List.of(Decision.RETRY, Decision.CANCEL, Decision.REMEDIATE);
      case MISMATCH, LATE_ARRIVAL, OVERLAP -> List.of(Decision.CONFIRM, Decision.REMEDIATE);
      case DUPLICATE -> List.of(Decision.REMEDIATE);
    };
  }

  public static boolean applies(HistoryEvent.Decided decided, ActionId actionId, History history) {
    Reason reason = history.status().reason();
    if (reason == null) {
      return isWaiting(history)
          && (!history.wasCase() || decided.evidence().equals(NO_CASE))
          && (decided.decision() == Decision.CANCEL || decided.decision() == Decision.REMEDIATE);
    }
    return safeFor(reason).contains(decided.decision())
        && evidence(actionId, history).equals(decided.evidence());
  }

  /** Whether it waits for a send or for its entry, and is no case. There is no evidence to see. */
  public static boolean isWaiting(History history) {
    return Set.of(State.READY, State.ACCEPTED, State.UNKNOWN).contains(history.status().state())
        && !history.seen();
  }

  /** That a part is in one store, or was entered there by hand, says nothing of another store. */
  public static boolean holdsForCopy(Decision decision, Policy ofCopy) {
    return decision == Decision.RETRY || decision == Decision.CANCEL || ofCopy.endsAtTarget();
  }

  /**
   * Whether a decision must wait for a lookup that began after it came. A case whose store is down
   * is exactly what a person must be able to decide.
   */
  public static boolean awaitsLookup(
      long cameAt, long lastLookupBegun, Policy policy, boolean storeIsDown) {
    return policy.hasStore() && !storeIsDown && lastLookupBegun < cameAt;
  }

  /**
   * A digest of what a person is shown of a case. It changes with an attempt, a decision, an entry
   * or the kind of case, and not with another "not seen". Exports hold it, so its method may not
   * change.
   */
  public static String evidence(ActionId actionId, History history) {
    Reason reason = history.status().reason();
    HistoryEvent.Held hold = history.hold();
    RecordedLookup lookup = history.shown();
    LookupResult shown = lookup == null ? null : lookup.result();
    return digest(
        String.join(
            "\n",
            actionId.text(),
            reason == null
                ? "null"
                : reason.isDoubt() ? "doubt" : Json.MAPPER.convertValue(reason, String.class),
            history.attempts().size() + " " + history.decisions().size(),
            hold == null ? "" : StoredDetails.inToken(hold.cause(), hold.detail()),
            shown == null
                ? ""
                : shown.count()
                    + " "
                    + shown.entries()
                    + " "
                    + StoredDetails.inToken(shown.cause(), shown.detail())));
  }

  /** Sixteen letters, which no spreadsheet reads as a number. */
  public static String digest(CharSequence facts) {
    StringBuilder letters = new StringBuilder();
    for (byte one : Arrays.copyOf(Hashing.sha256().hashString(facts, UTF_8).asBytes(), 16)) {
      letters.append((char) ('A' + Byte.toUnsignedInt(one) % 26));
    }
    return letters.toString();
  }
}
