package linetally.agent.delivery;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.hash.HashCode;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.History;
import linetally.agent.rules.RecordedLookup;
import linetally.agent.rules.State;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of the entries that have an event's business key is that event's. It never guesses:
 * what could be another event's, or was there before the send, is put to a person.
 *
 * @param entries those with the key, by the hash that claims them
 * @param claims whose they are, as far as any is claimed
 * @param noted the events under the key, this one included if it has been looked up before
 * @param histories of those, as far as they are not purged
 */
record BusinessKeyMatcher(
    Delivery event,
    String key,
    Map<HashCode, StoreEntry> entries,
    Map<HashCode, ActionId> claims,
    List<KeyLedger.Keyed> noted,
    Map<ActionId, History> histories) {
  /** The entry's column that says when it was made. It is optional. */
  static final String TIME = "entry_time";

  /**
   * What the store shows of the event.
   *
   * @param claim the entry that is now the event's, if that is new
   */
  record Answer(List<StoreEntry> entries, @Nullable HashCode claim) {
    static final Answer NONE = new Answer(List.of(), null);
  }

  private ActionId self() {
    return event.event().actionId();
  }

  static boolean sent(History history) {
    return history.attempts().stream().anyMatch(Attempt::mayHaveActed);
  }

  private List<HashCode> ownedBy(@Nullable ActionId owner) {
    return entries.keySet().stream()
        .filter(entry -> Objects.equals(claims.get(entry), owner))
        .toList();
  }

  /** Why an event that has not been sent must not simply go. */
  Optional<String> reservation() {
    Optional<ActionId> other =
        noted.stream()
            .map(KeyLedger.Keyed::actionId)
            .filter(one -> !one.equals(self()))
            .filter(this::counts)
            .reduce((newer, older) -> older);
    // The other event's own entry is no news, and must not change what a person is deciding on.
    List<HashCode> unexplained =
        other.isEmpty()
            ? List.copyOf(entries.keySet())
            : rival(ownedBy(null)).isPresent() ? List.of() : ownedBy(null);
    String ids =
        unexplained.stream()
            .map(entry -> String.valueOf(entry(entry).entryId()))
            .sorted()
            .collect(Collectors.joining(", "));
    return Optional.of(
            (other.map(one -> "Event " + one + " has the same key. ").orElse("")
                + (ids.isEmpty()
                    ? ""
                    : "The store has %s %s with its key, from before it was sent. "
                        .formatted(
                            unexplained.size() == 1 ? "entry" : unexplained.size() + " entries,",
                            Ascii.truncate(ids, 100, "...")))))
        .filter(text -> !text.isEmpty())
        .map(text -> text + "The key is " + Ascii.truncate(key, 150, "...") + ".");
  }

  /** Whether another event has been sent or is about to be, as far as is known. */
  private boolean counts(ActionId other) {
    History history = histories.get(other);
    return history == null || sent(history) || history.status().state() == State.READY;
  }

  Answer answer(Duration skew) {
    History history = event.history();
    List<HashCode> own = ownedBy(self());
    List<HashCode> free = ownedBy(null);
    boolean confirmed = history.status().state() == State.CONFIRMED;
    Optional<HashCode> vouched = free.stream().filter(this::vouchedFor).findFirst();
    if (own.isEmpty() && confirmed && vouched.isPresent()) {
      return claim(vouched.get());
    }
    if (own.isEmpty() && !sent(history)) {
      return Answer.NONE;
    }
    List<HashCode> since = free.stream().filter(entry -> !earlier(self()).contains(entry)).toList();
    Optional<ActionId> rival = rival(since);
    if (!own.isEmpty() || since.isEmpty()) {
      return new Answer(
          Stream.concat(own.stream(), rival.isPresent() ? Stream.empty() : since.stream())
              .map(this::entry)
              .toList(),
          null);
    }
    Optional<String> doubt =
        rival
            .map(
                other ->
                    "it may be the entry of event %s, which has the same key (%s)"
                        .formatted(other, key))
            .or(() -> confirmed ? Optional.empty() : tooEarly(entry(since.get(0)), skew));
    if (doubt.isPresent()) {
      return new Answer(List.of(entry(since.get(0)).doubted(doubt.get())), null);
    }
    return since.size() == 1
        ? claim(since.get(0))
        : new Answer(since.stream().map(this::entry).toList(), null);
  }

  /** Whether the event's confirmation was about this entry: it was named, or shown in its case. */
  private boolean vouchedFor(HashCode entry) {
    History history = event.history();
    String id = entry(entry).entryId();
    RecordedLookup shown = history.shown();
    return history.decisions().stream().anyMatch(decided -> Objects.equals(decided.entryId(), id))
        || (shown != null
            ? shown.result().entries().contains(id)
            : !sent(history) && earlier(self()).contains(entry) && rival(List.of(entry)).isEmpty());
  }

  /** Another event that was sent, has no entry yet, and could own one of these. */
  private Optional<ActionId> rival(List<HashCode> unclaimed) {
    return noted.stream()
        .map(KeyLedger.Keyed::actionId)
        .filter(
            other ->
                !other.equals(self())
                    && histories.containsKey(other)
                    && sent(histories.get(other))
                    && ownedBy(other).isEmpty()
                    && !earlier(other).containsAll(unclaimed))
        .findFirst();
  }

  private Optional<String> tooEarly(StoreEntry entry, Duration skew) {
    Attempt first =
        event.history().attempts().stream().filter(Attempt::mayHaveActed).findFirst().orElseThrow();
    if (first.presumed() || noted.stream().noneMatch(one -> one.actionId().equals(self()))) {
      return Optional.of("the ledger cannot tell whether it was there before the event was sent");
    }
    JsonNode time = entry.values().getOrDefault(TIME, MissingNode.getInstance());
    if (time.isMissingNode()) {
      return Optional.empty();
    }
    try {
      return Optional.of(OffsetDateTime.parse(time.asText()).toInstant())
          .filter(made -> made.plus(skew).toEpochMilli() < first.began().wall())
          .map(made -> "it was made at " + made + ", before the event was sent");
    } catch (DateTimeParseException | ArithmeticException e) {
      return Optional.of(
          "its " + TIME + " is " + Json.quoted(time) + ", which is no time with an offset");
    }
  }

  private List<HashCode> earlier(ActionId actionId) {
    return noted.stream()
        .filter(one -> one.actionId().equals(actionId))
        .flatMap(one -> one.earlier().stream())
        .toList();
  }

  private StoreEntry entry(HashCode hash) {
    return requireNonNull(entries.get(hash));
  }

  private Answer claim(HashCode entry) {
    return new Answer(List.of(entry(entry)), entry);
  }
}
