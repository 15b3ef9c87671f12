package linetally.agent.source.plc;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.TagMapping;
import org.jspecify.annotations.Nullable;

/**
 * Takes the parts of a station that raises a Boolean for a moment, and waits for nobody. It misses
 * nothing while its subscription is alive, and the queue does not overflow.
 */
public final class PulseListener {
  private static final long LATE = 1_000;

  private final SourceContext context;
  private final RequestParts parts;
  private boolean started;
  private boolean high;

  /** When the last part's fields had been read, by the server's clock. */
  private long readAt;

  /** Whether that was so long after its pulse that they may have been the next part's already. */
  private boolean readLate;

  public PulseListener(SourceContext context, TagMapping mapping) {
    this.context = context;
    this.parts = new RequestParts(context, mapping);
  }

  /** Returns how many milliseconds the next poll can wait. */
  public long poll(StationTags tags, TagChanges request) throws IOException {
    TagChanges.Taken taken = request.take();
    boolean restored = !started && context.state().continuity().restored();
    RequestParts.Cursor cursor = context.cursor(RequestParts.Cursor.class).orElse(null);
    SourceBatch batch = context.batchOfTags();
    List<TagChanges.Change> pulses = new ArrayList<>();
    for (TagChanges.Change change : taken.changes()) {
      boolean lost = change.loss() != TagChanges.Loss.NONE;
      if (lost && (cursor != null || change.loss() != TagChanges.Loss.NOT_WATCHED)) {
        batch.gap(change.loss().gap(context, "Any pulses in that time are not counted."));
      }
      if (change.value().asBoolean() && (lost || !high)) {
        pulses.add(change);
      }
      high = change.value().asBoolean();
    }
    if (!pulses.isEmpty() || (cursor == null && !taken.changes().isEmpty())) {
      StationTags.Reading reading = tags.part(tags.numbers());
      batch.cursor(parts.at(reading));
      add(pulses, reading, restored ? null : cursor, batch);
      readAt = request.serverTime();
      readLate =
          pulses.stream().anyMatch(pulse -> pulse.stamp() != 0 && readAt - pulse.stamp() > LATE);
    }
    if (batch.cursor() != null || batch.hasGap()) {
      context.commit(batch);
    }
    started |= !taken.changes().isEmpty();
    if (started && taken.heardUntil() != 0) {
      context.caughtUp(taken.heardUntil());
    }
    return HandshakePoller.POLL;
  }

  /** The fields are those of the last pulse, so that goes first. */
  private void add(
      List<TagChanges.Change> pulses,
      StationTags.Reading reading,
      RequestParts.@Nullable Cursor cursor,
      SourceBatch batch) {
    RequestParts.Cursor now = parts.at(reading);
    boolean hasFields = !reading.data().isEmpty() || !reading.time().isEmpty();
    for (int i = pulses.size() - 1; i >= 0; i--) {
      TagChanges.Change pulse = pulses.get(i);
      boolean sawItRise = pulse.loss() == TagChanges.Loss.NONE;
      if (hasFields && i < pulses.size() - 1) {
        parts.hold(
            reading,
            "The next pulse came before its fields could be read. These values are a later part's.",
            batch);
      } else if (!sawItRise && cursor == null) {
        parts.addFirst(reading, batch);
      } else if (!sawItRise && cursor != null && now.isSameAs(cursor)) {
        if (!now.isIdentified()) {
          parts.hold(
              reading,
              "The request was true already when the agent began to listen, with the values of the"
                  + " last part. It is that part again, or another.",
              batch);
        }
      } else if (hasFields
          && sawItRise
          && pulse.stamp() != 0
          && (pulse.stamp() < readAt || readLate)
          && cursor != null
          && now.looksLike(cursor)) {
        parts.hold(
            reading,
            "It has the same values as the last part, whose fields were read late. They may belong"
                + " to only one of the two.",
            batch);
      } else {
        parts.add(reading, cursor, batch);
      }
    }
  }
}
