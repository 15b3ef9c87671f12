package linetally.agent.review;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Delivery;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.History;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RecordedLookup;
import linetally.agent.rules.SendResult;

/** The one plain question of each kind of case. */
final class Questions {
  private Questions() {}

  static String of(Delivery delivery, Reason reason) {
    History history = delivery.history();
    Fields fields = delivery.event().fields();
    String event =
        "event %s from %s".formatted(fields.id(), fields.source())
            + (delivery.also() ? " on route " + delivery.route() : "");
    String isItThere =
        "Is there an entry for this event (action id %s) in the store?"
            .formatted(delivery.event().actionId());
    LookupResult shown = history.shown() == null ? LookupResult.NOT_SEEN : history.shown().result();
    String entries =
        shown.entries().isEmpty() ? "" : " (" + String.join(", ", shown.entries()) + ")";
    String held = history.hold() == null ? "" : history.hold().detail();
    return switch (reason) {
      case NOT_SEEN ->
          "%s The %s %s, and the store has not shown it."
              .formatted(isItThere, event, sent(history));
      case STORE_UNREACHABLE ->
          "%s The %s %s, and the agent cannot read the store.%s"
              .formatted(isItThere, event, sent(history), keyAndCause(history));
      case ATTEMPTS_EXHAUSTED ->
          "%s The agent has made %d attempts with %s, and the store has not shown it."
              .formatted(isItThere, history.attempts().size(), event);
      case NO_LOOKUP ->
          "%s The %s %s, and its route has no store to ask."
              .formatted(isItThere, event, sent(history));
      case ROUTE_CHANGED ->
          "%s The %s %s, and its route's target or store has changed since."
              .formatted(isItThere, event, sent(history));
      case HISTORY_LOST ->
          "%s The %s may have been sent, entered by hand or cancelled. %s"
              .formatted(isItThere, event, held);
      case CONFLICT ->
          "Is this record a new event, to be sent with retry? Its id, %s from %s, was recorded before with other content: %s."
              .formatted(fields.id(), fields.source(), held);
      case AMBIGUOUS ->
          "Is %s still to be counted? If so, retry sends it. %s".formatted(event, held);
      case SAME_KEY ->
          "Is %s a further part or operation, to be sent with retry? %s".formatted(event, held);
      case UNREADABLE ->
          "Does this record from %s stand for a part? It could not be read, and was not sent. %s"
              .formatted(fields.source(), held);
      case OVERLAP ->
          "Does the store count all of %s? It has an entry%s with the same id, which this ledger never sent. %s"
              .formatted(event, entries, held);
      case REJECTED ->
          "Should %s be sent again, or cancelled? It was not stored. %s"
              .formatted(
                  event,
                  history.refusal() == null ? lastAnswer(history) : history.refusal().detail());
      case DUPLICATE ->
          "Which entry of %s should stay? The store has %d%s, and counts each."
              .formatted(event, shown.count(), entries);
      case MISMATCH ->
          "Is the store's entry%s for %s right? It differs: %s."
              .formatted(
                  entries, event, shown.detail().isEmpty() ? lastAnswer(history) : shown.detail());
      case LATE_ARRIVAL ->
          "Should %s count? It had been given up, and now the store has an entry%s for it."
              .formatted(event, entries);
      case VANISHED ->
          "Was the entry%s for %s removed on purpose? The store does not show it for this event any more."
              .formatted(entries, event);
    };
  }

  private static String sent(History history) {
    Attempt attempt = requireNonNull(history.lastEffective());
    if (attempt.presumed()) {
      return "may have been sent before the ledger went back to an old copy";
    }
    return "was sent at %s %s"
        .formatted(
            Instant.ofEpochMilli(attempt.began().wall()).truncatedTo(ChronoUnit.SECONDS),
            attempt.is(SendResult.Kind.UNKNOWN) ? "with no clear answer" : "and acknowledged");
  }

  private static String lastAnswer(History history) {
    Attempt last = history.lastAttempt();
    return last == null || last.result() == null ? "" : last.result().detail();
  }

  /** A store with no action id is searched by the key's values, which its failed lookup names. */
  private static String keyAndCause(History history) {
    List<RecordedLookup> all = history.lookups();
    return all.isEmpty() ? "" : " The lookup failed: " + all.get(all.size() - 1).result().detail();
  }
}
