package linetally.agent.adapter.folder;

import java.io.IOException;
import java.util.List;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.source.file.Row;
import linetally.agent.source.record.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Keeps a source's open groups in step with the ledger, and records those that are closed. */
final class GroupRecorder {
  private final ResultFiles files;

  /** Absent while they may be ahead of the ledger. */
  private @Nullable OpenGroups committed;

  GroupRecorder(ResultFiles files) {
    this.files = files;
  }

  /** A change to the groups, which commits what it has done. */
  interface Change<T> {
    T apply(OpenGroups groups) throws IOException;
  }

  <T> T change(SourceContext context, Change<T> change) throws IOException {
    OpenGroups groups =
        committed != null ? committed : OpenGroups.load(files.mapping().layout(), context);
    long version = groups.version();
    boolean isCommitted = false;
    try {
      T result = change.apply(groups);
      isCommitted = true;
      return result;
    } finally {
      committed = isCommitted || groups.version() == version ? groups : null;
    }
  }

  /** Commits the records of closed groups, those of each file together. */
  static void record(List<Group> closed, OpenGroups rest, ResultFiles files, SourceContext context)
      throws IOException {
    for (int from = 0, to = 0; from < closed.size(); from = to) {
      Group.Origin first = closed.get(from).first;
      while (to < closed.size()
          && closed.get(to).first.id() == first.id()
          && closed.get(to).first.arrival() == first.arrival()) {
        to++;
      }
      SourceBatch batch = batch(closed.subList(from, to), files, context);
      rest.store(batch);
      context.commitIfRoom(batch);
    }
  }

  /** For groups of one file. */
  static SourceBatch batch(List<Group> groups, ResultFiles files, SourceContext context) {
    Group.Origin origin = groups.get(0).first;
    FileMark mark = FileMark.of(origin.file(), files, context);
    boolean isFollowed = mark.origin == origin.id();
    List<Row> rows =
        groups.stream()
            .map(group -> group.joined().shapedBy(files.mapping(), origin.name()))
            .toList();
    ResultFiles.Records records =
        files.records(
            origin.name(),
            rows,
            isFollowed ? mark.position : origin.position(),
            groups.get(groups.size() - 1).writtenAt);
    SourceBatch batch = new SourceBatch().arrived(origin.arrival());
    for (int i = 0; i < groups.size(); i++) {
      Group group = groups.get(i);
      List<SourceRecord> own = records.byRow().get(i);
      SourceRecord first = own.get(0);
      if (first.isSkipped() || first.isUnreadable()) {
        mark.unreadableWith = files.settings();
      } else if (context.meets(identity(group.key), batch)) {
        group.hold(
            "An earlier group had the same key. This is the rest of that test, or another. Set"
                + " settle longer than a test's longest step, and name a test's number or start in"
                + " the source's group.");
      }
      String completes =
          group.first.completes() == null && group.first.again()
              ? SourceRecord.unreadableId(files.identity(origin.name(), rows.get(i)))
              : group.first.completes();
      for (SourceRecord record : own) {
        batch.add(
            new SourceBatch.Entry(
                withDoubt(record, group), origin.id(), completes, group.first.before()));
      }
      if (group.first.old()) {
        batch.mayBeOld();
      }
      OpenGroups.forget(group, batch);
    }
    mark.position = records.next();
    return isFollowed ? batch.mark(origin.file(), mark.write()) : batch;
  }

  /** A reference part that the source skips comes again and again. */
  static SourceRecord withDoubt(SourceRecord record, Group group) {
    return group.doubt.isEmpty() || (record.isSkipped() && !group.cut)
        ? record
        : record.ambiguous(group.doubt);
  }

  static String identity(String key) {
    return "group\n" + key;
  }
}
