package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.DAYS;
import static org.apache.commons.io.FilenameUtils.getName;

import com.google.common.base.Suppliers;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import linetally.agent.adapter.folder.FolderCursor.Habit;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Event;
import linetally.agent.event.EventForm;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.file.Chunk;
import linetally.agent.source.file.OpenFile;
import linetally.agent.source.file.Position;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.source.file.Row;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.support.Memory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Deals with the files that were renamed, removed or overwritten since the last poll. Each is
 * followed to where it still exists. Where it does not, what it may have gained unseen is a gap.
 */
final class LostFiles {
  /**
   * A file that has rested this long is taken to be finished, unless it is the one that a station
   * adds to.
   */
  static final long FINISHED = Duration.ofHours(1).toMillis();

  /** An overwritten file must keep still this long before it is read. */
  private static final long QUIET = 100;

  private record Lost(String name, FollowedFile file, FileMark mark, boolean rewritten) {}

  private final Folder folder;
  private final OpenGroups groups;
  private final ResultFiles files;
  private final SourceContext context;
  private final FolderTree tree;
  private final Map<String, Folder.File> listed;
  private final Globs globs;
  private final long lastLook;
  private final long wall;
  private final long now;
  private final Rotation rotation;

  /** The listed files that are new, by their inodes. */
  private final Supplier<ListMultimap<Long, Folder.File>> unwatched;

  private final List<Lost> lost = new ArrayList<>();
  private final SourceBatch batch = new SourceBatch();
  private FolderCursor cursor;

  /**
   * Prepares it for one poll.
   *
   * @param lastLook the time of the poll before
   */
  LostFiles(
      Folder folder,
      OpenGroups groups,
      ResultFiles files,
      SourceContext context,
      FolderTree tree,
      Map<String, Folder.File> listed,
      Globs globs,
      long lastLook) {
    this.folder = folder;
    this.groups = groups;
    this.files = files;
    this.context = context;
    this.tree = tree;
    this.listed = listed;
    this.globs = globs;
    this.lastLook = lastLook;
    this.wall = context.clocks().wall();
    this.now = context.clocks().monotonic();
    // Where a name is part of the record, an equal file under another name is another record.
    Predicate<String> free =
        name -> !tree.names().contains(name) && !(files.mapping().usesFile() && globs.takes(name));
    this.rotation = new Rotation(folder, files, free, globs, tree.watched());
    this.cursor = FolderCursor.of(context);
    this.unwatched =
        Suppliers.memoize(
            () ->
                Multimaps.index(
                    Maps.filterKeys(listed, name -> !tree.names().contains(name)).values(),
                    Folder.File::inode));
  }

  /**
   * Looks at the files that are gone or have changed, and commits what follows. If that fails, the
   * tree must be read from the ledger anew.
   *
   * @return whether any file was lost
   */
  boolean settle(List<FollowedFile> suspects) throws IOException {
    for (FollowedFile suspect : suspects) {
      examine(suspect);
    }
    if (lost.isEmpty()) {
      return false;
    }
    lost.forEach(one -> tree.remove(one.name()));
    lost.forEach(one -> batch.mark(one.name(), ""));
    lost.sort(Comparator.comparingLong((Lost one) -> one.mark().modified).reversed());
    long newest =
        tree.files().stream()
            .mapToLong(other -> other.listed().modified())
            .max()
            .orElse(Long.MIN_VALUE);
    List<Lost> missing = new ArrayList<>();
    List<Lost> copied = new ArrayList<>();
    List<Map.Entry<Folder.File, Lost>> found = new ArrayList<>();
    for (Lost one : lost) {
      Optional<Folder.File> moved = find(one, newest);
      if (moved.isPresent()) {
        if (moved.get().inode() != one.mark().inode) {
          copied.add(one);
        } else if (globs.isOutside(moved.get().name()) && !listed.containsKey(one.name())) {
          cursor = cursor.withLife(0, wall);
        }
        follow(one, moved.get());
        found.add(Map.entry(moved.get(), one));
      } else {
        missing.add(one);
      }
    }
    // A copy does not show what else the original held before it went.
    for (Lost one : copied) {
      if (hasSuccessor(one)) {
        watchSuccessor(one, false);
      } else if (mayHaveGainedRecords(one, newest)) {
        removed(one, false);
      }
    }
    for (Map.Entry<Folder.File, Lost> one : found) {
      for (Folder.File later : rotation.after(one.getValue().name(), one.getKey())) {
        watch(later, FileMark.fresh(one.getValue().mark().format, takenAs(one.getValue(), later)));
      }
      rotation
          .another(one.getValue().name(), one.getKey(), isWatched(since(one.getValue())))
          .ifPresent(
              other ->
                  batch.gapUnlessNumbersGoOn(
                      Gap.of(
                              since(one.getValue()),
                              wall,
                              "%s may have been rotated a second time, to %s. The agent has not read that file. If it has results, use the command record."
                                  .formatted(one.getValue().name(), other.name()))
                          .causedBy("removed")));
    }
    missing.forEach(one -> end(one, newest));
    groups.store(batch);
    context.commit(batch.cursor(cursor));
    if (missing.stream().anyMatch(one -> listed.containsKey(one.name()))) {
      context.clocks().pause(QUIET);
    }
    return true;
  }

