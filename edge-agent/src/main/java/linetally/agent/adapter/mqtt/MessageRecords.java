package linetally.agent.adapter.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;
import linetally.agent.event.Json;
import linetally.agent.source.RequestBatch;
import linetally.agent.source.record.DecimalMarks;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.JsonRecords;
import linetally.agent.source.record.Layout;
import linetally.agent.source.record.ReadHints;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.source.record.TextRecords;
import linetally.agent.source.record.TransformResult;

/** Reads the records of a device's message. */
record MessageRecords(RecordMapping mapping) {
  /** What the events of one message may take. */
  private static final long MAX_HEAP = 8L * 1024 * 1024;

  /**
   * A message's records.
   *
   * @param heap about how many bytes a transform has added
   */
  record Read(List<SourceRecord> records, long heap) {}

  /**
   * Whether the message needs a commit of its own. One that does not start as an object may be a
   * list.
   */
  static boolean mayBeLarge(ReceivedMessage message) {
    int size = message.payload().remaining();
    return size > 8 * 1024
        || (size > 100 && message.payload().get(message.payload().position()) != '{');
  }

  Read read(ReceivedMessage message, long now) {
    String place = "A message on " + message.topic();
    Map<String, String> extra = Map.of("topic", message.topic());
    String text = UTF_8.decode(message.payload().duplicate()).toString();
    if (text.indexOf('\uFFFD') >= 0) {
      return new Read(
          List.of(
              SourceRecord.unreadable(
                  message.topic() + text, text, place + ": It is not UTF-8 text.")),
          0);
    }
    Function<String, SourceRecord> whole =
        cause -> SourceRecord.unreadable(extra + text, text, place + ": " + cause);
    try {
      JsonNode value = parse(text);
      List<JsonNode> records = value.isArray() ? grouped(value) : grouped(List.of(value));
      String identity = value.isArray() ? SourceRecord.unreadableId(extra + text) : "";
      List<SourceRecord> items = new ArrayList<>();
      long heap = 0;
      for (int i = 0; i < records.size(); i++) {
        JsonNode record = records.get(i);
        int index = i;
        Function<String, SourceRecord> unreadable =
            !value.isArray()
                ? whole
                : cause ->
                    SourceRecord.unreadable(
                        identity + index,
                        record.toString(),
                        "%s, record %d: %s".formatted(place, index + 1, cause));
        if (record instanceof ObjectNode object) {
          TransformResult shaped = mapping.steps().apply(object, "", extra);
          heap += shaped.heap();
          // A message that the broker has kept may be of any age.
          ReadHints hints =
              new ReadHints(
                  extra,
                  "",
                  mapping.learn(DecimalMarks.NONE, shaped),
                  0,
                  message.retained() ? 0 : now);
          items.addAll(mapping.read(object, shaped, hints, unreadable));
        } else {
          items.add(unreadable.apply("It is not a JSON object."));
        }
        if (heap > MAX_HEAP || items.size() > RequestBatch.MAX_EVENTS) {
          throw BadEvent.malformed(
              "The source's transform gives too much. The limit is 1,000 events for a message.");
        }
      }
      // A list of something else, such as a curve, is one case.
      return new Read(
          items.size() > 1 && items.stream().allMatch(SourceRecord::isUnreadable)
              ? List.of(SourceRecord.unreadable(extra + text, text, items.get(0).detail()))
              : items,
          heap);
    } catch (BadEvent e) {
      return new Read(List.of(whole.apply(e.getMessage())), 0);
    }
  }

  private JsonNode parse(String text) throws BadEvent {
    Format format = requireNonNullElse(mapping.layout().format(), Format.JSON);
    if (format != Format.JSON) {
      EventForm.checkSize(text.length());
    }
    JsonNode value =
        format == Format.JSON
            ? JsonRecords.parse(text)
            : format == Format.CSV
                ? Json.MAPPER.createArrayNode().addAll(TextRecords.csv(text, mapping.layout()))
                : format.record(text, mapping.layout());
    if (value.isArray() && value.size() > RequestBatch.MAX_EVENTS) {
      throw BadEvent.malformed(
          "It has %d records, and the limit is 1,000.".formatted(value.size()));
    }
    return value;
  }

  /** A group never reaches beyond its message. */
  private List<JsonNode> grouped(Iterable<JsonNode> records) throws BadEvent {
    if (mapping.layout().group().isEmpty()) {
      return ImmutableList.copyOf(records);
    }
    Map<String, List<ObjectNode>> groups = new LinkedHashMap<>();
    for (JsonNode record : records) {
      ObjectNode row = JsonRecords.object(record);
      groups.computeIfAbsent(mapping.layout().groupKey(row), key -> new ArrayList<>()).add(row);
    }
    return groups.values().stream().<JsonNode>map(Layout::joined).toList();
  }
}
