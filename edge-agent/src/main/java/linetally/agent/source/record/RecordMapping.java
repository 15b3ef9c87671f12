package linetally.agent.source.record;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import java.text.Normalizer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Content;
import linetally.agent.event.Json;
import linetally.agent.event.Placeholders;
import linetally.agent.support.settings.Section;
import org.jspecify.annotations.Nullable;

/**
 * How a source's records become events: which are joined, kept and reshaped, which fields make the
 * id and the time, and which are numbers.
 */
public final class RecordMapping {
  public static final List<String> KEYS =
      Stream.of(
              List.of("id", "time", "sequence", "group", "format", "columns", "separator", "quote"),
              Times.KEYS,
              Numbers.KEYS,
              RecordSteps.KEYS)
          .flatMap(List::stream)
          .toList();

  private static final Pattern NO_LETTER = Pattern.compile("[^\\p{L}\\p{N}]+");
  private static final Pattern LAST_NUMBER = Pattern.compile("(?s)(.*?)(\\d{1,18})");

  private final Layout layout;
  private final RecordSteps steps;
  private final Placeholders id;
  private final @Nullable Placeholders time;
  private final @Nullable Placeholders sequence;
  private final List<String> timeFields;
  private final List<String> idColumns;
  private final Numbers numbers;
  private final Times times;
  private final List<String> words;
  private final boolean usesFile;

  public RecordMapping(Section section, ZoneId plantZone) {
    layout = Layout.read(section);
    steps = RecordSteps.read(section);
    id = RecordFields.idTemplate(section.get("id"));
    time = section.find("time").map(RecordFields::template).orElse(null);
    sequence = section.find("sequence").map(RecordFields::template).orElse(null);
    timeFields = fields(time);
    idColumns = id.names().stream().map(RecordMapping::columnName).toList();
    numbers = new Numbers(section);
    times = new Times(section, plantZone);
    usesFile = steps.uses("file");
    words =
        Stream.of(layout.group(), columns(), steps.words())
            .flatMap(List::stream)
            .map(RecordMapping::columnName)
            .filter(word -> !word.matches("\\d*"))
            .distinct()
            .toList();
    String pattern = times.pattern();
    if (!pattern.isEmpty()
        && !Times.hasClock(pattern)
        && timeFields.size() > 1
        && timeFields.size() != pattern.split("[^a-zA-Z]+", -1).length) {
      throw section
          .get("date-pattern")
          .wrong(
              "has no time of day. It must fit all of " + time + ", such as dd/MM/yyyy HH:mm:ss");
    }
  }

  private static List<String> fields(@Nullable Placeholders template) {
    return template == null ? List.of() : template.names();
  }

