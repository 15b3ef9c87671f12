package linetally.agent.source;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.TotalReading;
import org.jspecify.annotations.Nullable;

/**
 * Holds a source's records against the station's total. The <i>difference</i> is the total's rise
 * since the last check, less the records since then. A part on its way makes one too, and on a
 * running line one may always be on its way. So a time is checked in two ways only:
 *
 * <pre>
 * no difference for two seconds                    they agree
 * a difference, and nothing has moved for the lag  a gap with that number
 * </pre>
 *
 * <p>Either counts only once the source itself has read that far. Where the total rises after its
 * part's record, the next record would make up for a lost one, so none may come in the two seconds.
 */
final class TotalCheck {

  /** A total may rise this long after its part was reported. */
  private static final long STEADY = 2_000;

  /** Readings that are further apart do not show when the parts between them were made. */
  private static final long WATCHED = 60_000;

  /** After so many lags with no check, parts that are still missing do not wait for a pause. */
  private static final int LONG_OVERDUE = 4;

  /** A total that is lower than before, with so many parts missing, has not just gone round. */
  private static final int MAX_LOST_AT_WRAP = 100;

  private static final int MAX_RISES = 100_000;

  /**
   * A reading of the total, and the source's count after the poll that followed it.
   *
   * @param at by the wall clock
   * @param elapsed by the monotonic one
   */
  record Sample(StationTotal.Reading total, long records, long at, long elapsed) {}

  /** The total has come so far since the last check, at some time from one time to another. */
  private record Progress(long from, long to, long rise) {}

  private final SourceContext context;
  private final GapCloser gaps;
  private final long lag;
  private final List<Progress> progress = new ArrayList<>();

  /** The first sample with the present difference. */
  private @Nullable Sample steady;

  /** The first with the present number of records too. */
  private @Nullable Sample resting;

  /** An old sample, whose parts must have come by now. */
  private @Nullable Sample overdue;

  private long difference;
  private long lastAt;
  private long surplusUntil = Long.MIN_VALUE;
  private boolean warned;

  /** Whether the total has stayed behind the records, since the line last paused. */
  private boolean totalIsLate;

  /** The last check before the records were first ahead, since the line last paused; or 0. */
  private long aheadSince;

  TotalCheck(SourceContext context, GapCloser gaps, long lag) {
    this.context = context;
    this.gaps = gaps;
    this.lag = lag;
  }

  /** Nothing is known of the time up to the next sample. */
  void interrupt() {
    steady = null;
    overdue = null;
  }

  /** The last check, if it was of this tag. */
  @Nullable TotalReading last(StationTotal.Reading total) {
    TotalReading last = context.state().total();
    return last != null
            && last.tag().equals(total.tag())
            && last.records() <= context.state().records()
        ? last
        : null;
  }

  /** A total that goes round may have done so as often as fits the records best. */
  private static long rise(TotalReading last, Sample now) {
    long modulus = now.total().modulus();
    long rest = Math.floorMod(now.total().value() - last.value(), modulus);
    long records = now.records() - last.records();
    return rest + modulus * Math.max(0, Math.floorDiv(records - rest + modulus / 2, modulus));
  }

  void take(Sample now) {
    TotalReading last = last(now.total());
    long rise = last == null ? now.total().value() : rise(last, now);
    long present = rise - now.records() + (last == null ? 0 : last.records());
    if (steady == null || present != difference || now.at() < lastAt) {
      steady = now;
      resting = now;
      difference = present;
    }
    resting = resting != null && resting.records() == now.records() ? resting : now;
    Sample first = steady;
    if (last == null) {
      if (since(first, now) >= 0) {
        begin(first);
      }
      return;
    }
    follow(last, now, rise);
    totalIsLate |= difference < 0 && first.elapsed() < now.elapsed();
    if (difference < 0 && aheadSince == 0) {
      aheadSince = last.until();
    } else if (difference == 0 && since(resting, now) >= lag) {
      aheadSince = 0;
      totalIsLate = false;
    }
    if (difference < 0 && stands(first, now)) {
      // The next part on its way would hide the surplus.
      surplusUntil = now.elapsed() + lag;
    }
    // A PLC that is starting may show 0 for any time.
    boolean starts = now.total().value() == 0 && now.records() == last.records() && fell(last, now);
    if (difference == 0
        && stands(totalIsLate ? resting : first, now)
        && now.elapsed() >= surplusUntil) {
      checked(new SourceBatch(), now, rise, checksSince(last, now));
    } else if (difference != 0 && since(resting, now) >= lag && !starts) {
      differs(last, now, rise, resting.at());
    } else if (!fell(last, now)) {
      warnIfOverdue(last, now);
    }
  }

