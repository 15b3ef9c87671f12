package linetally.agent.adapter.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.intake.RequestBatch;
import linetally.agent.intake.record.DecimalMarks;
import linetally.agent.intake.record.JsonRecords;
import linetally.agent.intake.record.ReadHints;
import linetally.agent.intake.record.RecordMapping;
import linetally.agent.intake.record.SourceRecord;

/**
 * Reads the records of a device's message.
 *
 * @param plainText whether the message is one text, and not JSON
 */
record MessageRecords(RecordMapping mapping, boolean plainText) {
  /**
   * Whether the message needs a commit of its own. One that does not start as an object may be a
   * list.
   */
  static boolean mayBeLarge(ReceivedMessage message) {
    int size = message.payload().remaining();
    return size > 8 * 1024
        || (size > 100 && message.payload().get(message.payload().position()) != '{');
  }

  List<SourceRecord> read(ReceivedMessage message, long now) {
    String place = "A message on " + message.topic();
    Map<String, String> extra = Map.of("topic", message.topic());
    String text = UTF_8.decode(message.payload().duplicate()).toString();
    if (text.indexOf('\uFFFD') >= 0) {
      return List.of(
          SourceRecord.unreadable(message.topic() + text, text, place + ": It is not UTF-8 text."));
    }
    try {
      JsonNode value = plainText ? textRecord(text) : JsonRecords.parse(text);
      // A message that the broker has kept may be of any age.
      long writtenAt = message.retained() ? 0 : now;
      if (!value.isArray()) {
        return List.of(item(value, extra, writtenAt));
      }
      if (value.size() > RequestBatch.MAX_EVENTS) {
        throw BadEvent.malformed(
            "It has %d records, and the limit is 1,000.".formatted(value.size()));
      }
      String identity = SourceRecord.unreadableId(extra + text);
      List<SourceRecord> items = new ArrayList<>();
      for (JsonNode record : value) {
        try {
          items.add(item(record, extra, writtenAt));
        } catch (BadEvent e) {
          items.add(
              SourceRecord.unreadable(
                  identity + items.size(),
                  record.toString(),
                  "%s, record %d: %s".formatted(place, items.size() + 1, e.getMessage())));
        }
      }
      // A list of something else, such as a curve, is one case.
      return items.size() > 1 && items.stream().allMatch(SourceRecord::isUnreadable)
          ? List.of(SourceRecord.unreadable(extra + text, text, items.get(0).detail()))
          : items;
    } catch (BadEvent e) {
      return List.of(SourceRecord.unreadable(extra + text, text, place + ": " + e.getMessage()));
    }
  }

  private static JsonNode textRecord(String text) throws BadEvent {
    String bare = JsonRecords.withoutPadding(text);
    JsonRecords.checkNoNul(bare);
    return Json.object().put("text", bare);
  }

  private SourceRecord item(JsonNode value, Map<String, String> extra, long writtenAt)
      throws BadEvent {
    ObjectNode record = JsonRecords.object(value);
    return mapping.read(
        record,
        new ReadHints(extra, false, mapping.learn(DecimalMarks.NONE, record), 0, writtenAt));
  }
}
