package linetally.agent.intake.plc;

import java.io.IOException;
import java.util.Optional;
import linetally.agent.intake.SourceBatch;
import linetally.agent.intake.SourceContext;

/** Takes a station's parts: it reads, commits, and only then acknowledges. */
public final class HandshakePoller {
  public static final long POLL = 1_000;

  /** A PLC with more parts in its queue presents the next this soon after an ack. */
  private static final long NEXT_PART = 200;

  /** A queue is empty after this long of handing over. A line that goes on is then simply fast. */
  private static final long LONGEST_QUEUE = 60_000;

  private final SourceContext context;
  private boolean started;

  /** Whether this run has seen the PLC with the cursor's part acknowledged. */
  private boolean acknowledged;

  // By the monotonic clock.
  private long lastPoll;
  private long lastPart;
  private long busySince;

  public HandshakePoller(SourceContext context) {
    this.context = context;
  }

  /** Returns how many milliseconds the next poll can wait. */
  public long poll(StationTags tags) throws IOException {
    long askedAt = context.clocks().wall();
    long now = context.elapsed();
    boolean interrupted = !started || now - lastPoll > 3 * POLL;
    StationTags.Numbers numbers = tags.numbers();
    HandshakeCursor cursor = context.cursor(HandshakeCursor.class).orElse(null);
    boolean restored = !started && context.state().continuity().restored();
    if (interrupted) {
      lastPart = now;
      busySince = now;
    }
    if (cursor == null
        || restored
        || numbers.pending()
        || numbers.sequence() != cursor.sequence()
        || !numbers.epoch().equals(cursor.epoch())
        || (interrupted && numbers.ack() == null)) {
      StationTags.Reading reading = tags.part(numbers);
      numbers = reading.numbers();
      Optional<SourceBatch> batch =
          new Handshake(tags.range(), context, reading)
              .next(cursor, new Handshake.Seen(acknowledged, interrupted, restored));
      if (batch.isPresent()) {
        context.commit(batch.get());
        acknowledged = false;
      }
    }
    started = true;
    lastPoll = now;
    if (numbers.pending()) {
      tags.acknowledge(numbers.sequence());
      lastPart = context.elapsed();
    } else {
      acknowledged = true;
    }
    if (numbers.ack() != null && now - lastPart < NEXT_PART) {
      if (now - busySince > LONGEST_QUEUE) {
        context.caughtUp(askedAt);
      }
      return NEXT_PART;
    }
    if (numbers.ack() != null) {
      context
          .cursor(HandshakeCursor.class)
          .filter(at -> !at.equals(at.atRest()))
          .ifPresent(at -> context.commit(new SourceBatch().cursor(at.atRest())));
    }
    busySince = now;
    context.caughtUp(askedAt);
    return POLL;
  }
}
