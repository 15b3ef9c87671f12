package linetally.agent.receiver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.EventForm;
import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;

/** A message from the broker, with the row that it makes or the reason why it makes none. */
public final class Message {
  /**
   * A row of the table of events.
   *
   * @param contentHash in hex. Key order and spacing do not change it.
   * @param data JSON
   */
  public record Row(
      ActionId actionId,
      String contentHash,
      @Nullable String source,
      @Nullable String id,
      @Nullable String type,
      @Nullable Instant time,
      @Nullable String corrects,
      @Nullable String data) {
    /** Refuses placeholders for which {@link #event} would have only a stand-in. */
    public void require(List<String> placeholders) throws BadEvent {
      Map<String, Boolean> has =
          Map.of(
              "source",
              source != null,
              "id",
              id != null,
              "type",
              type != null,
              "time",
              time != null);
      for (String name : placeholders) {
        if (!has.getOrDefault(name.startsWith("time") ? "time" : name, true)) {
          throw BadEvent.unfit(
              "The statement needs {%s}, and the message has no such %s. Put it into the target's payload."
                  .formatted(name, name.startsWith("time") ? "time with an offset" : "text"));
        }
      }
    }

    /** The row as an event, for placeholders. */
    public Event event(String site, Instant now) {
      ObjectNode json =
          Json.object()
              .put("source", Strings.nullToEmpty(source))
              .put("id", Strings.nullToEmpty(id))
              .put("type", Strings.nullToEmpty(type));
      if (time != null) {
        json.put("time", time.toString());
      }
      if (corrects != null) {
        json.put("corrects", corrects);
      }
      if (data != null) {
        json.putRawValue("data", new RawValue(data));
      }
      return new Event(site, actionId, now, Json.bytes(json), Event.Arrival.POSTED);
    }
  }

  private final String topic;
  private final byte[] payload;
  private final @Nullable Row row;
  private final String fault;

  private Message(String topic, byte[] payload, @Nullable Row row, String fault) {
    this.topic = topic;
    this.payload = payload;
    this.row = row;
    this.fault = fault;
  }

  /** Reads the agent's CloudEvent, or a site's own object with the action id, which is all data. */
  public static Message read(String topic, byte[] payload) {
    return read(topic, payload, null);
  }

  /**
   * The same.
   *
   * @param place of the action id in a site's own object, if that is not {@code action_id}
   */
  public static Message read(String topic, byte[] payload, @Nullable JsonPointer place) {
    try {
      JsonNode json = Json.MAPPER.readTree(payload);
      boolean cloudEvent =
          json.has("actionid")
              && (json.has("specversion") || json.has("data") || json.has("data_base64"));
      JsonNode given =
          place != null && !cloudEvent
              ? json.at(place)
              : json.has("actionid") ? json.path("actionid") : json.path("action_id");
      Optional<ActionId> actionId = ActionId.parse(given.asText());
      if (actionId.isEmpty()) {
        String needs =
            "It needs an action id of 26 letters and digits in "
                + (place == null ? "actionid or action_id" : place);
        return new Message(topic, payload, null, needs + ", and has " + Json.quoted(given) + ".");
      }
      JsonNode data =
          !cloudEvent
              ? json
              : json.has("data_base64")
                  ? Json.object().set("data_base64", json.path("data_base64"))
                  : json.path("data");
      return new Message(
          topic,
          payload,
          new Row(
              actionId.get(),
              HexFormat.of().formatHex(Content.hash(json)),
              name(json, "source"),
              name(json, "id"),
              name(json, "type"),
              time(json),
              name(json, "corrects"),
              data.isMissingNode() ? null : new String(Json.bytes(data), UTF_8)),
          "");
    } catch (IOException | RuntimeException e) {
      String cause =
          e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
      String fault = "It is not JSON within the limits (512 KiB, 1,000 levels): ";
      return new Message(
          topic, payload, null, fault + Ascii.truncate(String.valueOf(cause), 300, "..."));
    }
  }

  /**
   * A payload of the site's own may use these names for other things, so one that does not fit is
   * left out.
   */
  private static @Nullable String name(JsonNode json, String field) {
    String text = json.path(field).textValue();
    return text == null || text.length() > EventForm.MAX_NAME ? null : text;
  }

  private static @Nullable Instant time(JsonNode json) {
    try {
      return json.path("time").asText().matches("[1-9]\\d{3}-.*")
          ? OffsetDateTime.parse(json.path("time").asText()).toInstant()
          : null;
    } catch (DateTimeParseException e) {
      return null;
    }
  }

  public String topic() {
    return topic;
  }

  /** Callers do not change it. */
  public byte[] payload() {
    return payload;
  }

  public @Nullable Row row() {
    return row;
  }

  /** Why it has no row. */
  public String fault() {
    return fault;
  }
}