  /** Notes the file as lost, unless it has only grown. */
  private void examine(FollowedFile suspect) {
    String name = suspect.name();
    Folder.File file = listed.get(name);
    FileMark mark = FileMark.of(name, files, context);
    if (file == null) {
      lost.add(new Lost(name, suspect, mark, false));
      return;
    }
    try (OpenFile open = files.open(folder.open(name), file.size())) {
      // Only its ends are compared, so a large file that has changed without growing is read
      // again.
      boolean goesOn = mark.goesOnIn(open);
      // And a file with no whole record yet starts like any other.
      boolean mayBeAnother =
          mark.inode != file.inode()
              || (cursor.hadLately(Habit.OVERWRITES, wall) && !isWatched(lastLook));
      goesOn &=
          mark.hasWholeRecord()
              || mark.size < 0
              || !mayBeAnother
              || mark.modified == file.modified();
      if (!goesOn
          || suspect.hasChangedMiddle()
          || (mark.end > 2 * OpenFile.SAMPLE
              && open.size() <= mark.length
              && !file.equals(mark.listedAs(name)))) {
        lost.add(new Lost(name, suspect, mark, goesOn));
        return;
      }
    } catch (IOException e) {
      // Its read will fail too, and say so.
      LoggerFactory.getLogger(LostFiles.class).debug("{} cannot be opened", name, e);
    }
    suspect.changedTo(file, wall, now, lastLook);
  }

  /** What the file has become or, failing that, a copy of it. */
  private Optional<Folder.File> find(Lost one, long newest) throws IOException {
    FileMark mark = one.mark();
    if (one.rewritten() || mark.size < 0 || globs.isOutside(one.name())) {
      return Optional.empty();
    }
    // In its new folder it would be read again, and its records would be others.
    Optional<Folder.File> moved =
        underAnotherPath(mark).filter(file -> getName(file.name()).equals(getName(one.name())));
    if (moved.isPresent()) {
      return moved;
    }
    Optional<Folder.File> beside = rotation.beside(one.name(), mark);
    Predicate<Folder.File> itself = file -> file.inode() == mark.inode;
    boolean overwritten =
        listed.containsKey(one.name()) && itself.test(requireNonNull(listed.get(one.name())));
    boolean matters =
        listed.containsKey(one.name())
            ? mark.grown || !overwritten
            : mayHaveGainedRecords(one, newest);
    if (beside.filter(itself).isPresent()) {
      return beside;
    }
    if (!matters) {
      // Nothing suggests that it has grown, but the file in an archive can show that it has.
      return mark.isOneRecord(files)
              || (isWatched(lastLook) && lastLook - one.file().seenAt() >= FINISHED)
          ? beside
          : rotation
              .below(one.name(), mark)
              .filter(itself.and(file -> file.size() > mark.size))
              .or(() -> beside);
    }
    return rotation
        .below(one.name(), mark)
        .filter(itself.or(file -> beside.isEmpty()))
        .or(() -> beside);
  }

