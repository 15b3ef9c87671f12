package linetally.agent.plc;

import java.io.IOException;
import java.util.Optional;
import linetally.agent.intake.Batch;
import linetally.agent.intake.Inlet;

/** Takes a station's parts: it reads, commits, and only then acknowledges. */
public final class HandshakePoller {
  public static final long POLL = 1_000;

  /**
   * A PLC with more parts in its queue presents the next within this time of an acknowledgement.
   */
  private static final long NEXT_PART = 200;

  /** A queue is empty after this long of handing over. A line that goes on is then simply fast. */
  private static final long LONGEST_QUEUE = 60_000;

  private final Inlet inlet;
  private boolean started;

  /** Whether this run has seen the PLC with the cursor's part acknowledged. */
  private boolean acknowledged;

  // By the monotonic clock.
  private long lastPoll;
  private long lastPart;
  private long busySince;

  public HandshakePoller(Inlet inlet) {
    this.inlet = inlet;
  }

  /** Returns how many milliseconds the next poll can wait. */
  public long poll(StationTags tags) throws IOException {
    long askedAt = inlet.clocks().wall();
    long now = inlet.elapsed();
    boolean interrupted = !started || now - lastPoll > 3 * POLL;
    StationTags.Numbers numbers = tags.numbers();
    HandshakeCursor cursor = inlet.cursor(HandshakeCursor.class).orElse(null);
    boolean restored = !started && inlet.state().continuity().restored();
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
      Optional<Batch> batch =
          new Handshake(tags.range(), inlet, reading)
              .next(cursor, new Handshake.Seen(acknowledged, interrupted, restored));
      if (batch.isPresent()) {
        inlet.commit(batch.get());
        acknowledged = false;
      }
    }
    started = true;
    lastPoll = now;
    if (numbers.pending()) {
      tags.acknowledge(numbers.sequence());
      lastPart = inlet.elapsed();
    } else {
      acknowledged = true;
    }
    if (numbers.ack() != null && now - lastPart < NEXT_PART) {
      if (now - busySince > LONGEST_QUEUE) {
        inlet.caughtUp(askedAt);
      }
      return NEXT_PART;
    }
    if (numbers.ack() != null) {
      inlet
          .cursor(HandshakeCursor.class)
          .filter(at -> !at.equals(at.atRest()))
          .ifPresent(at -> inlet.commit(new Batch().cursor(at.atRest())));
    }
    busySince = now;
    inlet.caughtUp(askedAt);
    return POLL;
  }
}
