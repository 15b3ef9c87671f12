package linetally.agent.source.polling;

import java.io.IOException;
import linetally.agent.adapter.spi.Source;
import linetally.agent.source.SourceContext;
import linetally.agent.source.StationCheck;
import org.jspecify.annotations.Nullable;

/** Polls a source, one call at a time, and turns its failures into one incident. */
public final class SourcePolls {
  /** A reconnect is no incident. */
  private static final long GRACE = 5_000;

  private static final long SOON = 100;

  private final Source source;
  private final StationCheck check;
  private final SourceContext context;
  private @Nullable Long failingSince;

  public SourcePolls(Source source, StationCheck check) {
    this.source = source;
    this.check = check;
    this.context = check.context();
  }

  /** Returns how many milliseconds the next poll can wait. */
  public long next(boolean stopping) {
    long began = context.clocks().monotonic();
    try {
      long pause = SOON;
      if (!context.hasRoom()) {
        source.whileFull(context);
      } else if (check.isStarting()) {
        return SOON;
      } else {
        pause = check.around(() -> source.poll(context));
      }
      failingSince = null;
      context.health().works();
      context.health().stationStopped(source.stationStopped());
      return pause;
    } catch (Source.Starting e) {
      // Each try has a deadline, and Standstill notices one that outlasts it.
      failingSince = null;
      return SOON;
    } catch (IOException e) {
      failingSince = failingSince == null ? began : failingSince;
      if (context.clocks().monotonic() - failingSince <= GRACE || stopping) {
        return SOON;
      }
      if (context.isIdleSince(context.clocks().wall() - GRACE)) {
        context.health().switchedOff();
      } else {
        context.health().fails(String.valueOf(e.getMessage()));
      }
      return 1_000;
    }
  }
}