  /** For a file whose path is part of its records. */
  private Optional<Folder.File> underAnotherPath(FileMark mark) {
    return files.mapping().usesFile() && mark.hasRecords && mark.inode != 0
        ? unwatched.get().get(mark.inode).stream()
            .filter(file -> file.modified() == mark.modified && file.size() == mark.size)
            .findFirst()
        : Optional.empty();
  }

  private @Nullable String takenAs(Lost one, Folder.File file) {
    return globs.takes(file.name()) && !files.mapping().usesFile()
        ? null
        : one.mark().nameFor(one.name());
  }

  private void follow(Lost one, Folder.File file) {
    FileMark mark = FileMark.read(one.name(), one.mark().write());
    mark.takenAs = takenAs(one, file);
    mark.complete &= file.size() == mark.size;
    // The rename is no change to its middle.
    mark.changed = file.changed();
    mark.inode = file.inode();
    tree.add(
        new FollowedFile(
            file, file.size() == mark.size ? one.file().seenAt() : wall, now, since(one)));
    batch.mark(file.name(), mark.write());
  }

  private void watch(Folder.File file, FileMark mark) {
    tree.add(new FollowedFile(file, wall, now, lastLook));
    batch.mark(file.name(), mark.write());
  }

  /** For a file that no longer exists as it was. */
  private void end(Lost one, long newest) {
    FileMark mark = one.mark();
    String name = one.name();
    // A where that is corrected later cannot read it again.
    boolean unread =
        (!mark.complete && mark.inherited == null)
            || (mark.unreadableWith != null && context.doubtsItsWhere());
    unread |= !takeLastRow(one) || mark.hasGrownSinceItsCase();
    if (mark.records > (mark.unreadableWith == null ? 0 : 1)) {
      underAnotherPath(mark).ifPresent(file -> watch(file, mark.renamed(name)));
    }
    if (hasSuccessor(one)) {
      watchSuccessor(one, unread);
    } else if (unread
        || mark.replaced != null
        || (!globs.isOutside(name) && mayHaveGainedRecords(one, newest))) {
      removed(one, unread);
    } else if (!globs.isOutside(name) && !mark.isRotated() && mark.size >= 0) {
      cursor =
          cursor.withLife(
              Math.max(0, lastLook - (mark.found ? mark.modified / 1_000 : one.file().seenAt())),
              wall);
    }
  }

  private void removed(Lost one, boolean unread) {
    cursor = cursor.withLife(0, wall);
    String when =
        unread
            ? "before it was read to its end"
            : "so soon that it, or other files, may have held records that the agent never saw";
    String what = "%s was removed, or moved away, %s. ".formatted(one.name(), when);
    String advice = "Let files rest in the folder for days before they are removed.";
    batch.gapUnlessNumbersGoOn(Gap.of(since(one), wall, what + advice).causedBy("removed"));
  }

  private boolean hasSuccessor(Lost one) {
    return listed.containsKey(one.name())
        && globs.takes(one.name())
        && !tree.names().contains(one.name());
  }

  /** An unread part may be in the new file too. Only a record that both have can show that. */
  private void watchSuccessor(Lost one, boolean unread) {
    FileMark mark = one.mark();
    FileMark.Replaced earlier = mark.hasRecords ? null : mark.replaced;
    long lastSeen = since(one);
    FileMark next = FileMark.fresh(files.formatOf(one.name()), null);
    next.replaced =
        earlier != null
            ? earlier
            : new FileMark.Replaced(
                mark.origin,
                unread || (mark.jumps && !isWatched(lastSeen)) ? null : mark.nextId,
                unread ? null : mark.newest,
                unread ? Long.MAX_VALUE : mark.records,
                lastSeen,
                isWatched(lastSeen));
    next.countedRow = mark.countedRow;
    cursor = one.rewritten() ? cursor : cursor.with(Habit.OVERWRITES, wall);
    tree.add(one.file().successor(requireNonNull(listed.get(one.name())), wall, now, lastSeen));
    batch.mark(one.name(), next.write());
  }

  private boolean isWatched(long since) {
    return Math.abs(wall - since) <= SourceContext.PROMPT;
  }

