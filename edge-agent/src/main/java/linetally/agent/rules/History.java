package linetally.agent.rules;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Everything that has happened to one delivery, in order. It only ever grows. */
public final class History {
  public static final History EMPTY = new History(List.of());

  private final List<HistoryEntry> entries;
  private final List<Attempt> attempts = new ArrayList<>(1);
  private final List<Attempt> effective = new ArrayList<>(1);
  private final List<RecordedLookup> lookups = new ArrayList<>(1);
  private final List<HistoryEvent.Decided> decisions = new ArrayList<>(0);
  private DeliveryStatus status = DeliveryStatus.of(State.READY);
  private RouteTime since = new RouteTime(0, 0, 0);
  private int firstLookupSinceAttempt;
  private @Nullable String incident;
  private @Nullable AppliedDecision decision;
  private HistoryEvent.@Nullable Held hold;
  private boolean retryPending;
  private boolean rejected;
  private boolean decidedSinceAttempt;
  private boolean reopened;
  private boolean wasCase;

  /** An authorised resend starts the question afresh: what was seen before it is gone. */
  private int firstLookup;

  private @Nullable Attempt named;
  private boolean seenBeforeRetry;

  public History(List<HistoryEntry> entries) {
    this.entries = entries;
    entries.forEach(this::take);
  }

  public History with(HistoryEntry entry) {
    List<HistoryEntry> longer = new ArrayList<>(entries.size() + 1);
    longer.addAll(entries);
    longer.add(entry);
    return new History(longer);
  }

  private void take(HistoryEntry entry) {
    RouteTime at = entry.at();
    DeliveryStatus before = status;
    if (entry.event() instanceof HistoryEvent.AttemptStarted start) {
      attempts.add(new Attempt(at, start, at, null));
      status = DeliveryStatus.of(State.SENDING);
    } else if (entry.event() instanceof HistoryEvent.AttemptEnded end) {
      Attempt open = attempts.remove(attempts.size() - 1);
      ended(new Attempt(open.began(), open.start(), at, end.result()));
    } else if (entry.event() instanceof HistoryEvent.PossiblySent doubt) {
      ended(SendGate.presumed(doubt, at, lastEffective()));
    } else if (entry.event() instanceof HistoryEvent.Held held) {
      hold = held;
      retryPending = false;
    } else if (entry.event() instanceof HistoryEvent.LookedUp answer) {
      lookups.add(new RecordedLookup(at, answer));
    } else if (entry.event() instanceof HistoryEvent.StatusChanged change) {
      status = change.to();
      incident = change.incident();
      wasCase |= status.reason() != null;
      retryPending &= status.state() == State.READY;
    } else if (entry.event() instanceof HistoryEvent.Reopened) {
      reopened = true;
    } else if (entry.event() instanceof HistoryEvent.Decided decided) {
      decisions.add(decided);
      reopened = false;
      decision = new AppliedDecision(at, decided, reliable(), lookups.size());
      retryPending = decided.decision() == Decision.RETRY;
      decidedSinceAttempt = true;
      status = decision.status();
    }
    if (!status.equals(before)) {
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
      if (named == null && attempt.result() != null && attempt.result().entryId() != null) {
        named = attempt;
      }
      effective.add(attempt);
      firstLookupSinceAttempt = lookups.size();
      decidedSinceAttempt = false;
    }
    if (attempt.mayHaveActed() || attempt.is(SendResult.Kind.EVENT_REJECTED)) {
      rejected = !attempt.mayHaveActed();
      retryPending = false;
    }
    status =
        DeliveryStatus.of(
            !attempt.mayHaveActed()
                ? State.READY
                : attempt.is(SendResult.Kind.UNKNOWN) ? State.UNKNOWN : State.ACCEPTED);
  }

  public List<HistoryEntry> entries() {
    return Collections.unmodifiableList(entries);
  }

  public DeliveryStatus status() {
    return status;
  }

  /** When the delivery came to its present status. */
  public RouteTime since() {
    return since;
  }

  public List<Attempt> attempts() {
    return Collections.unmodifiableList(attempts);
  }

  public @Nullable Attempt lastAttempt() {
    return last(attempts);
  }

  /** The ended attempts that may have had an effect. Doubt stays: none ever leaves this list. */
  public List<Attempt> effective() {
    return Collections.unmodifiableList(effective);
  }

  public @Nullable Attempt lastEffective() {
    return last(effective);
  }

  public List<RecordedLookup> lookups() {
    return Collections.unmodifiableList(lookups);
  }

  /** The lookups recorded since the last attempt that may have had an effect. */
  List<RecordedLookup> lookupsSinceAttempt() {
    return lookups.subList(firstLookupSinceAttempt, lookups.size());
  }

  /** Whether a lookup past the sync delay of the last such attempt did not see the event. */
  public boolean missed() {
    return Iterables.any(lookupsSinceAttempt(), lookup -> lookup.is(LookupResult.Kind.NOT_SEEN));
  }

  /** The latest lookup that showed an entry. */
  public @Nullable RecordedLookup shown() {
    return lastLookup(lookup -> lookup.result().showsEntry());
  }

