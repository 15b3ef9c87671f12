package linetally.agent.stations;

import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.LongStream;
import linetally.agent.ledger.Gap;

/** A gap that reaches far into calm time would excuse any loss, and so would prove nothing. */
final class GapWidths {
  /** A source may learn of a trouble only with the next parts, and those can take 17 s each. */
  private static final long LONGEST_CALM = 45_000;

  /** When something was wrong, by the PC's clock. */
  private final NavigableSet<Long> troubled = new TreeSet<>();

  /** From then on the PC's times do not say how wide a gap is. */
  private boolean clockStepped;

  void troubleAt(long wall) {
    troubled.add(wall);
  }

  /** A ledger has lost what happened in this time. */
  void forgotten(long from, long to) {
    LongStream.iterate(from, time -> time < to, time -> time + 1_000).forEach(troubled::add);
  }

  void clockStepped() {
    clockStepped = true;
  }

  void check(Gap gap) {
    long last = Math.max(SimulatedClock.START, gap.start() == null ? 0 : gap.start());
    // A total does not show when: see twoLossesOnARunningLineLookAlike.
    boolean ofTotal = gap.cause() != null && gap.cause().contains("total-");
    if (clockStepped || ofTotal || last >= gap.end()) {
      return;
    }
    long calm = 0;
    for (long time : troubled.subSet(last, gap.end())) {
      calm = Math.max(calm, time - last);
      last = time;
    }
    if (Math.max(calm, gap.end() - last) > LONGEST_CALM) {
      throw new AssertionError("a gap is no wider than its cause: " + gap.detail());
    }
  }
}