  private long since(Lost one) {
    FileMark.Replaced replaced = one.mark().replaced;
    return replaced != null ? replaced.lastSeen() : one.file().lastSeen(lastLook);
  }

  private boolean mayHaveGainedRecords(Lost one, long newest) {
    FileMark mark = one.mark();
    if (mark.inherited != null && mark.size < 0) {
      return false;
    }
    // No share's clock is off by a day.
    long age = mark.found && !mark.grown ? lastLook - mark.modified / 1_000 - DAYS.toMillis(1) : 0;
    long rested = Math.max(lastLook - one.file().seenAt(), age);
    boolean last = mark.modified >= newest && !mark.isRotated();
    // What has removed this file may have removed others that it found as young.
    return rested < Math.abs(wall - lastLook)
        || ((last || (cursor.has(Habit.APPENDS) && !mark.isRotated())) && rested < FINISHED)
        || (last && (cursor.has(Habit.APPENDS) || !isWatched(lastLook)));
  }

  /** Records a last row that had no line end. Returns false if it was too long to keep. */
  private boolean takeLastRow(Lost one) {
    FileMark mark = one.mark();
    Row row = mark.lastRow == null ? null : mark.lastRow.row();
    if (row == null || row.text().isEmpty()) {
      return row != null || !mark.hasRowToTake();
    }
    LastRowRules rules = new LastRowRules(files, one.name(), mark, cursor, wall);
    List<SourceRecord> records = rules.recordsOf(row, mark.modified);
    SourceRecord record = records.get(0);
    boolean whole =
        one.file().hasRested()
            && rules.isWhole(requireNonNull(mark.lastRow), record)
            && !isRewritten(one, record);
    records = whole ? records : rules.held(requireNonNull(mark.lastRow), records);
    new Overwrite(context, one.name(), mark, files, groups).judge(records, true, true, batch);
    // The number at the end of a cut id says nothing about the next.
    mark.nextId = whole ? mark.nextId : null;
    mark.countedRow =
        whole && row.text().length() < 1_000
            ? new FileMark.CountedRow(row.text().strip(), FileMark.idOf(record))
            : null;
    if (files.isGrouped()) {
      Group.Origin origin =
          new Group.Origin(
              one.name(),
              mark.nameFor(one.name()),
              mark.origin,
              mark.position,
              false,
              false,
              false,
              Event.Arrival.GIVEN,
              SourceBatch.Before.NO,
              mark.cutId);
      groups
          .add(row, whole ? "" : records.get(0).detail(), origin, now)
          .made(one.file().unreadSince(), mark.modified / 1_000);
      return true;
    }
    boolean isNew = mark.replaced == null && mark.cutId == null;
    SourceBatch.Before before = isNew ? SourceBatch.Before.NO : SourceBatch.Before.IN_A_LIST;
    for (SourceRecord taken : records) {
      batch.add(new SourceBatch.Entry(taken, mark.origin, mark.cutId, before));
    }
    return true;
  }

  /**
   * Whether a file's successor has the same part, so that what was there before was not its result
   * yet.
   */
  private boolean isRewritten(Lost one, SourceRecord earlier) {
    FileMark mark = one.mark();
    if (!hasSuccessor(one) || !mark.format.isOneRecord()) {
      return false;
    }
    long size = requireNonNull(listed.get(one.name())).size();
    Memory.Turn turn =
        Memory.PROCESS.beginOnShare(Json.treeSize(Math.min(EventForm.MAX_BYTES, size)));
    try (OpenFile file = files.open(folder.open(one.name()), size)) {
      Chunk chunk = files.read(file, one.name(), mark.format, Position.START, true);
      return files.records(one.name(), chunk.allRows(true), chunk.next(), 0).items().stream()
          .anyMatch(later -> later.id().equals(earlier.id()));
    } catch (IOException | BadEvent e) {
      // If it turns out to be the same part, that is a conflict.
      LoggerFactory.getLogger(LostFiles.class).debug("{} cannot be read yet", one.name(), e);
      return false;
    } finally {
      turn.end();
    }
  }
}
