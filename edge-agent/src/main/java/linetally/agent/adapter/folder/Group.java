package linetally.agent.adapter.folder;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import linetally.agent.event.Event;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.file.Position;
import linetally.agent.source.file.Row;
import linetally.agent.source.record.Layout;
import org.jspecify.annotations.Nullable;

/** The rows of one part, as far as they have been read. Its JSON is its stored form. */
final class Group {
  static final long MAX_HEAP = 12L * 1024 * 1024;
  static final String TWICE =
      " It may be two tests of one part. If a part can be tested again, name the test's number or"
          + " start in the source's group.";

  /**
   * The reading of a file that a row comes from.
   *
   * @param file the name of its mark
   * @param name the name that its records know it by
   * @param growing whether a station is known to add to it
   * @param old whether its records may have been made long ago
   * @param again whether it has been read before, under other settings
   * @param completes see {@link SourceBatch.Entry}
   */
  record Origin(
      @JsonProperty("file") String file,
      @JsonProperty("name") String name,
      @JsonProperty("id") long id,
      @JsonProperty("position") Position position,
      @JsonProperty("growing") boolean growing,
      @JsonProperty("old") boolean old,
      @JsonProperty("again") boolean again,
      @JsonProperty("arrival") Event.Arrival arrival,
      @JsonProperty("before") SourceBatch.Before before,
      @JsonProperty("completes") @Nullable String completes) {
    /** For a file that is not followed. */
    static Origin given(String name, long id, Position place) {
      return new Origin(
          name,
          name,
          id,
          place,
          false,
          true,
          false,
          Event.Arrival.GIVEN,
          SourceBatch.Before.NO,
          null);
    }

    Origin arrived(Event.Arrival how) {
      return new Origin(file, name, id, position, growing, old, again, how, before, completes);
    }
  }

  @JsonProperty("number")
  final long number;

  @JsonProperty("key")
  final String key;

  @JsonProperty("first")
  Origin first;

  @JsonProperty("rows")
  final List<Row> rows = new ArrayList<>();

  /** Its rows were made after this time. */
  @JsonProperty("since")
  long since;

  /** The file that has given it a row last, and when that was written. */
  @JsonProperty("lastFile")
  String lastFile;

  @JsonProperty("writtenAt")
  long writtenAt;

  /** Whether its file has other parts too, and whether their rows stand between its own. */
  @JsonProperty("inALog")
  boolean inALog;

  @JsonProperty("inTurn")
  boolean inTurn;

  @JsonProperty("heap")
  long heap;

  /** Why it is held, or nothing. */
  @JsonProperty("doubt")
  String doubt = "";

  /** Whether one of its rows may be cut off. */
  @JsonProperty("cut")
  boolean cut;

  /** For each reading of a file, how many of the rows that one has passed. */
  @JsonProperty("passed")
  final Map<Long, Integer> passed = new HashMap<>();

  /** When it gained its last row, by the monotonic clock. */
  long addedAt;

  /** The places of its first and its last row among all that this run has read. */
  long firstRow;

  long lastRow;

  /** The place of the row before each of its rows that follows another part's, and of that row. */
  final Map<Long, Long> pauses = new HashMap<>();

  private @Nullable Instant lastTime;

  /** How many marks it has in the ledger, and whether they are behind. */
  int marks;

  boolean changed;

  @JsonCreator
  Group(
      @JsonProperty("number") long number,
      @JsonProperty("key") String key,
      @JsonProperty("first") Origin first) {
    this.number = number;
    this.key = key;
    this.first = first;
    this.lastFile = first.file();
  }

  /** Whether it has the row from another reading, as when its file is copied or written again. */
  boolean repeats(Row row, long origin) {
    int from = passed.getOrDefault(origin, 0);
    int to = passed.containsKey(origin) ? Math.min(from + 1, rows.size()) : rows.size();
    int at = Iterables.indexOf(rows.subList(from, to), own -> own.text().equals(row.text()));
    if (at >= 0) {
      passed.put(origin, from + at + 1);
      changed = true;
    }
    return at >= 0;
  }

  void add(Row row, long origin) {
    heap += row.heap();
    if (heap <= MAX_HEAP || rows.isEmpty()) {
      rows.add(row);
    }
    passed.put(origin, rows.size());
    changed = true;
  }

  /** Notes when the row that it has just got was written: after one time, and at about another. */
  void made(long after, long at) {
    since = rows.size() == 1 ? after : Math.min(since, after);
    writtenAt = at;
  }

  /** For a row that was not seen to come. Its time shows whether the group would have closed. */
  void dated(Instant time, long settle) {
    if (lastTime != null && lastTime.plusMillis(settle).isBefore(time)) {
      hold("Two of its rows are further apart in time than settle." + TWICE);
    }
    lastTime = time;
  }

  void hold(String why) {
    doubt = doubt.isEmpty() ? why : doubt;
    changed = true;
  }

  /** Whether all of another part's rows stand between two of its own. */
  boolean encloses(Group other) {
    return pauses.entrySet().stream()
        .anyMatch(pause -> pause.getKey() < other.firstRow && other.lastRow < pause.getValue());
  }

  Row joined() {
    Row top = rows.get(0);
    String text = rows.stream().map(Row::text).collect(Collectors.joining("\n"));
    if (heap > MAX_HEAP) {
      return Row.unreadable(
          top.line(), text, "Its group has too many rows. Check the source's group.");
    }
    String fault =
        rows.stream()
            .filter(row -> !row.fault().isEmpty())
            .findFirst()
            .map(
                row ->
                    (row.equals(top) ? "" : "Line " + row.line() + " may be part of it. ")
                        + row.fault())
            .orElse("");
    List<ObjectNode> values = rows.stream().map(Row::values).filter(Objects::nonNull).toList();
    return Row.of(
        top.line(), text, text, values.size() < rows.size() ? null : Layout.joined(values), fault);
  }
}