  private boolean stands(Sample earlier, Sample now) {
    return since(earlier, now) >= 0 && now.elapsed() - earlier.elapsed() >= STEADY;
  }

  /** For how long after an earlier sample the source has read. */
  private long since(Sample earlier, Sample now) {
    return Math.min(now.elapsed() - earlier.elapsed(), context.seenUntil() - earlier.at());
  }

  private boolean fell(TotalReading last, Sample now) {
    return now.total().value() < last.value()
        && difference >= Math.min(now.total().modulus() / 2, MAX_LOST_AT_WRAP);
  }

  /** A held record may be no part, and make up for a lost one. So it closes no gap. */
  private long checksSince(TotalReading last, Sample now) {
    return context.state().recordsHeld() > last.held() ? now.at() : last.since();
  }

  private void begin(Sample first) {
    SourceBatch batch = new SourceBatch();
    TotalReading other = context.state().total();
    long since = context.state().continuity().since();
    if (other != null || (since != 0 && first.at() - since > WATCHED)) {
      batch.notCounted(other == null ? 0 : other.until(), first.at());
    } else {
      batch.counted(first.at(), first.at(), 0);
    }
    checked(batch, first, 0, first.at());
  }

  private void follow(TotalReading last, Sample now, long rise) {
    long before = lastAt == 0 ? last.until() : lastAt;
    long soFar = progress.isEmpty() ? 0 : progress.get(progress.size() - 1).rise();
    if (rise != soFar && progress.size() < MAX_RISES) {
      progress.add(new Progress(now.at() - before > WATCHED ? before : now.at(), now.at(), rise));
    }
    lastAt = now.at();
  }

  /** Any part up to the start of the pause may be the one, so the gap ends there. */
  private void differs(TotalReading last, Sample now, long rise, long end) {
    long value = now.total().value();
    TotalGaps found = new TotalGaps(context, last, value);
    if (fell(last, now)) {
      progress.clear();
      checked(
          new SourceBatch().notCounted(last.until(), now.at()).gap(found.fell(end)),
          now,
          0,
          now.at());
      return;
    }
    long held = context.state().recordsHeld() - last.held();
    Optional<GapEntry> early = rise == 0 && held == 0 ? gaps.missingUpTo(value) : Optional.empty();
    SourceBatch batch = new SourceBatch();
    if (early.isEmpty()) {
      // Parts on their way may have hidden a surplus from the checks since then.
      long start = difference < 0 ? aheadSince : last.until();
      batch.gap(found.differs(start, end, rise, difference, held, gaps.explainedIn(start, end)));
    } else {
      found.afterLateRecords(early.get(), -difference).ifPresent(batch::gap);
    }
    checked(batch, now, rise, difference > 0 ? last.since() : checksSince(last, now));
    aheadSince = 0;
    early.ifPresent(entry -> gaps.close(entry, TotalGaps.CAME_LATE));
  }

  /** A line that never pauses shows no exact number, and must still not lose parts in silence. */
  private void warnIfOverdue(TotalReading last, Sample now) {
    Sample old = overdue == null ? now : overdue;
    overdue = old;
    if (since(old, now) < LONG_OVERDUE * lag) {
      return;
    }
    overdue = now;
    long missing = rise(last, old) - (now.records() - last.records());
    if (missing > 0 && missing <= difference && !warned) {
      warned = true;
      Gap gap = new TotalGaps(context, last, now.total().value()).atLeast(missing, now.at());
      context.commit(new SourceBatch().gap(gap));
    }
  }

  private void checked(SourceBatch batch, Sample now, long rise, long since) {
    long noted = 0;
    for (Progress step : progress) {
      // A PLC that is starting may show anything.
      if (step.rise() > noted && step.rise() <= rise) {
        batch.counted(step.from(), step.to(), step.rise() - noted);
        noted = step.rise();
      }
    }
    if (noted < rise) {
      batch.counted(
          progress.isEmpty() ? now.at() : progress.get(progress.size() - 1).to(),
          now.at(),
          rise - noted);
    }
    batch.total =
        new TotalReading(
            now.total().tag(),
            now.total().value(),
            now.records(),
            context.state().recordsHeld(),
            Math.min(since, now.at()),
            now.at());
    context.checked(batch);
    progress.clear();
    difference = 0;
    lastAt = now.at();
    overdue = null;
    warned = false;
    surplusUntil = Long.MIN_VALUE;
  }
}
