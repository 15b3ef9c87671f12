package linetally.agent.stations;

import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.agent.adapter.folder.FolderSource;
import linetally.agent.event.Fields;
import linetally.agent.source.SourceContext;

/** A tester that writes result files, in one of the ways in which testers do. */
final class FileStation extends Station {
  private static final String HEADER = "time;torque;serial";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("dd.MM.yyyy HH:mm:ss", Locale.ROOT)
          .withZone(ZoneId.of("Europe/Berlin"));

  private enum Style {
    APPENDS("files that grow or are added"),
    APPENDS_JSON("files that grow or are added"),
    FILE_FOR_EACH_PART("files that grow or are added"),
    LINE_END_FIRST("files that grow or are added"),
    BUFFERS("files of a buffered writer"),
    OVERWRITES("a file that is overwritten"),
    CIRCULAR("a circular log");

    final String kind;

    Style(String kind) {
      this.kind = kind;
    }
  }

  private final Style style = Style.values()[random.nextInt(Style.values().length)];
  private final String lineEnd = random.nextBoolean() ? "\r\n" : "\n";
  private final String lastEnd = random.nextBoolean() ? lineEnd : "";
  private final boolean numbered = random.nextInt(4) == 0;
  private final String name = style == Style.APPENDS_JSON ? "results.jsonl" : "results.csv";
  private final MemoryFolder folder = new MemoryFolder(clock);
  private final List<String> ring = new ArrayList<>();
  private final StringBuilder buffer = new StringBuilder();
  private final Deque<Integer> buffered = new ArrayDeque<>();
  private String id = random.nextBoolean() ? "{serial}" : "{time}-{serial}";
  private String zone = "Europe/Berlin";
  private int copies;

  /** The parts of which the tester wrote only the start of a row, with that start. */
  private final Map<Integer, String> halfRows = new HashMap<>();

  private long restsUntil;
  private int lastCut = -1;

  /**
   * Whether the running source's ledger has seen the present file with records, and then seen it
   * longer.
   */
  private boolean seenToGrow;

  private int seenLength;

  /** No poll can know of a file that comes and goes between two. */
  private final Set<String> seen = new HashSet<>();

  FileStation(SplittableRandom random, SimulatedClock clock) {
    super(random, clock);
  }

  @Override
  String kind() {
    return style.kind;
  }

  @Override
  boolean keepsPartsForTheAgent() {
    return style.kind.equals(Style.APPENDS.kind);
  }

  /**
   * An overwritten file needs ids or numbers that follow each other, and a buffered writer's first
   * rest may be taken for its end.
   */
  @Override
  boolean canProve() {
    return style != Style.BUFFERS && style != Style.OVERWRITES;
  }

  @Override
  Run start(MemorySourceLedger ledger) {
    FolderSource source =
        new FolderSource(
            FolderSource.Settings.read(
                section(
                    "{path: in, id: '%s', time: '{time}', settle: 3s, poll: 1s%s}"
                        .formatted(id, numbered ? ", sequence: '{serial}'" : "")),
                ZoneId.of(zone)),
            folder);
    SourceContext context = ledger.context(source.mapping(), clock);
    return new Run(
        context,
        () -> {
          folder.mounted = linked;
          long pause = source.poll(context);
          String text = linked ? folder.text(name) : "";
          if (linked) {
            seen.addAll(folder.names());
          }
          seenToGrow |= seenLength > 0 && text.length() > seenLength;
          seenLength = text.lines().count() > 1 ? text.length() : seenLength;
          return pause;
        },
        source::close);
  }

  @Override
  void ledgerLost() {
    seen.clear();
    forgetGrowth();
  }

  private void forgetGrowth() {
    seenToGrow = false;
    seenLength = 0;
  }

  @Override
  void make() {
    if (clock.monotonic() < restsUntil) {
      return;
    }
    int part = newPart();
    String row = TIME.format(time()) + ";" + torque(part) + ";" + serial(part);
    String head = folder.text(name).isEmpty() && buffer.isEmpty() ? HEADER + lineEnd : "";
    switch (style) {
      case APPENDS -> folder.append(name, head + row + lineEnd);
      case APPENDS_JSON ->
          folder.append(
              name,
              "{\"time\":\"%s\",\"torque\":\"%s\",\"serial\":\"%s\"}%s"
                  .formatted(TIME.format(time()), torque(part), serial(part), lineEnd));
      case FILE_FOR_EACH_PART ->
          folder.write(serial(part) + ".csv", HEADER + lineEnd + row + lastEnd);
      case LINE_END_FIRST -> folder.append(name, (head.isEmpty() ? lineEnd : head) + row);
      case OVERWRITES -> folder.write(name, HEADER + lineEnd + row + lastEnd);
      case BUFFERS -> {
        buffer.append(head).append(row).append(lineEnd);
        buffered.add(part);
        flush(buffer.length() / 50 * 50);
      }
      case CIRCULAR -> {
        if (ring.size() < 6) {
          ring.add(row);
        } else {
          ring.set(part % 6, row);
        }
        folder.write(name, HEADER + lineEnd + String.join(lineEnd, ring) + lineEnd);
      }
    }
  }

