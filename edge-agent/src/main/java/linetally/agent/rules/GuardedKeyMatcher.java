package linetally.agent.rules;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import org.jspecify.annotations.Nullable;

/**
 * Gives each committed event one of the entries that have its business key. The guard table has
 * told the events apart, so a second event with the key is no doubt: it must only bring a new
 * entry. An entry that comes while an event waits, and that no event has made, may be that part
 * entered by hand.
 *
 * @param found what the store and the ledger have under the key
 * @param committed whether the guard has the event's row
 * @param agrees whether an entry has the event's values
 * @param justMade whether the part is too new to have been entered by hand
 */
public record GuardedKeyMatcher(
    BusinessKeyMatcher found, boolean committed, Predicate<StoreEntry> agrees, boolean justMade) {
  /**
   * What the store shows of the event.
   *
   * @param claim the entry that is now the event's, if that is new
   * @param earlier the entries to note as not the event's, if that is to be noted anew
   */
  public record Answer(
      List<StoreEntry> entries, @Nullable HashCode claim, @Nullable List<HashCode> earlier) {
    static final Answer NONE = new Answer(List.of(), null, null);
  }

  public Answer answer() {
    History history = found.history();
    List<HashCode> own = new ArrayList<>(found.ownedBy(found.self()));
    // A restored database gives a lost row's id to the next row.
    own.removeIf(
        entry ->
            !committed
                && newer().stream()
                    .anyMatch(other -> lacksEntry(other) && mayHaveMade(other, entry)));
    boolean unsent = !BusinessKeyMatcher.sent(history) && !history.rejected();
    boolean byHand = Set.of(State.CONFIRMED, State.REMEDIATED).contains(history.status().state());
    if (!committed && own.isEmpty() && unsent && !byHand) {
      return history.status().settled() ? Answer.NONE : beforeSend();
    }
    List<HashCode> free = free();
    if (own.isEmpty() && free.isEmpty() && unsent && byHand) {
      // A person has said that an entry from before is this part's.
      Lists.reverse(found.ownedBy(null)).stream()
          .filter(entry -> agrees.test(found.entry(entry)))
          .limit(1)
          .forEach(free::add);
    }
    long olderWaiting = waiting(found.noted().subList(place() + 1, found.noted().size()));
    HashCode claim = null;
    // A newer event whose send was cut may have no entry to wait for.
    long owed = lackingEntry(newer()).filter(its -> its.status().state() == State.ACCEPTED).count();
    if (own.isEmpty() && free.size() > owed && (committed || isAlone())) {
      claim =
          free.stream()
              .filter(entry -> agrees.test(found.entry(entry)))
              .findFirst()
              .orElse(olderWaiting + waiting(newer()) == 0 ? free.get(0) : null);
    }
    if (own.isEmpty() && claim == null) {
      return Answer.NONE;
    }
    ReasonDetail anothers = ReasonDetail.of(ReasonDetail.Code.NOT_COMMITTED);
    RecordedLookup last = history.shown();
    boolean doubted =
        history.status().reason() != null && last != null && anothers.equals(last.result().cause());
    if (claim != null && !committed && (history.inDoubt() || doubted)) {
      return new Answer(List.of(found.entry(claim).doubted(anothers)), null, null);
    }
    List<HashCode> shown = new ArrayList<>(claim == null ? own : List.of(claim));
    free.remove(claim);
    if (place() < 0) {
      // It was booked before this ledger or this store, so the age of the others is not known.
      return new Answer(Lists.transform(shown, found::entry), claim, claim == null ? null : free);
    }
    // An entry too many counts against the last event that was sent before it came.
    free.stream()
        .filter(entry -> newer().stream().noneMatch(other -> mayHaveMade(other, entry)))
        .skip(olderWaiting)
        .forEach(shown::add);
    return new Answer(Lists.transform(shown, found::entry), claim, null);
  }

  /** Whether no other event can have made a free entry. Only then is that one news. */
  private boolean isAlone() {
    return found.noted().size() < KeyedEvent.MAX_SHARING
        && lackingEntry(found.noted())
            .noneMatch(its -> BusinessKeyMatcher.sent(its) && !its.status().settled());
  }

  private Answer beforeSend() {
    List<HashCode> unexplained = free();
    if (place() < 0 && justMade) {
      unexplained.clear();
    }
    // Those that other events are about to claim are no news.
    boolean inDoubt = unexplained.size() > waiting(found.noted());
    return new Answer(
        inDoubt ? List.of(found.taken(Optional.empty(), unexplained)) : List.of(),
        null,
        List.copyOf(found.entries().keySet()));
  }

  /** The entries that came after the event was noted, and are nobody's or a vanished event's. */
  private List<HashCode> free() {
    List<HashCode> free = new ArrayList<>(found.entries().keySet());
    free.removeAll(found.earlier(found.self()));
    free.removeIf(
        entry -> {
          ActionId owner = found.claims().get(entry);
          History its = owner == null ? null : found.histories().get(owner);
          return owner != null && (its == null || its.status().reason() != Reason.VANISHED);
        });
    return free;
  }

  /** Its place among the events under the key, which come newest first, or -1. */
  private int place() {
    return Iterables.indexOf(found.noted(), one -> one.actionId().equals(found.self()));
  }

  private List<KeyedEvent> newer() {
    return found.noted().subList(0, Math.max(0, place()));
  }

  private boolean mayHaveMade(KeyedEvent other, HashCode entry) {
    History its = found.histories().get(other.actionId());
    return its != null
        && (BusinessKeyMatcher.sent(its) || its.seen())
        && !other.earlier().contains(entry);
  }

  private boolean lacksEntry(KeyedEvent other) {
    return found.ownedBy(other.actionId()).isEmpty();
  }

  private Stream<History> lackingEntry(List<KeyedEvent> others) {
    return others.stream()
        .filter(this::lacksEntry)
        .map(other -> found.histories().get(other.actionId()))
        .filter(Objects::nonNull);
  }

  private long waiting(List<KeyedEvent> others) {
    return lackingEntry(others)
        .filter(its -> its.inDoubt() || its.status().state() == State.SENDING)
        .count();
  }
}
