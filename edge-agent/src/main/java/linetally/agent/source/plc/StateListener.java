package linetally.agent.source.plc;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import linetally.agent.event.Content;
import linetally.agent.event.Json;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.source.record.TagMapping;
import org.jspecify.annotations.Nullable;

/**
 * Turns each change of a tag into an event. It misses nothing while its subscription is alive, and
 * the queue does not overflow.
 */
public final class StateListener {
  /** The fields of each event, beside those of the settings. */
  public static final List<String> OWN_FIELDS = List.of("from", "to", "duration");

  /** A server's stamp that is further from this PC's clock is not the event's time. */
  private static final long LEEWAY = 60_000;

  /** What the ledger can keep of a value. */
  private static final int MAX_VALUE = 10_000;

  /** A PLC may write a change's fields this much later than the tag. */
  private static final long FIELDS_FOLLOW = 2_000;

  /**
   * One read of the source's fields.
   *
   * @param changedAt the latest of the server's times for them, or 0
   * @param state the tag's value in the same read
   */
  public record Beside(FieldValues fields, long changedAt, JsonNode state) {
    /** Whether they cannot be those of a later change yet. */
    boolean belongTo(TagChanges.Change change, boolean isLast) {
      boolean dated = changedAt != 0 && change.stamp() != 0;
      return fields.data().isEmpty()
          || ((isLast && Content.same(state, change.value()))
              ? (!dated || changedAt <= change.stamp() + FIELDS_FOLLOW)
              : (dated && changedAt <= change.stamp()));
    }
  }

  /** Reads the source's fields. */
  public interface FieldReader {
    Beside read() throws IOException;
  }

  /** The tag's last value, as JSON. */
  record Cursor(@JsonProperty("state") String state) {}

  private final SourceContext context;
  private final TagMapping mapping;
  private final String generation = Generation.fresh();
  private long count;
  private boolean started;

  /** The change that began the present value, if the agent saw that and has watched since. */
  private TagChanges.@Nullable Change began;

  public StateListener(SourceContext context, TagMapping mapping) {
    this.context = context;
    this.mapping = mapping;
  }

  /** Returns how many milliseconds the next poll can wait. */
  public long poll(TagChanges tag, FieldReader reader) throws IOException {
    TagChanges.Taken taken = tag.take();
    JsonNode state =
        context
            .cursor(Cursor.class)
            .map(cursor -> Json.read(cursor.state(), JsonNode.class))
            .orElse(null);
    // The lost ledger may have recorded the change from what a backup has.
    boolean restored = !started && context.state().continuity().restored();
    SourceBatch batch = context.batchOfTags();
    Beside beside = null;
    int left = taken.changes().size();
    for (TagChanges.Change change : taken.changes()) {
      left--;
      boolean lost = change.loss() != TagChanges.Loss.NONE;
      if (Json.write(change.value()).length() > MAX_VALUE) {
        throw new IOException(
            "its node has a value of more than the limit of 10,000 characters. Name one member of"
                + " it.");
      }
      if (lost) {
        began = null;
      }
      if (lost && state != null) {
        batch.gap(change.loss().gap(context, "It may have changed more often than is recorded."));
      }
      if (state != null && !restored && !Content.same(state, change.value())) {
        beside = beside == null ? reader.read() : beside;
        SourceRecord record = record(state, change, beside.fields());
        batch.addReading(
            mapping.apply(
                beside.belongTo(change, left == 0)
                    ? record
                    : record.ambiguous(
                        "Its fields could be read only later, so they may be those of a later"
                            + " change.")),
            1);
        began = lost ? null : change;
      }
      state = change.value();
      restored = false;
      batch.cursor(new Cursor(Json.write(state)));
    }
    if (batch.cursor() != null) {
      context.commit(batch);
      started = true;
    }
    if (started && taken.heardUntil() != 0) {
      context.caughtUp(taken.heardUntil());
    }
    return HandshakePoller.POLL;
  }

  private SourceRecord record(JsonNode from, TagChanges.Change change, FieldValues fields) {
    ObjectNode data = Json.object();
    data.set("from", from);
    data.set("to", change.value());
    long duration = began == null ? -1 : between(began, change);
    if (duration >= 0) {
      data.put("duration", BigDecimal.valueOf(duration, 3));
    }
    boolean stampFits =
        change.loss() == TagChanges.Loss.NONE
            && Math.abs(change.stamp() - change.heardAt()) < LEEWAY;
    return fields.record(
        generation + "-" + count++,
        Instant.ofEpochMilli(stampFits ? change.stamp() : change.heardAt()),
        data);
  }

  /**
   * By the server's clock if it agrees with this PC's. If not, one of them was set, and it is -1.
   */
  private static long between(TagChanges.Change first, TagChanges.Change second) {
    long here = second.heardAt() - first.heardAt();
    long there = second.stamp() - first.stamp();
    return first.stamp() == 0 || second.stamp() == 0 || there == 0
        ? here
        : Math.abs(there - here) < LEEWAY ? there : -1;
  }
}