  /** The latest lookup that proves anything. */
  public @Nullable RecordedLookup reliable() {
    return lastLookup(lookup -> !lookup.is(LookupResult.Kind.UNRELIABLE));
  }

  /** The attempt whose reply named the stored entry. */
  public @Nullable Attempt named() {
    return named;
  }

  /** The incident that the event's case comes from. */
  public @Nullable String incident() {
    return status.reason() == null ? null : incident;
  }

  /** The decision by which a person closed the delivery. New evidence may have reopened it. */
  @Nullable AppliedDecision closure() {
    return decision != null && decision.decided().decision() != Decision.RETRY ? decision : null;
  }

  /** Whether a person has confirmed the delivery, and saw just this answer of the store. */
  public boolean wasConfirmedDespite(LookupResult result) {
    RecordedLookup saw = decision == null ? null : decision.saw();
    return status.state() == State.CONFIRMED && saw != null && saw.result().isRepeatedBy(result);
  }

  /** The authorised retry that has been neither used nor overtaken by events. */
  public @Nullable AppliedDecision retry() {
    return retryPending ? decision : null;
  }

  /** Every decision, oldest first. */
  public List<HistoryEvent.Decided> decisions() {
    return Collections.unmodifiableList(decisions);
  }

  /** Why it is held, for as long as no attempt can have had an effect. */
  public HistoryEvent.@Nullable Held hold() {
    return effective.isEmpty() ? hold : null;
  }

  /** Whether its source could not tell that it is a new part, and nothing has been sent. */
  public boolean isHeldBySource() {
    return heldBack()
        && ReasonDetail.of(ReasonDetail.Code.SOURCE).equals(requireNonNull(hold).cause());
  }

  boolean wasHeldAs(Reason reason) {
    return hold != null && hold.reason() == reason;
  }

  /** Whether only a person's retry can send the event. */
  public boolean heldBack() {
    return hold != null && effective.isEmpty() && hold.reason() != Reason.OVERLAP;
  }

  boolean wasCase() {
    return wasCase;
  }

  /** Whether a person has asked for a case since the last decision. */
  public boolean reopened() {
    return reopened;
  }

  public boolean decidedSinceAttempt() {
    return decidedSinceAttempt;
  }

  /** Whether the target has rejected the event, and no attempt since can have had an effect. */
  boolean rejected() {
    return rejected;
  }

  /** Whether its entry vanished, and a person had it sent again. */
  boolean seenBeforeRetry() {
    return seenBeforeRetry;
  }

  /** The reliable lookups recorded after a decision. */
  List<LookupResult> resultsSince(AppliedDecision decision) {
    return lookups.subList(decision.lookupsBefore(), lookups.size()).stream()
        .filter(lookup -> !lookup.is(LookupResult.Kind.UNRELIABLE))
        .map(RecordedLookup::result)
        .toList();
  }

  /**
   * Whether the store or a reply has shown an entry, since a person's last resend if any. Where no
   * confirmation is wanted, an acknowledgement does.
   */
  public boolean seen() {
    return shown() != null || named() != null || status.state() == State.DELIVERED;
  }

  /** Whether it may have been sent, and is neither shown, refused nor closed. */
  public boolean inDoubt() {
    return !effective.isEmpty() && !seen() && closure() == null && refusal() == null;
  }

  /** Whether a lookup had shown this cause before the last attempt. */
  boolean knewBeforeAttempt(ReasonDetail cause) {
    return lookups.subList(0, firstLookupSinceAttempt).stream()
        .anyMatch(lookup -> cause.equals(lookup.result().cause()));
  }

  /** The receiver's refusal, if the latest lookup since the last attempt has shown one. */
  public @Nullable LookupResult refusal() {
    RecordedLookup latest = last(lookupsSinceAttempt());
    return latest != null && latest.result().isRefusal() ? latest.result() : null;
  }

  /** Whether its last two sends had no answer. It may be their cause, so it goes alone. */
  public boolean mayBreakConnections() {
    return effective.size() >= 2
        && Iterables.all(
            effective.subList(effective.size() - 2, effective.size()),
            attempt -> attempt.is(SendResult.Kind.UNKNOWN));
  }

  /**
   * Whether its last send had no answer, so that a later UPDATE must not overtake it. After two
   * such sends, the last of them in this run, the target keeps only the events for its row back.
   */
  public boolean holdsUpLaterEvents(Policy policy, RouteTime now) {
    Attempt last = lastEffective();
    return policy.isGuarded()
        && inDoubt()
        && (status.reason() == null || !missed())
        && requireNonNull(last).is(SendResult.Kind.UNKNOWN)
        && !(mayBreakConnections() && last.began().sameRun(now));
  }

  /** The action id of an entry that was confirmed before any doubtful attempt. */
  public @Nullable String anchor() {
    return effective.isEmpty() ? null : effective.get(0).start().anchor();
  }

  private @Nullable RecordedLookup lastLookup(Predicate<RecordedLookup> wanted) {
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
