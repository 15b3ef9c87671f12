package linetally.agent.delivery;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.hash.HashCode;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.ledger.Recorded;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.History;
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
record Attribution(
    Recorded event,
    String key,
    Map<HashCode, Entry> entries,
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
  record Answer(List<Entry> entries, @Nullable HashCode claim) {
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
    if (!entries.isEmpty()) {
      return Optional.of(
          "The store has entry %s with its key (%s), from before it was sent."
              .formatted(entries.values().iterator().next().entryId(), key));
    }
    return noted.stream()
        .map(KeyLedger.Keyed::actionId)
        .filter(other -> !other.equals(self()))
        .filter(this::counts)
        .findFirst()
        .map(other -> "Event %s has the same key (%s).".formatted(other, key));
  }

  /** Whether another event has been sent or is about to be, as far as is known. */
  private boolean counts(ActionId other) {
    History history = histories.get(other);
    return history == null || sent(history) || history.standing().state() == State.READY;
  }

  Answer answer(Duration skew) {
    History history = event.history();
    List<HashCode> own = ownedBy(self());
    List<HashCode> free = ownedBy(null);
    if (own.isEmpty() && history.standing().state() == State.CONFIRMED) {
      // A person's word, or a lookup from before the store was read by key.
      List<HashCode> named =
          free.stream()
              .filter(
                  entry ->
                      history.decisions().stream()
                          .anyMatch(
                              decided -> Objects.equals(decided.entryId(), entry(entry).entryId())))
              .toList();
      return Stream.concat(
              named.stream(),
              free.stream().sorted(Comparator.comparing(entry -> earlier(self()).contains(entry))))
          .findFirst()
          .map(this::claim)
          .orElse(Answer.NONE);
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
            .or(() -> tooEarly(entry(since.get(0)), skew));
    if (doubt.isPresent()) {
      return new Answer(List.of(entry(since.get(0)).doubted(doubt.get())), null);
    }
    return since.size() == 1
        ? claim(since.get(0))
        : new Answer(since.stream().map(this::entry).toList(), null);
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

  private Optional<String> tooEarly(Entry entry, Duration skew) {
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

  private Entry entry(HashCode hash) {
    return requireNonNull(entries.get(hash));
  }

  private Answer claim(HashCode entry) {
    return new Answer(List.of(entry(entry)), entry);
  }
}
