package linetally.agent.source;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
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
 * <p>Either counts only once the source itself has read that far. After a {@link Lead}, the records
 * must also stand still before they agree.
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

  /** For how long the records have been ahead of the total at most, since the line last paused. */
  private enum Lead {
    NONE,
    /** The total rises after its part's record. So the next record would make up for a lost one. */
    BRIEF,
    /** A record may be too many. The next part on its way would hide that, and so would a loss. */
    LONG
  }

  private final SourceContext context;
  private final GapCloser gaps;
  private final long lag;
  private final List<Progress> progress = new ArrayList<>();

  /** The first sample with the present difference. */
  private @Nullable Sample steady;

  /** The first with the present number of records too. */
  private @Nullable Sample resting;

  /** An earlier sample, whose difference the records or the total have not yet made up. */
  private @Nullable Sample overdue;

  private long difference;
  private long lastAt;
  private boolean warned;
  private Lead lead = Lead.NONE;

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
    if (last == null) {
      // A record that comes before the source has read this far may be in this reading or not.
      if (since(resting, now) >= 0) {
        begin(resting);
      }
      return;
    }
    follow(last, now, rise);
    if (difference < 0) {
      aheadSince = aheadSince == 0 ? last.until() : aheadSince;
      lead = Comparators.max(lead, leadSince(steady, now));
    }
    boolean pauses = since(resting, now) >= lag;
    // A PLC that is starting may show 0 for any time.
    boolean starts = now.total().value() == 0 && now.records() == last.records() && fell(last, now);
    if (difference == 0
        && (pauses || (lead != Lead.LONG && stands(lead == Lead.NONE ? steady : resting, now)))) {
      checked(new SourceBatch(), now, rise, checksSince(last, now));
    } else if (pauses && !starts) {
      differs(last, now, rise, resting.at());
    } else if (!fell(last, now)) {
      warnIfOverdue(last, now);
    }
    if (pauses) {
      aheadSince = 0;
      lead = Lead.NONE;
    }
  }

  private Lead leadSince(Sample first, Sample now) {
    return stands(first, now)
        ? Lead.LONG
        : first.elapsed() < now.elapsed() ? Lead.BRIEF : Lead.NONE;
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

  /**
   * A record that is held, or that the total did not follow, may be no part and make up for a lost
   * one. So its time closes no gap, unless a gap says that records are too many.
   */
  private long checksSince(TotalReading last, Sample now) {
    boolean unexplained = lead == Lead.LONG && difference == 0;
    return unexplained || context.state().recordsHeld() > last.held() ? now.at() : last.since();
  }

  private void begin(Sample first) {
    SourceBatch batch = new SourceBatch();
    TotalReading other = context.state().total();
    long since = context.state().continuity().since();
    if (other != null || first.records() > 0 || (since != 0 && first.at() - since > WATCHED)) {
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
    early.ifPresent(entry -> gaps.close(entry, TotalGaps.CAME_LATE));
  }

  /** A line that never pauses shows no exact number, and must still not be wrong in silence. */
  private void warnIfOverdue(TotalReading last, Sample now) {
    Sample old = requireNonNullElse(overdue, now);
    long missing = Math.min(difference, rise(last, old) - (now.records() - last.records()));
    long surplus = old.records() - last.records() - rise(last, now);
    overdue = missing > 0 || surplus > 0 ? old : now;
    if (!warned && since(overdue, now) >= (surplus > 0 ? lag : LONG_OVERDUE * lag)) {
      warned = true;
      TotalGaps found = new TotalGaps(context, last, now.total().value());
      Gap gap =
          surplus > 0
              ? found.atLeast(aheadSince, now.at(), -surplus)
              : found.atLeast(last.until(), now.at(), missing);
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
  }
}