  /** A column's name in {@code data}: {@code Torque (Nm)} is {@code torque_nm}. */
  public static String columnName(String heading) {
    String plain = Normalizer.normalize(heading, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
    return CharMatcher.is('_').trimFrom(NO_LETTER.matcher(plain).replaceAll("_"));
  }

  public Layout layout() {
    return layout;
  }

  public RecordSteps steps() {
    return steps;
  }

  /** Whether a row is joined or reshaped, so that the id's fields need not be its columns. */
  public boolean reshapes() {
    return steps.transform() != null || !layout.group().isEmpty();
  }

  /** Whether a file's name is part of what its records say. */
  public boolean usesFile() {
    return usesFile;
  }

  /** The id's fields, as columns. */
  public List<String> idColumns() {
    return idColumns;
  }

  /** Whether a column is part of the id or of the running number. */
  public boolean identifies(String column) {
    return idColumns.contains(column)
        || fields(sequence).stream().map(RecordMapping::columnName).anyMatch(column::equals);
  }

  /** Every word of the settings that may be a column, with the group's and the id's first. */
  public List<String> words() {
    return words;
  }

  /** Every column that the settings name. */
  public List<String> columns() {
    return Stream.of(id.names(), timeFields, numbers.fields, fields(sequence))
        .flatMap(List::stream)
        .map(RecordMapping::columnName)
        .toList();
  }

  /** The settings that decide whether a record can be read. */
  public String settings() {
    return String.join(
            "\n",
            id.text(),
            String.valueOf(time),
            numbers.fields.toString(),
            numbers.decimalMark,
            times.pattern(),
            String.valueOf(sequence))
        + steps.settings()
        + layout.settings();
  }

  /** The settings that decide which id a record gets. */
  public String idSettings() {
    String zone = times.zone().normalized().getId();
    String own =
        id.names().stream().anyMatch(timeFields::contains)
            ? String.join("\n", id.text(), String.valueOf(time), zone, times.pattern())
            : id.text();
    return reshapes() ? own + "\n" + steps.transform() + layout.group() : own;
  }

  /** Empty if the settings leave it open. */
  public String decimalMark() {
    return numbers.decimalMark;
  }

  public boolean hasTime() {
    return time != null;
  }

  public boolean hasSequence() {
    return sequence != null;
  }

  /** The time in one row of a group, if that has the time's fields. */
  public Optional<Instant> timeOf(ObjectNode row) {
    try {
      return time == null
          ? Optional.empty()
          : Optional.of(times.read(time.fill(new RecordFields(row, null, Map.of())::text)).first());
    } catch (BadEvent e) {
      return Optional.empty();
    }
  }

  /** Adds what a record's numbers show of the decimal mark. */
  public DecimalMarks learn(DecimalMarks known, TransformResult record) {
    DecimalMarks marks = known;
    for (ObjectNode result : record.skipped() ? List.<ObjectNode>of() : record.results()) {
      marks = numbers.learn(marks, result);
    }
    return marks;
  }

  /**
   * Makes the source records of one record: at least one.
   *
   * @param given the record as its station wrote it
   * @param unreadable makes the case of a record that gives no event, from the cause
   */
  public List<SourceRecord> read(
      ObjectNode given,
      TransformResult shaped,
      ReadHints hints,
      Function<String, SourceRecord> unreadable) {
    // However many events a record gives, it is known again as a whole, under any transform.
    Fingerprint whole =
        new Fingerprint(
            HexFormat.of().formatHex(Content.hash(given))
                + String.join("", hints.extra().values())
                + (usesFile ? "\n" + hints.file() : ""),
            null,
            hints.file().isEmpty()
                ? null
                : NormalizedValues.of(
                    usesFile
                        ? Json.object().<ObjectNode>setAll(given).put("$file", hints.file())
                        : given),
            0);
    List<SourceRecord> records = new ArrayList<>();
    int count = shaped.results().size();
    String fault = shaped.fault();
    for (ObjectNode result : shaped.results()) {
      Fingerprint print = count == 1 ? whole : whole.at(records.size() + 1);
      try {
        records.add(readOne(given, result, hints, print));
      } catch (BadEvent e) {
        fault = fault.isEmpty() ? e.getMessage() : fault;
        String detail =
            unreadable
                .apply(
                    "Object %d of the transform's %d: %s"
                        .formatted(print.place(), count, e.getMessage()))
                .detail();
        records.add(
            SourceRecord.unreadable(
                    whole.values() + "\n" + print.place(), result.toString(), detail)
                .with(print));
      }
    }
    if (records.stream().allMatch(SourceRecord::isUnreadable)) {
      // This case lacks the record's fingerprint, so that other settings can still read the record.
      SourceRecord held = unreadable.apply(fault);
      // A message is never read again, so its number must not be missed as well.
      records = List.of(hints.file().isEmpty() ? held.numbered(numberOf(given, hints)) : held);
    }
    return (shaped.skipped() ? List.of(skipped(records.get(0), given, hints, whole)) : records)
        .stream().map(record -> record.after(shaped.asked())).toList();
  }

  private SourceRecord.@Nullable RunningNumber numberOf(ObjectNode given, ReadHints hints) {
    try {
      return runningNumber(new RecordFields(given, null, hints.extra()), hints);
    } catch (BadEvent e) {
      return null;
    }
  }

  /** A skipped record keeps its id, time and running number, as far as it has any. */
  private SourceRecord skipped(
      SourceRecord first, ObjectNode given, ReadHints hints, Fingerprint whole) {
    SourceRecord.RunningNumber number =
        first.number() != null ? first.number() : numberOf(given, hints);
    // A device's equal messages cannot be told from one that came twice, and are each counted.
    boolean isKept = number != null || !hints.file().isEmpty();
    return first
        .skipped(number)
        .with(
            isKept
                ? new Fingerprint("skipped\n" + hints.file() + "\n" + whole.values(), null, null, 0)
                : null);
  }

  /** The time's fields leave the data, so their spelling has no effect. */
  private SourceRecord readOne(
      ObjectNode given, ObjectNode result, ReadHints hints, Fingerprint print) throws BadEvent {
    ObjectNode record =
        numbers.convert(
            result,
            hints.marks(),
            !hints.file().isEmpty() && layout.formatOf(hints.file()) == Format.CSV);
    ObjectNode firstRow =
        !layout.group().isEmpty() && given.path("rows").path(0) instanceof ObjectNode row
            ? row
            : null;
    for (String field : firstRow == null ? List.<String>of() : layout.group()) {
      // Without it, all rows would pass for one part.
      if (RecordFields.slot(requireNonNull(firstRow), field).value().isMissingNode()) {
        throw BadEvent.malformed("It has no field " + field + ", which the source's group names.");
      }
    }
    RecordFields fields = new RecordFields(record, firstRow, hints.extra());
    String written = time == null ? "" : time.fill(fields::text);
    Times.Time read = time == null ? null : times.read(written);
    NormalizedValues.Builder spelling = new NormalizedValues.Builder();
    String made =
        id.fill(
            field -> {
              if (read != null && timeFields.contains(field)) {
                spelling.time(read.local(), written);
                // Always the first of an hour that comes twice, so that no other row decides the
                // id.
                return read.first().toString();
              }
              String part = fields.idPart(field);
              spelling.field(
                  part,
                  read == null ? "" : read.local().truncatedTo(ChronoUnit.MINUTES).toString());
              return part;
            });
    SourceRecord.RunningNumber number =
        runningNumber(
            new RecordFields(record, requireNonNullElse(firstRow, given), hints.extra()), hints);
    Instant instant = read == null ? null : read.instant(hints.previousTime(), hints.writtenAt());
    timeFields.stream()
        .map(field -> RecordFields.slot(record, field))
        .forEach(slot -> slot.parent().remove(slot.key()));
    Fingerprint own =
        new Fingerprint(
            print.values()
                + (read == null || read.first().equals(instant) || print.place() > 0
                    ? ""
                    : Fingerprint.SECOND_HOUR),
            !hints.file().isEmpty() && spelling.isChangeable() ? spelling.build() : null,
            print.record(),
            print.place());
    return new SourceRecord(
        made, instant, record, null, "", own, number, SourceRecord.Role.RECORD, null);
  }

  /** What stands before the number names its series. With nothing there, each topic has its own. */
  private SourceRecord.@Nullable RunningNumber runningNumber(RecordFields fields, ReadHints hints)
      throws BadEvent {
    if (sequence == null) {
      return null;
    }
    String text = sequence.fill(field -> RecordFields.plain(fields.text(field)));
    SourceRecord.RunningNumber number =
        lastNumber(text)
            .orElseThrow(
                () ->
                    BadEvent.malformed(
                        "Its sequence is %s, which does not end in a whole number. Check the source's sequence."
                            .formatted(Json.quoted(TextNode.valueOf(text)))));
    return number.series().isEmpty()
        ? new SourceRecord.RunningNumber(String.join("", hints.extra().values()), number.value())
        : number;
  }

  /** Splits a text that ends in a number. */
  public static Optional<SourceRecord.RunningNumber> lastNumber(String text) {
    Matcher parts = LAST_NUMBER.matcher(text);
    return parts.matches()
        ? Optional.of(
            new SourceRecord.RunningNumber(parts.group(1), Long.parseLong(parts.group(2))))
        : Optional.empty();
  }
}
