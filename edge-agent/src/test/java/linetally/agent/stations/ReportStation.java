package linetally.agent.stations;

import java.time.ZoneOffset;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import linetally.agent.adapter.folder.FolderSource;
import linetally.agent.event.Fields;
import linetally.agent.source.Declarations;
import linetally.agent.source.SourceContext;

/**
 * A tester whose files are no plain table, in a folder or in dated subfolders. It writes each part
 * in two goes, and between its parts it writes reference runs, which the source skips.
 */
final class ReportStation extends Station {
  /** In a text, S is the serial, T the torque and K the kind of run. */
  private enum Style {
    XML(
        "xml",
        "<Run kind=\"%K\"><Serial>%S</Serial>\r\n<Torque>%T</Torque></Run>\r\n",
        "where: \"kind = 'part'\", transform: '{\"serial\": Serial, \"torque\": Torque}'"),
    KEY_VALUE(
        "txt",
        "Kind=%K\r\nSerial=%S\r\n[Results]\r\nTorque=%T\r\n",
        "format: key-value, where: \"kind = 'part'\", transform: '{\"serial\": serial, \"torque\":"
            + " results.torque}'"),
    NAMED_BY_FILE(
        "txt",
        "%K;x\r\nTORQUE;%T\r\n",
        "format: lines, where: \"lines[0].c1 = 'part'\", transform: '{\"serial\": $match($file,"
            + " /[PR]\\d{4}/).match, \"torque\": lines[1].c2}'"),
    TEXT(
        "log",
        "%K %S %T\r\n",
        "format: text, where: \"$contains(text, 'part')\", transform: '{\"serial\": $split(text, \""
            + " \")[1], \"torque\": $split(text, \" \")[2]}'"),
    ROW_FOR_EACH_STEP(
        "csv",
        "%S;%K;seen\r\n%S;torque;%T\r\n",
        "columns: [serial, step, value], group: '{serial}', where: \"rows[0].step = 'part'\","
            + " transform: '{\"serial\": rows[0].serial, \"torque\": rows[1].value}'");

    final String ending;
    final String text;
    final String settings;

    Style(String ending, String text, String settings) {
      this.ending = ending;
      this.text = text;
      this.settings = settings;
    }

    boolean isLog() {
      return this == TEXT || this == ROW_FOR_EACH_STEP;
    }
  }

  private final Style style = Style.values()[random.nextInt(Style.values().length)];
  private final boolean dated = random.nextBoolean();
  private final MemoryFolder folder = new MemoryFolder(clock);
  private String unfinished = "";
  private String rest = "";
  private int references;
  private int copies;
  private boolean late;

  ReportStation(SplittableRandom random, SimulatedClock clock) {
    super(random, clock);
  }

  @Override
  String kind() {
    return "files of other formats";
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
                    "{path: in, files: '%s*.%s', id: '{serial}', settle: 3s, poll: 1s, %s}"
                        .formatted(dated ? "**/" : "", style.ending, style.settings)),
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

  @Override
  void make() {
    finish();
    if (random.nextInt(6) == 0) {
      write("reference", "R" + (1_000 + references++), "1.00");
      finish();
    }
    int part = newPart();
    write("part", serial(part), torque(part));
  }

  private void write(String kind, String serial, String torque) {
    String text = style.text.replace("%K", kind).replace("%S", serial).replace("%T", torque);
    // Days are short here, so that some folders come to rest.
    int age = late ? random.nextInt(made.size() + 1) : made.size();
    late = false;
    String day = dated ? "m%d/d%d/".formatted(age / 30, age / (style.isLog() ? 3 : 1)) : "";
    unfinished = day + (style.isLog() ? "log" : serial) + "." + style.ending;
    int cut = random.nextInt(1, text.length());
    rest = text.substring(cut);
    folder.append(unfinished, text.substring(0, cut));
  }

  @Override
  void cycle() {
    // A writer that pauses for a whole poll in the middle of a line is another kind of station.
    if (random.nextBoolean() || clock.monotonic() % 500 == 0) {
      finish();
    }
  }

  @Override
  void finish() {
    if (!rest.isEmpty()) {
      folder.append(unfinished, rest);
      rest = "";
    }
  }

  @Override
  boolean suffer(StationFault fault) {
    finish();
    List<String> names = folder.names();
    if (fault == StationFault.BURST) {
      IntStream.range(0, 9).forEach(i -> make());
    } else if (fault == StationFault.LATE_RESULT && dated) {
      late = true;
    } else if (fault == StationFault.REPEAT && !names.isEmpty()) {
      String any = names.get(random.nextInt(names.size()));
      folder.write(any.replace(".", "-copy" + ++copies + "."), folder.text(any));
    } else {
      return false;
    }
    return true;
  }

  @Override
  List<Integer> partsOf(Fields event) {
    return bySerial(event);
  }

  @Override
  boolean stillShows(int part) {
    return true;
  }

  @Override
  boolean showsItsPast() {
    return false;
  }

  @Override
  public String toString() {
    return style + (dated ? ", dated" : "") + ": " + unfinished;
  }

  @Override
  Declarations.Witness witness() {
    return Declarations.Witness.TOTAL_OF_EVENTS;
  }
}
