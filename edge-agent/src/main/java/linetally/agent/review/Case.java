package linetally.agent.review;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import linetally.agent.ledger.Recorded;
import linetally.agent.rules.Decision;
import linetally.agent.rules.History;
import linetally.agent.rules.Lookup;
import linetally.agent.rules.Reason;

/**
 * An event that waits for a person.
 *
 * @param evidence a token that changes whenever the evidence changes in a way that matters
 * @param decisions only those that are safe for it
 */
public record Case(
    Recorded recorded, Reason reason, String question, String evidence, List<Decision> decisions) {

  public static Optional<Case> of(Recorded recorded) {
    History history = recorded.history();
    return Optional.ofNullable(history.standing().reason())
        .map(
            reason ->
                new Case(
                    recorded,
                    reason,
                    Questions.of(recorded, reason),
                    evidence(recorded, reason),
                    decisions(reason)));
  }

  private static String evidence(Recorded recorded, Reason reason) {
    History history = recorded.history();
    Lookup shown = history.shown();
    String facts =
        String.join(
            "\n",
            recorded.event().actionId().text(),
            reason.isDoubt() ? "doubt" : reason.name(),
            Integer.toString(history.attempts().size()),
            shown == null
                ? ""
                : shown.finding().count()
                    + " "
                    + shown.finding().entries()
                    + " "
                    + shown.finding().detail());
    // Letters only, so that no spreadsheet reads it as a number.
    StringBuilder token = new StringBuilder();
    for (byte one : Arrays.copyOf(Hashing.sha256().hashString(facts, UTF_8).asBytes(), 16)) {
      token.append((char) ('A' + Byte.toUnsignedInt(one) % 26));
    }
    return token.toString();
  }

  private static List<Decision> decisions(Reason reason) {
    return switch (reason) {
      case NOT_SEEN, STORE_UNREACHABLE, ATTEMPTS_EXHAUSTED, NO_LOOKUP, ROUTE_CHANGED, VANISHED ->
          List.of(Decision.values());
      case REJECTED -> List.of(Decision.RETRY, Decision.CANCEL, Decision.REMEDIATE);
      case MISMATCH, LATE_ARRIVAL -> List.of(Decision.CONFIRM, Decision.REMEDIATE);
      case DUPLICATE -> List.of(Decision.REMEDIATE);
    };
  }
}
