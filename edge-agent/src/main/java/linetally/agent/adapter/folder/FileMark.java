package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Ascii;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.event.EventForm;
import linetally.agent.event.Json;
import linetally.agent.source.SourceContext;
import linetally.agent.source.file.LastRow;
import linetally.agent.source.file.OpenFile;
import linetally.agent.source.file.Position;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger knows of one file. It is committed with the file's records, and its JSON is its
 * stored form.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
final class FileMark {
  private static final Pattern FORMAT_1 = Pattern.compile("(?:-|\\w+:(\\d+):(-?\\d+)) (\\d+) \\w*");

  /**
   * The file that had this name before, until it is clear whether another came in between.
   *
   * @param nextId the id that would follow its last one
   * @param newest stands for the record that it gained last
   * @param lastSeen when it was still there
   * @param watched whether that was at the poll before
   */
  record Replaced(
      @JsonProperty("origin") long origin,
      @JsonProperty("nextId") @Nullable String nextId,
      @JsonProperty("newest") @Nullable String newest,
      @JsonProperty("records") long records,
      @JsonProperty("lastSeen") long lastSeen,
      @JsonProperty("watched") boolean watched) {}

  /** A last row with no line end that was counted when its file was overwritten. */
  record CountedRow(@JsonProperty("text") String text, @JsonProperty("id") String id) {}

  /** The one case of a file that cannot be read, and the file's size then. */
  record Fault(@JsonProperty("id") String id, @JsonProperty("size") long size) {}

  /**
   * How far format 1 had read the file.
   *
   * @param size and its time, if it had read all of it
   */
  record Inherited(
      @JsonProperty("size") long size,
      @JsonProperty("modified") long modified,
      @JsonProperty("records") long records) {}

  /** Stands for this reading of the file. */
  @JsonProperty("origin")
  long origin = ThreadLocalRandom.current().nextLong();

  @JsonProperty("format")
  Format format;

  /** The name by which the source's globs took it, if it is followed under one that they do not. */
  @JsonProperty("takenAs")
  @Nullable String takenAs;

  /** The name under which its records were read before, until they are all read again. */
  @JsonProperty("renamedFrom")
  @Nullable String renamedFrom;

  // As it was listed when it was read, and when it was first seen like that.
  @JsonProperty("size")
  long size = -1;

  @JsonProperty("modified")
  long modified;

  @JsonProperty("changed")
  long changed;

  @JsonProperty("inode")
  long inode;

  @JsonProperty("seenAt")
  long seenAt;

  /** Its size without padding. */
  @JsonProperty("length")
  long length;

  @JsonProperty("position")
  Position position = Position.START;

  /** Whether it was read to its end. */
  @JsonProperty("complete")
  boolean complete;

  // The bytes that were seen, and their digest.
  @JsonProperty("end")
  long end;

  @JsonProperty("check")
  long check;

  // The same for every one of them, as far as it was taken.
  @JsonProperty("summed")
  long summed;

  @JsonProperty("sum")
  long sum;

  /** Whether the NUL bytes at its end have been reported. */
  @JsonProperty("zeros")
  @JsonInclude(JsonInclude.Include.NON_DEFAULT)
  boolean zeros;

  @JsonProperty("hasRecords")
  boolean hasRecords;

  /** Whether it has gained bytes behind a record. */
  @JsonProperty("grown")
  boolean grown;

  @JsonProperty("nextId")
  @Nullable String nextId;

  /** Whether one of its ids has not followed the one before. */
  @JsonProperty("jumps")
  @JsonInclude(JsonInclude.Include.NON_DEFAULT)
  boolean jumps;

  @JsonProperty("lastRow")
  @Nullable LastRow lastRow;

  /** The id under which a shorter start of the next row was recorded. */
  @JsonProperty("cutId")
  @Nullable String cutId;

  @JsonProperty("replaced")
  @Nullable Replaced replaced;

  /** How many records it has, and how many of them the file before it had too. */
  @JsonProperty("records")
  long records;

  @JsonProperty("kept")
  long kept;

  @JsonProperty("newest")
  @Nullable String newest;

  @JsonProperty("countedRow")
  @Nullable CountedRow countedRow;

  @JsonProperty("fault")
  @Nullable Fault fault;

  /** The settings under which some of it was skipped, or could not be read. */
  @JsonProperty("unreadableWith")
  @Nullable String unreadableWith;

