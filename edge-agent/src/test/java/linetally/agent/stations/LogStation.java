package linetally.agent.stations;

import com.google.common.base.Splitter;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import linetally.agent.adapter.folder.FolderSource;
import linetally.agent.event.Fields;
import linetally.agent.source.SourceContext;

/** A tester that adds each test to a daily log, a line at a time, and can lose its power. */
final class LogStation extends Station {
  private static final Pattern SERIAL = Pattern.compile("P(\\d{4})");

  /** In a line, S is the serial and T the torque. */
  private enum Style {
    LINES(
        "",
        "START;%S|TORQUE;%T|END;PASS",
        "format: lines, starts-with: ^START, ends-with: ^END, transform: '{\"serial\": lines[0].c2,"
            + " \"torque\": lines[1].c2}'"),
    KEY_VALUE(
        "Log\n",
        "Serial=%S|Torque=%T|Result=PASS",
        "format: key-value, starts-with: ^Serial, ends-with: ^Result"),
    ELEMENTS("<All>\n", "<R serial='%S'>|<torque>%T</torque>|</R>", "element: R"),
    NESTS(
        "serial;step;value\n",
        "%S;start;1|%S;leak;2|%S;torque;%T",
        "format: csv, group: '{serial}', transform: '{\"serial\": rows[0].serial, \"torque\":"
            + " $count(rows) = 3 ? rows[2].value : \"short\"}'");

    final String head;
    final String lines;
    final String settings;

    Style(String head, String lines, String settings) {
      this.head = head;
      this.lines = lines;
      this.settings = settings;
    }
  }

  private final Style style = Style.values()[random.nextInt(Style.values().length)];
  private final MemoryFolder folder = new MemoryFolder(clock);
  private final List<String> toWrite = new ArrayList<>();

  /** The parts whose records are NUL bytes. */
  private final List<Integer> zeroed = new ArrayList<>();

  private int day;
  private int copies;

  LogStation(SplittableRandom random, SimulatedClock clock) {
    super(random, clock);
  }

  @Override
  String kind() {
    return style == Style.NESTS ? "nests in turn" : "a log of many tests";
  }

  @Override
  boolean keepsPartsForTheAgent() {
    return true;
  }

  @Override
  Run start(MemorySourceLedger ledger) {
    FolderSource source =
        new FolderSource(
            FolderSource.Settings.read(
                section(
                    "{path: in, files: '*.log', id: '{serial}', settle: 3s, poll: 1s, %s}"
                        .formatted(style.settings)),
                ZoneOffset.UTC),
            folder);
    SourceContext context = ledger.context(source.mapping(), clock);
    return new Run(
        context,
        () -> {
          folder.mounted = linked;
          return source.poll(context);
        },
        source::close);
  }

  private List<String> linesOf(int part) {
    return Splitter.on('|')
        .splitToList(style.lines.replace("%S", serial(part)).replace("%T", torque(part)));
  }

  @Override
  void make() {
    finish();
    List<String> first = linesOf(newPart());
    List<String> second =
        style == Style.NESTS && random.nextBoolean() ? linesOf(newPart()) : List.of();
    for (int i = 0; i < first.size(); i++) {
      toWrite.add(first.get(i));
      toWrite.addAll(second.isEmpty() ? second : List.of(second.get(i)));
    }
    writeLine();
  }

  private void write(String text) {
    String name = day + ".log";
    folder.append(name, (folder.text(name).isEmpty() ? style.head : "") + text);
  }

  private void writeLine() {
    write(toWrite.remove(0) + "\n");
  }

  @Override
  void cycle() {
    if (!toWrite.isEmpty()) {
      writeLine();
    }
  }

  @Override
  void finish() {
    while (!toWrite.isEmpty()) {
      writeLine();
    }
  }

  @Override
  boolean suffer(StationFault fault) {
    if (fault == StationFault.ROTATION) {
      // Only a row says which test it is of.
      if (style != Style.NESTS) {
        finish();
      }
      day++;
    } else if (fault == StationFault.BURST) {
      IntStream.range(0, 9).forEach(i -> make());
    } else if (fault == StationFault.REPEAT
        && toWrite.isEmpty()
        && !folder.text(day + ".log").isEmpty()
        && (style != Style.NESTS || day == 0)) {
      folder.write("copy" + ++copies + ".log", folder.text(day + ".log"));
    } else if (fault == StationFault.POWER_LOSS) {
      finish();
      if (style != Style.NESTS && random.nextBoolean()) {
        write(linesOf(newPart()).get(0) + "\n");
      } else {
        zeroed.add(newPart());
        write("\0".repeat(20 + zeroed.size()));
      }
      make();
    } else {
      return false;
    }
    return true;
  }

  /** A case stands for the parts that it names. */
  @Override
  List<Integer> partsOf(Fields event) {
    String raw = event.value("data.raw").asText();
    if (raw.isEmpty()) {
      return event.value("data.torque").asText().equals("short") ? List.of(-1) : bySerial(event);
    }
    List<Integer> parts = new ArrayList<>();
    SERIAL.matcher(raw).results().forEach(serial -> parts.add(Integer.parseInt(serial.group(1))));
    // It says where the bytes are, and not whose they were.
    if (raw.contains("NUL") || raw.contains("\0")) {
      parts.addAll(zeroed);
    }
    return parts;
  }

  @Override
  boolean stillShows(int part) {
    return folder.shows(".*", serial(part));
  }

  @Override
  boolean showsItsPast() {
    return false;
  }

  @Override
  public String toString() {
    return style + ": " + day + ".log";
  }
}
