package linetally.agent.review.files;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import linetally.agent.event.Json;
import linetally.agent.support.Words;

/**
 * The columns of the workbook and of the CSV file. A spreadsheet guesses the type of a CSV cell, so
 * there no cell starts with a producer's or a person's text: it is inside JSON, or follows our
 * words.
 */
public enum Column {
  ACTION_ID(37),
  REASON(19),
  QUESTION(62),
  DECISION(12),
  DECIDED_BY(16),
  NOTE(30),
  SAFE_DECISIONS(20),
  INCIDENT(26),
  SOURCE(18),
  ID(18),
  TYPE(18),
  /** The CSV file's stand-in for the three before it. */
  EVENT(0),
  DATA(50),
  TIME_LOCAL(27),
  TIME_UTC(27),
  HISTORY(110),
  EVIDENCE(38),
  ROUTE(16),
  PART(22),
  /** Only a workbook of several PCs has it. */
  AGENT(16);

  /** What the shop floor knows comes first. */
  public static final List<Column> IN_WORKBOOK =
      List.of(
          PART,
          SOURCE,
          TIME_LOCAL,
          REASON,
          QUESTION,
          DECISION,
          DECIDED_BY,
          NOTE,
          SAFE_DECISIONS,
          INCIDENT,
          ACTION_ID,
          ID,
          TYPE,
          DATA,
          TIME_UTC,
          HISTORY,
          EVIDENCE,
          ROUTE);

  public static final List<Column> IN_CSV =
      Arrays.stream(values())
          .filter(column -> !EnumSet.of(SOURCE, ID, TYPE, PART, AGENT).contains(column))
          .toList();
  public static final List<Column> FILLED_IN = List.of(DECISION, DECIDED_BY, NOTE);

  /** A cell holds 32,767 characters. */
  private static final int MAX_TEXT = 30_000;

  private static final DateTimeFormatter LOCAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss xxx", Locale.ROOT);

  private static final List<String> FORMULA_STARTS =
      List.of(",=", ",+", ",@", ",-", ";=", ";+", ";@", ";-");

  /** A negative number is no formula. In JSON, this matches only inside a string. */
  private static final Pattern FORMULA_AFTER_SEPARATOR =
      Pattern.compile(
          FORMULA_STARTS.stream()
              .map(Pattern::quote)
              .collect(Collectors.joining("|", "(?=", ")(.)(?!-\\d)(.)")));

  private final int width;
  private final String title = Ascii.toLowerCase(name());

  Column(int width) {
    this.width = width;
  }

  public int width() {
    return width;
  }

  public String title() {
    return title;
  }

  /** Each column's text for a whole case, as the API gives it. It is made once, when asked for. */
  public static Function<Column, String> texts(JsonNode held, ZoneId zone) {
    Map<Column, String> made = new EnumMap<>(Column.class);
    return column -> made.computeIfAbsent(column, first -> first.text(held, zone));
  }

  private String text(JsonNode held, ZoneId zone) {
    JsonNode event = held.path("event");
    String text =
        switch (this) {
          case SAFE_DECISIONS ->
              held.path("decisions")
                  .valueStream()
                  .map(JsonNode::asText)
                  .collect(Collectors.joining(", "));
          case EVENT ->
              Json.text(
                  Json.object()
                      .put("source", held.path("source").asText())
                      .put("id", held.path("id").asText())
                      .put("type", held.path("type").asText()));
          // A bare value would be guessed at, so it gets an object around it.
          case DATA ->
              !event.has("data")
                  ? ""
                  : Json.text(
                      event.path("data").isContainerNode()
                          ? event.path("data")
                          : Json.object().set("data", event.path("data")));
          case TIME_LOCAL -> LOCAL.format(time(held).atZone(zone));
          // An export of format 1 has no part.
          case PART -> Words.oneLine(held.path("part").asText(held.path("id").asText()));
          case TIME_UTC -> time(held).toString();
          case HISTORY -> history(held.path("history"), zone);
          default -> Words.oneLine(held.path(title()).asText(""));
        };
    return text.length() <= MAX_TEXT
        ? text
        : text.substring(0, text.offsetByCodePoints(MAX_TEXT, -1))
            + " ... (cut here; cases.jsonl has all of it)";
  }

  private static String history(JsonNode lines, ZoneId zone) {
    StringJoiner text = new StringJoiner("\n");
    String second = "";
    String local = "";
    for (JsonNode line : lines) {
      String time = line.path("time").asText();
      // Most lines are of the same second as the one before, and times are slow to convert.
      if (local.isEmpty() || !time.startsWith(second)) {
        local = LOCAL.format(Instant.parse(time).atZone(zone));
        second = time.substring(0, time.lastIndexOf(':') + 3);
      }
      text.add(local + "  " + Words.oneLine(line.path("text").asText()));
    }
    return text.toString();
  }

  /**
   * Its text as the CSV file has it. Opened with the wrong separator, no piece becomes a formula.
   */
  public String csvText(String text) {

    // The pattern is slow, and few texts need it.
    if (FORMULA_STARTS.stream().noneMatch(text::contains)) {
      return text;
    }
    boolean json = this == EVENT || this == DATA;
    return FORMULA_AFTER_SEPARATOR
        .matcher(text)
        .replaceAll(
            sign ->
                Matcher.quoteReplacement(
                    sign.group(1)
                        + (json
                            ? "\\u%04x".formatted((int) sign.group(2).charAt(0))
                            : " " + sign.group(2))));
  }

  /** The source's time or, if it gave none that a calendar can show, the recorded time. */
  private static Instant time(JsonNode held) {
    String given = held.path("event").path("time").asText();
    return Instant.parse(given.indexOf('-') == 4 ? given : held.path("recorded_at").asText());
  }
}