  /** Whether its records have been read before, some of them as unreadable. */
  @JsonProperty("again")
  boolean again;

  /** Whether it was there at the first look with this ledger. */
  @JsonProperty("found")
  @JsonInclude(JsonInclude.Include.NON_DEFAULT)
  boolean found;

  @JsonProperty("inherited")
  @Nullable Inherited inherited;

  private FileMark(Format format) {
    this.format = format;
  }

  static FileMark fresh(Format format, @Nullable String takenAs) {
    FileMark mark = new FileMark(format);
    mark.takenAs = takenAs;
    return mark;
  }

  FileMark renamed(String from) {
    FileMark mark = new FileMark(format);
    mark.renamedFrom = from;
    return mark;
  }

  /** The file's mark, or a fresh one. */
  static FileMark of(String name, ResultFiles files, SourceContext context) {
    return context
        .mark(name)
        .map(stored -> read(name, stored))
        .orElseGet(() -> fresh(files.formatOf(name), null));
  }

  static FileMark read(String name, String stored) {
    FileMark mark = new FileMark(Format.ofFile(name));
    Matcher old = FORMAT_1.matcher(stored);
    if (!old.matches()) {
      return Json.update(mark, stored);
    }
    mark.again = true;
    mark.inherited =
        new Inherited(
            Long.parseLong(requireNonNullElse(old.group(1), "-1")),
            Long.parseLong(requireNonNullElse(old.group(2), "0")),
            Long.parseLong(old.group(3)));
    return mark;
  }

  /** As far as the ledger can keep it. A longer id makes its record unreadable anyway. */
  static String idOf(SourceRecord record) {
    return Ascii.truncate(record.id(), EventForm.MAX_NAME + 1, "");
  }

  boolean isRotated() {
    return takenAs != null;
  }

  /** The name that its records know it by. */
  String nameFor(String present) {
    return requireNonNullElse(takenAs, present);
  }

  /** Whether all of the file is one record, as far as is known. */
  boolean isOneRecord(ResultFiles files) {
    return format.isOneRecord() && !files.mapping().layout().ends().areGiven() && !grown;
  }

  String write() {
    return Json.write(this);
  }

  Folder.File listedAs(String name) {
    return new Folder.File(name, size, modified, changed, inode);
  }

  /** Whether a file starts with what was seen of this one. */
  boolean goesOnIn(OpenFile file) throws IOException {
    return end == 0 || (file.size() >= end && file.check(end) == check);
  }

  boolean hasWholeRecord() {
    return nextId != null && (lastRow == null || lastRow.recordedAs() == null || records > 1);
  }

  boolean hasRowToTake() {
    return lastRow != null && lastRow.recordedAs() == null;
  }

  /** Whether other settings than these have skipped some of it, or could not read it. */
  boolean isToBeReadAgain(String settings) {
    return unreadableWith != null && !unreadableWith.equals(settings);
  }

  boolean hasGrownSinceItsCase() {
    return fault != null && length > fault.size();
  }

  /** Notes what a read has seen: the file up to an end, whose digest that is. */
  void saw(FollowedFile followed, OpenFile file, long newEnd, long digest, boolean toItsEnd)
      throws IOException {
    if (newEnd > 2 * OpenFile.SAMPLE) {
      sum += newEnd < summed ? -file.sum(newEnd, summed) : file.sum(summed, newEnd);
      summed = newEnd;
    } else {
      sum = 0;
      summed = 0;
    }
    size = followed.listed().size();
    modified = followed.listed().modified();
    changed = followed.listed().changed();
    inode = followed.listed().inode();
    seenAt = followed.seenAt();
    length = file.size();
    end = newEnd;
    check = digest;
    complete = toItsEnd;
    if (complete && !hasRowToTake()) {
      again = false;
      renamedFrom = null;
      inherited = null;
      fault = null;
    }
  }

  /** Whether the file has something that is neither recorded nor held. */
  boolean waits() {
    return !complete || hasRowToTake() || replaced != null;
  }

  /** A mark from which the same file is read anew. */
  FileMark rewound(Format newFormat) {
    FileMark mark = fresh(newFormat, takenAs);
    mark.again = true;
    mark.grown = grown;
    mark.found = found;
    mark.replaced = replaced;
    mark.fault = fault;
    return mark;
  }
}
