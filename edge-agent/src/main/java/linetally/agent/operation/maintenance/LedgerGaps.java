package linetally.agent.operation.maintenance;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.SourceChange;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.ledger.SourceState;
import linetally.agent.operation.incident.Incident;

/**
 * The gaps of the ledger itself. One that goes back has lost events that were acknowledged, of any
 * source.
 */
public final class LedgerGaps {
  private final Ledger ledger;

  /** When the last event that this run inherited was recorded, or 0. */
  private final long lastRecorded;

  private final Set<Incident> noted = new HashSet<>();

  /** It must be made before anything is recorded. */
  public LedgerGaps(Ledger ledger) {
    this.ledger = ledger;
    this.lastRecorded =
        ledger.routeNames().stream()
            .map(ledger::route)
            .filter(route -> route.recorded() > 0)
            .flatMap(route -> route.range(route.recorded(), 1).stream())
            .mapToLong(last -> last.event().recordedAt().toEpochMilli())
            .max()
            .orElse(0);
  }

  /** Notes a restore. */
  public static void restored(
      Function<String, SourceLedger> ledger, List<String> sources, Instant backupMade, long now) {
    String detail =
        "The ledger was restored from a backup of %s. Events that were acknowledged after that are not in it. Have the producers repeat them."
            .formatted(backupMade);
    lost(ledger, sources, Gap.of(backupMade.toEpochMilli(), now, detail));
  }

  /**
   * Notes that the ledger has lost what it recorded in a span.
   *
   * @param sources one that was behind at its start has since handed over older parts too
   */
  public static void lost(Function<String, SourceLedger> ledger, List<String> sources, Gap span) {
    long start = requireNonNullElse(span.start(), 0L);
    for (String name : sources) {
      SourceLedger source = ledger.apply(name);
      SourceState state = source.state();
      start =
          state.continuity().readUntil() == 0
              ? start
              : Math.min(start, state.continuity().readUntil());
      Map<String, String> marks = Map.of(SourceLedger.RESTORED_AT, Long.toString(span.end()));
      source.commit(
          new SourceChange(
              state.with(state.continuity().afterRestore()),
              List.of(),
              List.of(),
              marks,
              Map.of(),
              null));
    }
    SourceLedger own = ledger.apply(Gaps.OF_LEDGER);
    Gap gap = Gap.of(start, span.end(), span.detail());
    own.commit(
        SourceChange.of(
            own.state(),
            List.of(span.least() == null ? gap : gap.missing(span.least(), span.most()))));
  }

  /** Adds a gap, once, for each route that has found the ledger to be an old copy. */
  void watch() {
    for (String name : ledger.routeNames()) {
      for (Incident incident : ledger.route(name).checkpoint().incidents()) {
        SourceLedger own = ledger.source(Gaps.OF_LEDGER);
        String since = Long.toString(incident.since());
        if (incident.kind() == Incident.Kind.LEDGER_WENT_BACK
            && !noted.contains(incident)
            && !own.mark(name).equals(Optional.of(since))) {
          String detail =
              "The ledger is an old copy, or another PC has run the line. Events that were"
                  + " acknowledged there are not in this ledger. Have the producers repeat them.";
          Gap gap = Gap.of(lastRecorded, incident.since(), detail).causedBy("went-back");
          own.commit(
              new SourceChange(
                  own.state(), List.of(), List.of(gap), Map.of(name, since), Map.of(), null));
          noted.add(incident);
        }
      }
    }
  }
}
