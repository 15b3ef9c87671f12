package linetally.agent.adapter.folder;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import linetally.agent.adapter.folder.FolderCursor.Habit;
import linetally.agent.ledger.Gap;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.source.record.Fingerprint;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.source.record.SourceRecord;

/**
 * Decides whether a file that was overwritten can have held records that no poll saw. It cannot if
 * its first id follows the last, or if it has kept its records as a circular log does. A few kept
 * records do not show that: they may be a reference part, or the last part of an idle nest.
 */
record Overwrite(
    SourceContext context, String name, FileMark mark, ResultFiles files, OpenGroups groups) {
  private static final int ENOUGH_KEPT = 20;

  /**
   * Looks at the file's next records, before they are committed.
   *
   * @param atEnd whether the file has no more
   * @param settled whether its writer has rested
   */
  void judge(List<SourceRecord> read, boolean atEnd, boolean settled, SourceBatch batch) {
    Set<String> keys = new HashSet<>();
    List<SourceRecord> items =
        read.stream()
            .filter(record -> record.hasOwnId() || !record.isSkipped())
            .filter(
                record ->
                    !files.isGrouped()
                        || (keys.add(record.id()) && !groups.goesOn(record.id(), mark.origin)))
            .toList();
    FileMark.Replaced before = mark.replaced;
    Predicate<SourceRecord> isKept =
        before == null || items.isEmpty()
            ? record -> false
            : files.isGrouped()
                ? key -> groups.has(key.id()) || context.hasMet(GroupRecorder.identity(key.id()))
                : context.stoodIn(items, before.origin());
    boolean keptNewest = false;
    for (SourceRecord record : items) {
      if (!record.isUnreadable()) {
        boolean kept = isKept.test(record) || (before != null && isKeptInAList(record));
        mark.records++;
        mark.kept += kept ? 1 : 0;
        mark.newest = kept ? mark.newest : digest(record.id(), 0);
        keptNewest |= kept && before != null && digest(record.id(), 0).equals(before.newest());
      }
    }
    if (before != null) {
      mark.newest = mark.newest == null && keptNewest ? before.newest() : mark.newest;
      boolean follows =
          !items.isEmpty()
              && mark.nextId == null
              && digest(items.get(0).id(), 0).equals(before.nextId());
      // The next id of a log that was emptied may still show that nothing is lost.
      boolean awaitsId =
          before.nextId() != null
              && FolderCursor.of(context).has(Habit.APPENDS)
              && Math.abs(context.clocks().wall() - before.lastSeen()) < LostFiles.FINISHED;
      if (follows
          || mark.kept >= Math.min(ENOUGH_KEPT, Math.max(1, before.records()))
          || (keptNewest && before.watched())) {
        mark.replaced = null;
      } else if (atEnd && !(items.isEmpty() && (mark.hasRowToTake() || !settled || awaitsId))) {
        Gap gap =
            Gap.of(
                    before.lastSeen(),
                    context.clocks().wall(),
                    "%s was overwritten, and nothing shows that the agent saw every record in it. Have the station add to its file or write new ones, or set the source's sequence."
                        .formatted(name))
                .causedBy("overwritten");
        if (!context.hasNumbersBefore(before.watched() ? List.of() : read)) {
          batch.gap(gap);
        } else if (read.stream().anyMatch(record -> record.number() != null || files.isGrouped())) {
          batch.gapUnlessNumbered(gap);
        } else {
          batch.gapUnlessNumbersGoOn(gap);
        }
        mark.replaced = null;
      }
    }
    for (SourceRecord record : items) {
      mark.jumps |= mark.nextId != null && !mark.nextId.equals(digest(record.id(), 0));
      mark.nextId = digest(record.id(), 1);
    }
  }

  /** A list that has grown is another record, and only its events show what it has kept. */
  private boolean isKeptInAList(SourceRecord record) {
    return record.fingerprint() != null
        && record.fingerprint().place() > 0
        && context.known(record) == SourceContext.Known.THE_SAME;
  }

  /** Of the id that comes some steps after this one. An id that ends in no number has none. */
  private static String digest(String id, int steps) {
    String text =
        RecordMapping.lastNumber(id)
            .map(last -> last.series() + "\n" + (last.value() + steps))
            .orElse(id + steps);
    return Fingerprint.shortDigest(text);
  }
}
