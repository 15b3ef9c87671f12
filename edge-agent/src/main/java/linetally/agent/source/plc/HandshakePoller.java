package linetally.agent.source.plc;

import java.io.IOException;
import java.util.Optional;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.TagMapping;

/** Takes the parts of a station that raises a sequence number for each. */
public final class HandshakePoller implements Poller {
  public static final long POLL = 1_000;

  private final SourceContext context;
  private final TagMapping mapping;
  private final HandoverPace pace;

  /** Whether this run has seen the PLC with the cursor's part acknowledged. */
  private boolean acknowledged;

  /** Until when that acknowledgement may not show yet, by the monotonic clock. */
  private long showsAt = Long.MIN_VALUE;

  public HandshakePoller(SourceContext context, TagMapping mapping) {
    this.context = context;
    this.mapping = mapping;
    this.pace = new HandoverPace(context);
  }

  @Override
  public long poll(StationTags tags) throws IOException {
    boolean interrupted = pace.begin();
    StationTags.Numbers numbers = tags.numbers();
    HandshakeCursor cursor = context.cursor(HandshakeCursor.class).orElse(null);
    boolean restored = pace.isRestored();
    // Fields that move make no other part of the one that has just been answered.
    boolean isAnswered =
        cursor != null
            && !acknowledged
            && context.elapsed() < showsAt
            && numbers.sequence() == cursor.sequence()
            && numbers.epoch().equals(cursor.epoch());
    if (cursor == null
        || restored
        || (numbers.pending() && !isAnswered)
        || numbers.sequence() != cursor.sequence()
        || !numbers.epoch().equals(cursor.epoch())
        || (interrupted && numbers.ack() == null)) {
      StationTags.Reading reading = tags.part(numbers);
      numbers = reading.numbers();
      Optional<SourceBatch> batch =
          new Handshake(tags.range(), context, mapping, reading)
              .next(cursor, new Handshake.Seen(acknowledged, interrupted, restored));
      if (batch.isPresent()) {
        context.commit(batch.get());
        acknowledged = false;
      }
    }
    pace.read();
    if (numbers.pending()) {
      tags.acknowledge(numbers.sequence());
      showsAt = isAnswered ? showsAt : context.elapsed() + RequestHandshake.WRITE_SHOWS;
      pace.answered();
    } else {
      acknowledged = true;
    }
    if (numbers.ack() != null && pace.isBusy()) {
      return pace.whileBusy();
    }
    if (numbers.ack() != null) {
      context
          .cursor(HandshakeCursor.class)
          .filter(at -> !at.equals(at.atRest()))
          .ifPresent(at -> context.commit(new SourceBatch().cursor(at.atRest())));
    }
    return pace.whileIdle();
  }
}
