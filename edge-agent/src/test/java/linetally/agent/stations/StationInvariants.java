package linetally.agent.stations;

import java.time.Instant;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import linetally.agent.ledger.Backlog;
import linetally.agent.ledger.Gap;
import linetally.agent.review.balance.Discrepancy;
import linetally.agent.review.balance.Period;
import linetally.agent.review.balance.PeriodScope;
import linetally.agent.review.balance.Verdict;
import linetally.agent.source.SourceContext;
import linetally.agent.source.StationCheck;

/** Holds the store, the cases, the gaps and the verdict against what the station has made. */
record StationInvariants(
    Station station, WayToStore delivery, MemorySourceLedger ledger, List<Gap> gaps, long now) {
  private static final long PERIOD = 60_000;

  private static void check(boolean holds, String invariant, Object detail) {
    if (!holds) {
      throw new AssertionError(invariant + ": " + detail);
    }
  }

  private BitSet stored() {
    BitSet stored = new BitSet();
    for (WayToStore.Content entry : delivery.store) {
      check(
          entry.hasRightValues(),
          "an entry has the values of its own parts",
          entry.event().content());
      for (int part : entry.parts()) {
        check(part >= 0 || entry.cutRow() >= 0, "no part is invented", entry.event().content());
        if (part >= 0) {
          check(!stored.get(part), "no part is stored twice", part);
          stored.set(part);
        }
      }
    }
    return stored;
  }

  private BitSet open() {
    BitSet open = new BitSet();
    delivery.recorded.forEach(
        (actionId, content) -> {
          if (delivery.isOpen(actionId)) {
            content.parts().stream().filter(part -> part >= 0).forEach(open::set);
          }
        });
    return open;
  }

  /**
   * The parts that were counted by a cut row whose rest no poll has shown, and whose gap a total
   * has closed: see aCutFirstRowThatNeverGoesOnLooksLikeAWholeOne.
   */
  private BitSet countedAsCut() {
    BitSet parts = new BitSet();
    List<Gap> closed = ledger.explanations.keySet().stream().map(ledger.gaps::get).toList();
    delivery.store.stream()
        .filter(entry -> entry.parts().contains(-1))
        .mapToInt(WayToStore.Content::cutRow)
        .filter(part -> closed.stream().anyMatch(gap -> isAbout(gap, part)))
        .forEach(parts::set);
    return parts;
  }

  /** For the end, when the source has had time to catch up. */
  void checkEveryPart() {
    BitSet counted = stored();
    counted.or(open());
    counted.or(station.beyondKnowing);
    counted.or(countedAsCut());
    // What the gaps can still account for.
    long[] room =
        gaps.stream().mapToLong(gap -> gap.most() == null ? Long.MAX_VALUE : gap.most()).toArray();
    for (int part = counted.nextClearBit(0);
        part < station.made.size();
        part = counted.nextClearBit(part + 1)) {
      int missing = part;
      Optional<Integer> gap =
          IntStream.range(0, room.length)
              .filter(i -> room[i] > 0 && isAbout(gaps.get(i), missing))
              .boxed()
              // One with no count, or else the one that ends first.
              .min(
                  Comparator.comparingLong(
                      i -> gaps.get(i).most() == null ? 0 : gaps.get(i).end()));
      check(
          gap.isPresent(),
          "each missing part is a case, or inside a gap that has room for it",
          part);
      room[gap.orElseThrow()]--;
    }
    BitSet open = open();
    for (WayToStore.Content entry : delivery.store) {
      int part = entry.cutRow();
      check(
          !entry.parts().contains(-1)
              // Only the ledger that read it can know.
              || !delivery.recorded.containsValue(entry)
              || open.get(part)
              || countedAsCut().get(part)
              || gaps.stream().anyMatch(gap -> isAbout(gap, part)),
          "a cut row that was counted does not stay unnoticed",
          part);
    }
  }

  private boolean isAbout(Gap gap, int part) {
    long time = station.made.get(part);
    // A gap across a clock that was set back has no start, and ends by the old clock.
    return gap.overlaps(time, time + 1) || (time > now && gap.start() == null);
  }

  /**
   * Draws the verdict of each minute that is over and has parts, and returns how many did not
   * balance.
   */
  long checkVerdicts(StationCheck check) {
    SourceContext context = check.context();
    BitSet stored = stored();
    stored.or(countedAsCut());
    BitSet open = open();
    Map<Long, Boolean> balanced = new HashMap<>();
    for (int part = 0; part < station.made.size(); part++) {
      long time = station.made.get(part);
      long from = time / PERIOD * PERIOD;
      if (from < now - PERIOD - 5_000
          && balanced.computeIfAbsent(
              from, start -> verdict(check, start).result() == Verdict.Result.BALANCED)) {
        // An open part belongs to the period of its own time or, with none, to that in which it was
        // read.
        boolean otherPeriod =
            open.get(part)
                && (time >= from + PERIOD - SourceContext.PROMPT
                    || isRightlyDatedElsewhere(part, from)
                    || time < context.state().continuity().since());
        check(
            stored.get(part) || otherPeriod || station.beyondKnowing.get(part),
            "Balanced means that the store has what was made",
            part);
      }
    }
    return balanced.values().stream().filter(yes -> !yes).count();
  }

  /** As when its row left the writer late, or the PC's clock is the wrong one. */
  private boolean isRightlyDatedElsewhere(int part, long from) {
    return delivery.recorded.values().stream()
        .filter(content -> content.parts().contains(part) && content.event().content().has("time"))
        .mapToLong(content -> content.event().time().toEpochMilli())
        .anyMatch(
            time ->
                time / PERIOD != from / PERIOD
                    && time >= SimulatedClock.START
                    && time < SimulatedClock.START + 2 * StationRun.LENGTH);
  }

  private Verdict verdict(StationCheck check, long from) {
    SourceContext context = check.context();
    long to = from + PERIOD;
    Verdict verdict = new Verdict();
    verdict.source(context, from, to);
    verdict.total(check, to);
    Map<String, Backlog> backlogs = new HashMap<>();
    ledger.backlogs.stream()
        .filter(backlog -> backlog.start() < to && backlog.end() >= to)
        .forEach(backlog -> backlogs.put(context.name(), backlog));
    PeriodScope scope =
        new PeriodScope(
            new Period(Instant.ofEpochMilli(from), Instant.ofEpochMilli(to), null), backlogs);
    delivery.recorded.forEach(
        (actionId, content) -> {
          if (delivery.isOpen(actionId)
              && (scope.dates(content.event()) || scope.mayHold(content.event()).isPresent())) {
            verdict.count(1, 1);
          }
        });
    verdict.add(Discrepancy.Kind.GAP, gaps.stream().filter(gap -> gap.overlaps(from, to)).count());
    return verdict;
  }
}
