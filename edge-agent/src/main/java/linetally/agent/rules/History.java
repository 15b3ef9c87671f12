package linetally.agent.rules;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Everything that has happened to one event, in order. It only ever grows. */
public final class History {
  public static final History EMPTY = new History(List.of());

  private final List<Note> notes;
  private final List<Attempt> attempts = new ArrayList<>(1);
  private final List<Attempt> effective = new ArrayList<>(1);
  private final List<Lookup> lookups = new ArrayList<>(1);
  private Standing standing = Standing.of(State.READY);
  private Moment since = new Moment(0, 0, 0);
  private int firstLookupSinceAttempt;
  private @Nullable String incident;
  private @Nullable Ruling ruling;
  private Fact.@Nullable Held hold;
  private boolean retryPending;
  private boolean rejected;
  private boolean altered;
  private boolean decidedSinceAttempt;

  /** An authorised resend starts the question afresh: what was seen before it is gone. */
  private int firstLookup;

  private @Nullable Attempt named;
  private boolean seenBeforeRetry;

  public History(List<Note> notes) {
    this.notes = notes;
    notes.forEach(this::take);
  }

  public History with(Note note) {
    List<Note> longer = new ArrayList<>(notes.size() + 1);
    longer.addAll(notes);
    longer.add(note);
    return new History(longer);
  }

  private void take(Note note) {
    Moment at = note.at();
    Standing before = standing;
    if (note.fact() instanceof Fact.Started start) {
      attempts.add(new Attempt(at, start, at, null));
      standing = Standing.of(State.SENDING);
    } else if (note.fact() instanceof Fact.Ended end) {
      Attempt open = attempts.remove(attempts.size() - 1);
      ended(new Attempt(open.began(), open.start(), at, end.outcome()));
    } else if (note.fact() instanceof Fact.Doubted doubt) {
      Moment past = new Moment(-1, at.run() - 1, at.wall());
      Fact.Started start =
          new Fact.Started(0, doubt.destination(), doubt.anchor(), Permission.NO_EFFECT);
      ended(
          new Attempt(
              past,
              start,
              past,
              Outcome.unknown(
                  "the ledger went back, and this event may have been sent before that")));
    } else if (note.fact() instanceof Fact.Held reservation) {
      hold = reservation;
      retryPending = false;
    } else if (note.fact() instanceof Fact.Looked looked) {
      lookups.add(new Lookup(at, looked));
    } else if (note.fact() instanceof Fact.Moved moved) {
      standing = moved.to();
      incident = moved.incident();
      retryPending &= standing.state() == State.READY;
    } else if (note.fact() instanceof Fact.Decided decided) {
      ruling = new Ruling(at, decided, reliable(), lookups.size());
      retryPending = decided.decision() == Decision.RETRY;
      decidedSinceAttempt = true;
      standing = ruling.standing();
    }
    if (!standing.equals(before)) {
      since = at;
    }
  }

  private void ended(Attempt attempt) {
    attempts.add(attempt);
    if (attempt.mayHaveActed()) {
      if (attempt.start().permission().basis() == Permission.Basis.PERSON) {
        seenBeforeRetry |= seen();
        firstLookup = lookups.size();
        named = null;
      }
      if (named == null && attempt.outcome() != null && attempt.outcome().entryId() != null) {
        named = attempt;
      }
      effective.add(attempt);
      altered |= attempt.is(Outcome.Kind.ALTERED);
      firstLookupSinceAttempt = lookups.size();
      decidedSinceAttempt = false;
    }
    if (attempt.mayHaveActed() || attempt.is(Outcome.Kind.REJECTED)) {
      rejected = !attempt.mayHaveActed();
      retryPending = false;
    }
    standing =
        Standing.of(
            !attempt.mayHaveActed()
                ? State.READY
                : attempt.is(Outcome.Kind.UNKNOWN) ? State.UNKNOWN : State.ACCEPTED);
  }

  public List<Note> notes() {
    return Collections.unmodifiableList(notes);
  }

  public Standing standing() {
    return standing;
  }

  /** When the event came to its present standing. */
  public Moment since() {
    return since;
  }

  public List<Attempt> attempts() {
    return Collections.unmodifiableList(attempts);
  }

  public @Nullable Attempt lastAttempt() {
    return last(attempts);
  }

