package linetally.agent.source;

import java.io.IOException;
import java.util.Optional;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.TotalReading;
import org.jspecify.annotations.Nullable;

/** Has a source checked by the station's own count, around each of its polls. */
public final class StationCheck {
  /** How long a part may take from being counted to being reported, unless the site says so. */
  public static final long LAG = 30_000;

  private static final long READ_EVERY = 250;

  /** A reconnect is no incident. */
  private static final long GRACE = 10_000;

  /** One poll of the source. It returns how many milliseconds the next can wait. */
  public interface Poll {
    long run() throws IOException;
  }

  private final SourceContext context;
  private final @Nullable StationTotal total;
  private final GapCloser gaps;
  private final TotalCheck check;
  private long readAt = Long.MIN_VALUE;
  private @Nullable Long failingSince;

  public StationCheck(SourceContext context, Gaps gaps, @Nullable StationTotal total, long lag) {
    this.context = context;
    this.total = total;
    this.gaps = new GapCloser(context, gaps);
    this.check = new TotalCheck(context, this.gaps, lag);
    context.noteWitness();
  }

  public SourceContext context() {
    return context;
  }

  /** Whether the source should wait a moment, so that the total checks it from its first part. */
  public boolean isStarting() {
    return total != null && context.state().total() == null && total.isStarting();
  }

  public long around(Poll poll) throws IOException {
    long now = context.elapsed();
    long at = context.clocks().wall();
    StationTotal.Reading before =
        total == null || now < readAt + READ_EVERY ? null : read(total, now);
    try {
      long pause = poll.run();
      // The first reading stands for all time, so no part may be made between it and the poll.
      if (total != null
          && before != null
          && (check.last(before) != null || before.equals(read(total, now)))) {
        check.take(new TotalCheck.Sample(before, context.state().records(), at, now));
      }
      return pause;
    } catch (IOException e) {
      context.failed();
      check.interrupt();
      throw e;
    } finally {
      gaps.closeWhatIsSettled();
    }
  }

  private StationTotal.@Nullable Reading read(StationTotal from, long now) {
    readAt = now;
    try {
      StationTotal.Reading reading = from.read();
      failingSince = null;
      context.health().totalFails(null);
      return reading;
    } catch (IOException e) {
      check.interrupt();
      failingSince =
          failingSince == null || context.isIdleSince(context.clocks().wall()) ? now : failingSince;
      if (now - failingSince > GRACE) {
        context.health().totalFails(String.valueOf(e.getMessage()));
      }
      return null;
    }
  }

  /**
   * The time up to which the total has checked the source. Without a total, nothing waits for it.
   */
  public long checkedUntil() {
    TotalReading last = context.state().total();
    return total == null
        ? Long.MAX_VALUE
        : last == null || last.until() > context.clocks().wall() ? 0 : last.until();
  }

  /** Whether its total cannot be read just now. */
  public boolean fails() {
    return context.health().hasFailingTotal();
  }

  /** The station's own count of a span that is checked, in epoch milliseconds. */
  public Optional<Long> count(long from, long until) {
    long since = context.state().continuity().since();
    return context.declarations().witness() == Declarations.Witness.NONE
            || until <= since
            || until > Math.min(checkedUntil(), context.readUntil())
        ? Optional.empty()
        : new StationCounts(context.ledger()).between(from, until, context.clocks().wall());
  }
}
