package linetally.agent.source.record;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import java.util.List;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.support.CrashGuard;

/** How a file or a message holds its records. */
public enum Format {
  CSV,
  JSON,
  XML,
  KEY_VALUE,
  LINES,
  TEXT;

  /** By a file's ending. */
  public static Format ofFile(String name) {
    String lower = Ascii.toLowerCase(name);
    return Stream.of(".json", ".jsonl", ".ndjson").anyMatch(lower::endsWith)
        ? JSON
        : lower.endsWith(".xml") ? XML : CSV;
  }

  /** The patterns for the names that its files have. */
  public List<String> usualFiles() {
    return switch (this) {
      case CSV -> List.of("*.csv");
      case JSON -> List.of("*.json", "*.jsonl");
      case XML -> List.of("*.xml");
      case KEY_VALUE -> List.of("*.txt", "*.ini");
      case LINES, TEXT -> List.of("*.csv", "*.txt", "*.log");
    };
  }

  /** Whether a record has many lines. Unless the layout says where it ends, it is a whole file. */
  public boolean isOneRecord() {
    return this == XML || this == KEY_VALUE || this == LINES;
  }

  /** Whether a line of it can be cut, and not show that. */
  public boolean hasPlainLines() {
    return this != JSON && this != XML;
  }

  /** Reads a text that is one record. */
  public ObjectNode record(String given, Layout layout) throws BadEvent {
    return guarded(given, () -> parse(given, layout));
  }

  /** Does not try again what has ended the process twice. */
  <T> T guarded(String text, CrashGuard.Work<T, BadEvent> parser) throws BadEvent {
    return CrashGuard.PROCESS.run(
        name(),
        text,
        parser,
        cause -> BadEvent.malformed("It is not read, because " + cause + "."));
  }

  private ObjectNode parse(String given, Layout layout) throws BadEvent {
    String text = JsonRecords.withoutPadding(given);
    JsonRecords.checkNoNul(
        this == TEXT || this == XML
            ? text
            : text.replaceAll("(?m)(?<!\\x00)\\x00++(?=$|[,;\\t|\"])", ""));
    return switch (this) {
      case XML -> XmlRecord.read(text);
      case KEY_VALUE -> TextRecords.keyValue(text);
      case LINES -> TextRecords.lines(given, layout.dialects());
      case TEXT -> Json.object().put("text", text);
      case CSV, JSON -> throw new IllegalStateException(this + " has many records");
    };
  }
}
