package linetally.agent.rules;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.hash.HashCode;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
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
public record BusinessKeyMatcher(
    ActionId self,
    History history,
    String key,
    Map<HashCode, StoreEntry> entries,
    Map<HashCode, ActionId> claims,
    List<KeyedEvent> noted,
    Map<ActionId, History> histories) {
  /** The entry's column that says when it was made. It is optional. */
  public static final String TIME = "entry_time";

  /**
   * What the store shows of the event.
   *
   * @param claim the entry that is now the event's, if that is new
   */
  public record Answer(List<StoreEntry> entries, @Nullable HashCode claim) {
    static final Answer NONE = new Answer(List.of(), null);
  }

  static boolean sent(History history) {
    return history.attempts().stream().anyMatch(Attempt::mayHaveActed);
  }

  /** Whether the store's present entries are from before the send, and so not the event's. */
  public boolean isBeforeSend() {
    return !sent(history) && !history.status().settled() && history.closure() == null;
  }

  /** Says that the store cannot be asked for one event's key. That holds up no other event. */
  public static StoreEntry unusableKey(ActionId actionId, String fault) {
    return StoreEntry.note(actionId.text(), ReasonDetail.of(ReasonDetail.Code.KEY_UNUSABLE, fault));
  }

  /** Holds an event whose key is not its own. A new cause is new evidence, and ends a retry. */
  public static Optional<HistoryEvent.Held> hold(History history, List<StoreEntry> answer) {
    if (answer.isEmpty()
        || !answer.get(0).isReservation()
        || answer.get(0).isRefusal()
        || history.lastEffective() != null
        || history.status().settled()) {
      return Optional.empty();
    }
    ReasonDetail why = requireNonNull(answer.get(0).doubt());
    HistoryEvent.Held last = history.hold();
    if (last != null && StoredDetails.same(last.cause(), last.detail(), why)) {
      return Optional.empty();
    }
    // The reason for which its source held it stays the case's reason.
    return Optional.of(
        last != null
                && history.entries().get(0).event() instanceof HistoryEvent.Held first
                && first.reason() != Reason.SAME_KEY
                && first.reason() != Reason.OVERLAP
            ? new HistoryEvent.Held(
                first.reason(), why.text() + " " + first.detail(), first.incident(), why)
            : new HistoryEvent.Held(Reason.SAME_KEY, why.text(), null, why));
  }

  List<HashCode> ownedBy(@Nullable ActionId owner) {
    return entries.keySet().stream()
        .filter(entry -> Objects.equals(claims.get(entry), owner))
        .toList();
  }

  /** Why an event that has not been sent must not simply go. */
  public Optional<StoreEntry> reservation() {
    Optional<ActionId> other =
        noted.stream()
            .map(KeyedEvent::actionId)
            .filter(one -> !one.equals(self))
            .filter(this::counts)
            .reduce((newer, older) -> older);
    // The other event's own entry is no news, and must not change what a person is deciding on.
    List<HashCode> unexplained =
        other.isEmpty()
            ? List.copyOf(entries.keySet())
            : rivals(ownedBy(null)).isEmpty() ? ownedBy(null) : List.of();
    return other.isEmpty() && unexplained.isEmpty()
        ? Optional.empty()
        : Optional.of(taken(other, unexplained));
  }

  /** Says that another event has the key, or some entries. */
  StoreEntry taken(Optional<ActionId> other, List<HashCode> unexplained) {
    String ids =
        unexplained.stream()
            .map(entry -> String.valueOf(entry(entry).entryId()))
            .sorted()
            .collect(Collectors.joining(", "));
    return StoreEntry.note(
        self.text(),
        ReasonDetail.of(
            ReasonDetail.Code.KEY_TAKEN,
            Ascii.truncate(key, 150, "..."),
            other.map(ActionId::text).orElse(""),
            Integer.toString(unexplained.size()),
            Ascii.truncate(ids, 100, "...")));
  }

  /** Whether another event has been sent or is about to be, as far as is known. */
  private boolean counts(ActionId other) {
    History its = histories.get(other);
    return its == null || sent(its) || its.status().state() == State.READY;
  }

  public Answer answer(Duration skew) {
    List<HashCode> own = ownedBy(self);
    List<HashCode> free = ownedBy(null);
    boolean confirmed = history.status().state() == State.CONFIRMED;
    Optional<HashCode> vouched = free.stream().filter(this::vouchedFor).findFirst();
    if (own.isEmpty() && confirmed && vouched.isPresent()) {
      return claim(vouched.get());
    }
    // What a lost past has sent may have landed before this ledger first looked.
    boolean mayBeOwn =
        history.hold() == null && history.effective().stream().anyMatch(Attempt::presumed);
    List<HashCode> since =
        free.stream().filter(entry -> mayBeOwn || !earlier(self).contains(entry)).toList();
    List<ActionId> rivals = rivals(since);
    List<HashCode> surplus = new ArrayList<>(since);
    for (ActionId rival : rivals) {
      surplus.stream()
          .filter(entry -> !earlier(rival).contains(entry))
          .findFirst()
          .ifPresent(surplus::remove);
    }
    if (own.isEmpty() && !sent(history)) {
      // A lost ledger may have sent it. If it should not count, that entry must be a case.
      ReasonDetail anothers = ReasonDetail.of(ReasonDetail.Code.NOT_COMMITTED);
      return surplus.isEmpty()
              || history.decisions().stream().noneMatch(one -> one.decision() == Decision.CANCEL)
          ? Answer.NONE
          : new Answer(List.of(entry(surplus.get(0)).doubted(anothers)), null);
    }
    // A doubt about the age or the owner of one entry must not hide that there are several.
    if (!own.isEmpty() || since.isEmpty() || surplus.size() > 1) {
      return new Answer(
          Stream.concat(own.stream(), surplus.stream()).map(this::entry).toList(), null);
    }
    StoreEntry first = entry(since.get(0));
    Optional<ReasonDetail> doubt =
        rivals.stream()
            .findFirst()
            .map(other -> ReasonDetail.of(ReasonDetail.Code.OWNER_UNKNOWN, other.text(), key))
            .or(() -> confirmed ? Optional.empty() : tooEarly(first, skew));
    return doubt.isPresent()
        ? new Answer(List.of(first.doubted(doubt.get())), null)
        : claim(since.get(0));
  }

  /** Whether the event's confirmation was about this entry: it was named, or shown in its case. */
  private boolean vouchedFor(HashCode entry) {
    String id = entry(entry).entryId();
    RecordedLookup shown = history.shown();
    return history.decisions().stream().anyMatch(decided -> Objects.equals(decided.entryId(), id))
        || (shown != null
            ? shown.result().entries().contains(id)
            : !sent(history) && earlier(self).contains(entry) && rivals(List.of(entry)).isEmpty());
  }

  /** The other events that were sent, have no entry yet, and could each own one of these. */
  private List<ActionId> rivals(List<HashCode> unclaimed) {
    return noted.stream()
        .map(KeyedEvent::actionId)
        .filter(
            other ->
                !other.equals(self)
                    && histories.containsKey(other)
                    && sent(histories.get(other))
                    && ownedBy(other).isEmpty()
                    && !earlier(other).containsAll(unclaimed))
        .toList();
  }

  private Optional<ReasonDetail> tooEarly(StoreEntry entry, Duration skew) {
    Attempt first =
        history.attempts().stream().filter(Attempt::mayHaveActed).findFirst().orElseThrow();
    if (first.presumed() || noted.stream().noneMatch(one -> one.actionId().equals(self))) {
      return Optional.of(ReasonDetail.of(ReasonDetail.Code.AGE_UNKNOWN));
    }
    JsonNode time = entry.values().getOrDefault(TIME, MissingNode.getInstance());
    if (time.isMissingNode()) {
      return Optional.empty();
    }
    try {
      return Optional.of(OffsetDateTime.parse(time.asText()).toInstant())
          .filter(made -> made.plus(skew).toEpochMilli() < first.began().wall())
          .map(made -> ReasonDetail.of(ReasonDetail.Code.MADE_BEFORE_SEND, made.toString()));
    } catch (DateTimeParseException | ArithmeticException e) {
      return Optional.of(ReasonDetail.of(ReasonDetail.Code.TIME_UNREADABLE, Json.quoted(time)));
    }
  }

  List<HashCode> earlier(ActionId actionId) {
    return noted.stream()
        .filter(one -> one.actionId().equals(actionId))
        .flatMap(one -> one.earlier().stream())
        .toList();
  }

  StoreEntry entry(HashCode hash) {
    return requireNonNull(entries.get(hash));
  }

  private Answer claim(HashCode entry) {
    return new Answer(List.of(entry(entry)), entry);
  }
}