  /** A part is made, as far as anyone can know, once its row has left the writer. */
  private void flush(int count) {
    if (count > 0) {
      folder.append(name, buffer.substring(0, count));
      buffer.delete(0, count);
      buffered.forEach(part -> made.set(part, clock.wall()));
      buffered.removeIf(part -> folder.text(name).contains(serial(part)));
      lastCut = buffered.isEmpty() ? lastCut : buffered.element();
    }
    buffered.forEach(part -> made.set(part, Long.MAX_VALUE));
  }

  @Override
  void finish() {
    flush(buffer.length());
  }

  @Override
  boolean suffer(StationFault fault) {
    List<String> names =
        folder.names().stream()
            .filter(one -> one.endsWith(".csv") || one.endsWith(".jsonl"))
            .toList();
    String any = names.isEmpty() ? null : names.get(random.nextInt(names.size()));
    boolean hasLog =
        !folder.text(name).isEmpty() && style != Style.OVERWRITES && style != Style.CIRCULAR;
    if (fault == StationFault.BURST) {
      IntStream.range(0, 9).forEach(i -> make());
    } else if (fault == StationFault.POWER_LOSS
        && style == Style.APPENDS
        && hasLog
        && clock.monotonic() >= restsUntil
        && folder.text(name).endsWith(lineEnd)) {
      int part = newPart();
      String start = TIME.format(time()) + ";" + torque(part);
      halfRows.put(part, start.substring(0, random.nextInt(12, start.length())));
      folder.append(name, halfRows.get(part));
      restsUntil = clock.monotonic() + random.nextInt(10_000);
    } else if (fault == StationFault.SETTINGS_CHANGE) {
      zone = random.nextBoolean() ? "UTC" : zone;
      // Never back to an earlier one, which a restored ledger would take for no change.
      id =
          random.nextBoolean()
              ? id
              : "x"
                  + (id.endsWith("}-{serial}")
                      ? id.replace("{time}-", "")
                      : id.replace("{serial}", "{time}-{serial}"));
    } else if ((fault == StationFault.ROTATION || (fault == StationFault.RESET && seenLength > 0))
        && hasLog) {
      // A file that stays in the middle of a row is awaited for longer than a seed lasts.
      restsUntil = 0;
      make();
      finish();
      if (fault == StationFault.RESET) {
        folder.write(name, "");
      } else {
        folder.rename(
            name,
            List.of(name + "." + ++copies, copies + "-" + name, "archive/" + copies + "-" + name)
                .get(random.nextInt(seen.remove(name) ? 3 : 2)));
      }
      forgetGrowth();
    } else if (fault == StationFault.FILE_REMOVED
        && any != null
        && !mayCountACutRow()
        && seen.remove(any)) {
      finish();
      folder.remove(any);
      forgetGrowth();
    } else if ((fault == StationFault.REPEAT || fault == StationFault.SPREADSHEET_COPY)
        && any != null
        && style != Style.BUFFERS
        && !halfRows.containsKey(made.size() - 1)) {
      String text = folder.text(any);
      folder.write(
          "copy" + ++copies + any.substring(any.lastIndexOf('.')),
          fault == StationFault.REPEAT ? text : text.replaceAll("(\\d\\d:\\d\\d):\\d\\d", "$1"));
    } else {
      // With its clock stuck, a buffered writer starts each file with the same bytes.
      return !(style == Style.BUFFERS && fault == StationFault.STATION_CLOCK_STICKS)
          && super.suffer(fault);
    }
    return true;
  }

  @Override
  List<Integer> partsOf(Fields event) {
    String raw = event.value("data.raw").asText();
    return Stream.concat(
            bySerial(event).stream(),
            halfRows.keySet().stream()
                .filter(
                    part ->
                        raw.equals(halfRows.get(part))
                            || (raw.startsWith(halfRows.get(part))
                                && raw.endsWith(serial(part + 1)))))
        .toList();
  }

  @Override
  int cutRow(Fields event) {
    return mayCountACutRow() ? lastCut : -1;
  }

  @Override
  boolean stillShows(int part) {
    return folder.shows("[^/]*[.](csv|jsonl)", serial(part));
  }

  private boolean mayCountACutRow() {
    return style == Style.BUFFERS && !seenToGrow;
  }

  @Override
  boolean showsItsPast() {
    return false;
  }

  @Override
  public String toString() {
    return "%s%s%s, id %s, %s: %s"
        .formatted(
            style,
            lastEnd.isEmpty() ? ", no last line end" : "",
            numbered ? ", sequence" : "",
            id,
            zone,
            folder.names().size() > 8
                ? folder.names().size() + " files"
                : folder.names().stream()
                    .map(one -> one + " " + folder.text(one).length())
                    .toList());
  }
}
