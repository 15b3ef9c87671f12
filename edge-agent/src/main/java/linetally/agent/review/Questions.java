package linetally.agent.review;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import java.time.Instant;
import java.util.List;
import linetally.agent.ledger.Delivery;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.History;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.Reason;
import linetally.agent.rules.ReasonDetail;
import linetally.agent.rules.RecordedLookup;
import linetally.agent.rules.SendResult;
import linetally.agent.support.text.Phrase;

/** The one plain question of each kind of case. */
final class Questions {
  private Questions() {}

  static Phrase of(Delivery delivery, Reason reason, Part part) {
    History history = delivery.history();
    LookupResult shown = history.shown() == null ? LookupResult.NOT_SEEN : history.shown().result();
    String entries = Timeline.entries(shown);
    String held = history.hold() == null ? "" : history.hold().detail();
    Phrase subject =
        delivery.also()
            ? Phrase.of("part.on-route", part.phrase(), delivery.route())
            : part.phrase();
    List<?> facts =
        switch (reason) {
          case NOT_SEEN, NO_LOOKUP, ROUTE_CHANGED -> List.of(sent(history));
          case STORE_UNREACHABLE -> List.of(sent(history), failedLookup(history));
          case ATTEMPTS_EXHAUSTED -> List.of(history.attempts().size());
          case HISTORY_LOST, OLDER_THAN_LEDGER, CONFLICT, AMBIGUOUS, SAME_KEY, UNREADABLE ->
              List.of(held);
          case OVERLAP -> List.of(entries, held);
          case REJECTED ->
              List.of(history.refusal() == null ? lastAnswer(history) : history.refusal().detail());
          case DUPLICATE -> List.of(shown.count(), entries);
          case MISMATCH ->
              List.of(
                  entries,
                  CharMatcher.is('.')
                      .trimTrailingFrom(
                          shown.detail().isEmpty() ? lastAnswer(history) : shown.detail()));
          case LATE_ARRIVAL -> List.of(entries);
          case VANISHED ->
              List.of(
                  entries,
                  history.reliable() == null || history.reliable().result().showsEntry()
                      ? ""
                      : history.reliable().result().detail());
        };
    return reason == Reason.VANISHED && history.reopened() && !history.seen()
        ? Phrase.of("question.reopened", subject)
        : withShortfall(
            Phrase.about("question", reason, Lists.asList(subject, facts.toArray()).toArray()),
            history,
            shown);
  }

  /** After a restore, a counter's increase may have been booked in part under the same id. */
  private static Phrase withShortfall(Phrase question, History history, LookupResult shown) {
    ReasonDetail cause = shown.cause();
    if (history.hold() != null
        && cause != null
        && cause.code() == ReasonDetail.Code.FIELDS_DIFFER) {
      for (List<String> field : Lists.partition(cause.values(), 3)) {
        Long own = Longs.tryParse(field.get(1));
        Long stored = Longs.tryParse(field.get(2));
        if (field.get(0).equalsIgnoreCase("quantity")
            && own != null
            && stored != null
            && stored < own) {
          return Phrase.of("both", question, Phrase.of("question.shortfall", own - stored, own));
        }
      }
    }
    return question;
  }

  private static Phrase sent(History history) {
    Attempt attempt = requireNonNull(history.lastEffective());
    String how =
        attempt.presumed()
            ? "presumed"
            : attempt.is(SendResult.Kind.UNKNOWN) ? "unknown" : "accepted";
    String answer =
        attempt.result() == null
            ? ""
            : CharMatcher.is('.').trimTrailingFrom(attempt.result().detail());
    return Phrase.of("question.sent." + how, Instant.ofEpochMilli(attempt.began().wall()), answer);
  }

  private static String lastAnswer(History history) {
    Attempt last = history.lastAttempt();
    return last == null || last.result() == null ? "" : last.result().detail();
  }

  /** A store with no action id is searched by the key's values, which its failed lookup names. */
  private static Phrase failedLookup(History history) {
    List<RecordedLookup> all = history.lookups();
    return all.isEmpty()
        ? Phrase.plain("")
        : Phrase.of("question.failed-lookup", all.get(all.size() - 1).result().detail());
  }
}