  /**
   * The ended attempts that may have had an effect. Doubt is sticky: none ever leaves this list.
   */
  public List<Attempt> effective() {
    return Collections.unmodifiableList(effective);
  }

  public @Nullable Attempt lastEffective() {
    return last(effective);
  }

  public List<Lookup> lookups() {
    return Collections.unmodifiableList(lookups);
  }

  /** The lookups recorded since the last attempt that may have had an effect. */
  List<Lookup> lookupsSinceAttempt() {
    return lookups.subList(firstLookupSinceAttempt, lookups.size());
  }

  /** Whether a lookup past the sync delay of the last such attempt did not see the event. */
  public boolean missed() {
    for (int i = firstLookupSinceAttempt; i < lookups.size(); i++) {
      if (lookups.get(i).is(Finding.Kind.NOT_SEEN)) {
        return true;
      }
    }
    return false;
  }

  /** The latest lookup that showed an entry. */
  public @Nullable Lookup shown() {
    return lastLookup(lookup -> lookup.finding().showsEntry());
  }

  /** The latest lookup that proves anything. */
  public @Nullable Lookup reliable() {
    return lastLookup(lookup -> !lookup.is(Finding.Kind.UNRELIABLE));
  }

  /** The attempt whose reply named the stored entry. */
  public @Nullable Attempt named() {
    return named;
  }

  /** The incident that the event's case comes from. */
  public @Nullable String incident() {
    return standing.reason() == null ? null : incident;
  }

  /**
   * The decision by which a person has closed the event. New evidence may have reopened it since.
   */
  @Nullable Ruling closure() {
    return ruling != null && ruling.decided().decision() != Decision.RETRY ? ruling : null;
  }

  /** The authorised retry that has been neither used nor overtaken by events. */
  public @Nullable Ruling retry() {
    return retryPending ? ruling : null;
  }

  /** Every decision, oldest first. */
  public List<Fact.Decided> decisions() {
    return ruling == null
        ? List.of()
        : notes.stream()
            .map(Note::fact)
            .filter(Fact.Decided.class::isInstance)
            .map(Fact.Decided.class::cast)
            .toList();
  }

  /** The source's reservation, for as long as no attempt can have had an effect. */
  public Fact.@Nullable Held hold() {
    return effective.isEmpty() ? hold : null;
  }

  /** Whether only a person's retry can send the event. */
  public boolean heldBack() {
    return hold != null && effective.isEmpty() && hold.reason() != Reason.OVERLAP;
  }

  public boolean decidedSinceAttempt() {
    return decidedSinceAttempt;
  }

  /** Whether the target has rejected the event, and no attempt since can have had an effect. */
  boolean rejected() {
    return rejected;
  }

  /** Whether the target has said that an attempt's effect differs from the request. */
  boolean altered() {
    return altered;
  }

  /** Whether its entry vanished, and a person had it sent again. */
  boolean seenBeforeRetry() {
    return seenBeforeRetry;
  }

  /** The reliable lookups recorded after a decision. */
  List<Finding> findingsSince(Ruling decision) {
    return lookups.subList(decision.lookupsBefore(), lookups.size()).stream()
        .filter(lookup -> !lookup.is(Finding.Kind.UNRELIABLE))
        .map(Lookup::finding)
        .toList();
  }

  /** Whether the store or a reply has ever shown an entry for the event. */
  public boolean seen() {
    return shown() != null || named() != null;
  }

  /**
   * Whether an attempt may have had an effect, nothing has shown that it did, and nobody has closed
   * it.
   */
  public boolean inDoubt() {
    return !effective.isEmpty() && !seen() && closure() == null;
  }

  /** The action id of an entry that was confirmed before any doubtful attempt. */
  public @Nullable String anchor() {
    return effective.isEmpty() ? null : effective.get(0).start().anchor();
  }

  private @Nullable Lookup lastLookup(Predicate<Lookup> wanted) {
    for (int i = lookups.size() - 1; i >= firstLookup; i--) {
      if (wanted.test(lookups.get(i))) {
        return lookups.get(i);
      }
    }
    return null;
  }

  private static <T> @Nullable T last(List<T> list) {
    return list.isEmpty() ? null : list.get(list.size() - 1);
  }
}
