package linetally.agent.delivery;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.ledger.Progress;
import linetally.agent.ledger.Recorded;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.Fact;
import linetally.agent.rules.History;
import linetally.agent.rules.Moment;
import linetally.agent.rules.Note;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import org.jspecify.annotations.Nullable;

/**
 * The check after a start. The route waits one sync delay, then looks up every event that it
 * inherited and never sent. If the store has one, this ledger is an old copy.
 */
final class Inheritance implements StoreLine.Listener {
  private static final int PAGE = 500;

  private final RouteLedger ledger;
  private final Hand hand;
  private final StoreLine line;
  private final Incidents incidents;
  private final long startAt;
  private final Progress.Rollback suspicion;
  private final long firstUntouched;
  private Progress.@Nullable Rollback rollback;
  private boolean checked;

  /** The first untouched position not yet looked up, or 0 while the touched events are. */
  private long next;

  private long nextAfterAnswer;

  Inheritance(
      RouteLedger ledger,
      Policy policy,
      Hand hand,
      StoreLine line,
      Incidents incidents,
      Moment now) {
    this.ledger = ledger;
    this.hand = hand;
    this.line = line;
    this.incidents = incidents;
    Progress start = ledger.progress();
    this.startAt = now.millis() + policy.syncDelay();
    this.suspicion = new Progress.Rollback(now.run(), ledger.recorded(), start.anchor());
    this.firstUntouched = start.untouched();
    this.rollback = start.rollback();
    this.checked = !policy.looksFirst();
  }

  /** Whether the route may send. */
  boolean checked() {
    return checked;
  }

  /** Asks about the next page, and returns whether that was any work. */
  boolean step(Moment now) {
    if (checked || now.millis() < startAt || !line.free(now)) {
      return false;
    }
    // Events that an earlier rollback covers are doubted already.
    long known = rollback == null ? 0 : rollback.inherited();
    List<Event> events;
    if (next == 0) {
      events =
          hand.all().stream()
              .filter(
                  tracked ->
                      tracked.position > known
                          && tracked.position <= suspicion.inherited()
                          && (tracked.position < firstUntouched || tracked.listing != null)
                          && tracked.sendable()
                          && !tracked.repeat())
              .map(tracked -> tracked.event)
              .toList();
      nextAfterAnswer = Math.max(firstUntouched, known + 1);
    } else if (next <= suspicion.inherited()) {
      List<Recorded> page =
          ledger.range(next, (int) Math.min(PAGE, suspicion.inherited() - next + 1));
      events =
          page.stream()
              .filter(recorded -> recorded.history().notes().isEmpty())
              .map(Recorded::event)
              .toList();
      nextAfterAnswer = next + page.size();
    } else {
      checked = true;
      return true;
    }
    if (events.isEmpty()) {
      next = nextAfterAnswer;
    } else {
      line.ask(
          events.stream().map(Event::actionId).toList(),
          () -> events.stream().map(Event::recordedAt).min(Comparator.naturalOrder()).orElseThrow(),
          this);
    }
    return true;
  }

  @Override
  public void answered(Map<ActionId, List<Entry>> entries, Moment now) {
    next = nextAfterAnswer;
    entries.entrySet().stream()
        .filter(found -> found.getValue().stream().anyMatch(entry -> entry.doubt() == null))
        .findFirst()
        .ifPresent(
            found -> {
              rollback = suspicion;
              checked = true;
              incidents.wentBack(found.getKey(), now);
              hand.all().forEach(tracked -> lookIfInherited(tracked, now));
            });
  }

  @Override
  public void failed(String cause, Moment now) {
    // The same page is asked for again, once the line is free.
  }

  /** Makes an inherited event's lookup due, if the ledger went back. */
  void lookIfInherited(Tracked tracked, Moment now) {
    if (!hand.policy().hasStore()) {
      doubtIfInherited(tracked, now);
    } else if (suspect(tracked)) {
      tracked.lookAt = now.millis();
    }
  }

  /** The store does not show the event. If it may have been sent in the lost past, notes that. */
  void doubtIfInherited(Tracked tracked, Moment now) {
    if (rollback != null && suspect(tracked)) {
      hand.note(tracked, doubt(tracked.history, hand.destination(), rollback.anchor()), now);
    }
  }

  /** What to note about an event that may have been sent in the lost past. */
  static Fact doubt(History history, String destination, @Nullable String anchor) {
    Fact.Held hold = history.hold();
    // An entry under such an event's id may be another part's, so finding one must not confirm it.
    return hold != null && hold.reason() == Reason.OVERLAP && history.retry() == null
        ? new Fact.Held(
            Reason.AMBIGUOUS,
            "The ledger went back, and an event with this id may have been sent before that.",
            null)
        : new Fact.Doubted(destination, anchor);
  }

  private boolean suspect(Tracked tracked) {
    Progress.Rollback found = rollback;
    return found != null
        && tracked.position <= found.inherited()
        && mayHaveBeenSent(tracked.history)
        && tracked.history.notes().stream().noneMatch(note -> dealsWith(note, found));
  }

  /** A decision counts only if the person can have known that the ledger went back. */
  private static boolean dealsWith(Note note, Progress.Rollback found) {
    return note.fact() instanceof Fact.Doubted
        ? note.at().run() >= found.run()
        : note.fact() instanceof Fact.Decided && note.at().run() > found.run();
  }

  /** Whether a past that the ledger has lost can have sent an event that stood like this. */
  static boolean mayHaveBeenSent(History history) {
    return !history.seen()
        && (!history.heldBack() || history.retry() != null)
        && !history.standing().settled();
  }

  /** A person says that what is recorded from now on is new. */
  void resume() {
    if (rollback != null && rollback.inherited() == Progress.Rollback.UNTIL_RESUMED) {
      rollback = new Progress.Rollback(rollback.run(), ledger.recorded(), rollback.anchor());
    }
  }

  Progress.@Nullable Rollback rollback() {
    return rollback;
  }
}
