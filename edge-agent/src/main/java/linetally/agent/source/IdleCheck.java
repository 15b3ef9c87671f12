package linetally.agent.source;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.event.Event;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.SourceChange;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.ledger.SourceState;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Reason;

/**
 * Applies the setting {@code idle} to what a source commits. An outage in an idle time is no gap. A
 * part in such a time shows that the setting is false, and brings the last such doubt back.
 */
final class IdleCheck {
  /** Has the doubts that were left out in the latest idle time, as one gap. */
  private static final String MARK = "/idle";

  /** The last part of a shift may be reported a little late. */
  private static final long EDGE = 60_000;

  private final String source;
  private final IdleTimes idle;
  private final SourceLedger ledger;

  /** When the source could last not be read. A start counts as that. */
  private volatile long outage;

  IdleCheck(String source, IdleTimes idle, SourceLedger ledger, long now) {
    this.outage = now;
    this.source = source;
    this.idle = idle;
    this.ledger = ledger;
  }

  void outageAt(long now) {
    outage = now;
  }

  /** The change as it is to be committed. */
  SourceChange apply(SourceState before, SourceChange change, long now) {
    if (idle.spans().isEmpty()) {
      return change;
    }
    List<Gap> gaps = new ArrayList<>(change.gaps());
    Map<String, String> marks = new HashMap<>(change.marks());
    SourceIncidents incidents = new SourceIncidents(source, change.state(), now);
    List<Gap> inside = gaps.stream().filter(this::isInside).toList();
    List<Gap> doubts = gaps.stream().filter(this::isOutageInside).toList();
    Optional<Long> madeAt =
        change.newEvents().stream()
            .filter(one -> one.hold() == null || one.hold().reason() != Reason.UNREADABLE)
            .map(NewEvent::event)
            .filter(event -> wasMadeInside(event, before, now))
            .map(event -> event.fields().time().toEpochMilli())
            .findFirst();
    if (madeAt.isPresent() || inside.stream().anyMatch(Gap::showsAWrongCount)) {
      incidents.raise(
          Incident.Kind.DECLARATION_CONTRADICTED,
          "the station has made a part in a time that the setting idle names. Such parts are"
              + " counted, but an outage in an idle time is a gap from now on. Correct idle if this"
              + " will happen again.");
      leftOut(madeAt.orElse(now)).ifPresent(gaps::add);
      marks.put(MARK, "");
    } else if (!doubts.isEmpty()
        && !hasUndatedPart(change)
        && !incidents.registry().isOpen(Incident.Kind.DECLARATION_CONTRADICTED)) {
      gaps.removeAll(doubts);
      Stream.concat(leftOut(now).stream(), doubts.stream())
          .reduce(Gap::including)
          .ifPresent(all -> marks.put(MARK, Json.write(all)));
      if (gaps.isEmpty()
          && change.state().held() == before.held()
          && !before.has(Incident.Kind.LOST_TRACK)) {
        incidents.registry().close(Incident.Kind.LOST_TRACK);
      }
    }
    SourceState state =
        change.state().withIncidents(incidents.registry().open(), incidents.registry().count());
    return new SourceChange(
        state, change.newEvents(), gaps, marks, change.fingerprints(), change.backlog());
  }

  boolean isOutageInside(Gap gap) {
    return isInside(gap) && requireNonNull(gap.start()) <= outage && !TotalGaps.isOwn(gap);
  }

  /** Such as a counter's increase. The station may have run through all of the outage. */
  private static boolean hasUndatedPart(SourceChange change) {
    return change.newEvents().stream().anyMatch(one -> one.event().outline().ownTime() == null);
  }

  private boolean isInside(Gap gap) {
    return gap.start() != null && idle.hold(gap.start(), gap.end());
  }

  private Optional<Gap> leftOut(long now) {
    return ledger
        .mark(MARK)
        .map(json -> Json.read(json, Gap.class))
        .filter(gap -> idle.hold(requireNonNull(gap.start()), now));
  }

  /** It was made after the source had last caught up, whatever a slow clock says. */
  private boolean wasMadeInside(Event event, SourceState before, long now) {
    Instant own = event.outline().ownTime();
    long from = Math.max(before.continuity().readUntil(), own == null ? 0 : own.toEpochMilli());
    long since = before.continuity().since();
    return since != 0
        && from >= since
        && from <= now + EDGE
        && idle.hold(
            (own == null ? from : own.toEpochMilli()) - EDGE, (own == null ? now : from) + EDGE);
  }
}
