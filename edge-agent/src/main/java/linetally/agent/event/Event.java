package linetally.agent.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What happened on the line. It is held as compact JSON, because a parsed tree can be fifty times
 * larger; {@link #fields} parses it for the moment that it is needed.
 */
public final class Event {
  private final String site;
  private final ActionId actionId;
  private final Instant recordedAt;
  private final byte[] json;
  private final Arrival arrival;
  private @Nullable Outline outline;

  /** What the way in knew of an event's age. */
  public enum Arrival {
    /** A producer or a device has handed it over, and may be repeating it. */
    POSTED,
    /** Its source saw it appear. */
    APPEARED,
    /** It was there when its source first looked in that run. */
    WAITING,
    /** It was there when its source first looked with a new or restored ledger. */
    FOUND,
    /** A person gave it, or its file came whole with other records. */
    GIVEN,
    /** It was there after a stop so long that another PC may have run the line. */
    AFTER_LONG_STOP;

    /** Whether only its own time says how old it is. */
    public boolean isHandedOver() {
      return this == POSTED || this == GIVEN;
    }

    /** Whether it was there at a first look, and another ledger may have had it. */
    public boolean isFound() {
      return this == FOUND || this == AFTER_LONG_STOP;
    }
  }

  /** The few values that are asked for again and again. */
  public record Outline(String source, String type, boolean corrects, @Nullable Instant ownTime) {
    /** Equal for the events that a consumer is likely to treat alike. */
    public List<String> kind() {
      return List.of(source, type);
    }
  }

  public Event(String site, ActionId actionId, Instant recordedAt, byte[] json, Arrival arrival) {
    this.arrival = arrival;
    this.site = site;
    this.actionId = actionId;
    this.recordedAt = recordedAt;
    this.json = json;
  }

  public String site() {
    return site;
  }

  public ActionId actionId() {
    return actionId;
  }

  public Instant recordedAt() {
    return recordedAt;
  }

  public Arrival arrival() {
    return arrival;
  }

  public Outline outline() {
    if (outline == null) {
      Fields fields = fields();
      Instant time = fields.hasOwnTime() ? fields.time() : null;
      outline = new Outline(fields.source(), fields.type(), fields.corrects().isPresent(), time);
    }
    return outline;
  }

  /** The stored form. Callers do not change it. */
  public byte[] json() {
    return json;
  }

  /** The most heap that it takes while it is parsed whole. */
  public long treeSize() {
    return Json.treeSize(json.length);
  }

  public Fields fields() {
    return new Fields(this, null, null);
  }

  /** The event as a structured CloudEvent, with the added attribute {@code actionid}. */
  public byte[] cloudEvent() {
    byte[] head =
        ("{\"specversion\":\"1.0\",\"actionid\":\"" + actionId.text() + "\",").getBytes(UTF_8);
    return ByteBuffer.allocate(head.length + json.length - 1)
        .put(head)
        .put(json, 1, json.length - 1)
        .array();
  }
}
