package linetally.agent.adapter.folder;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.file.Chunk;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.support.Memory;

/**
 * Notices result files in subfolders that the source does not look into, such as one for failed
 * parts. An archive is told from that by its records, which the ledger has.
 */
final class OtherFolders {
  /** Has the time, by the folder's clock, up to which the files there have been looked at. */
  private static final String MARK = "/others";

  private static final long EVERY = 60_000;
  private static final int MAX_READS = 200;

  private final Folder folder;
  private final Globs globs;
  private final ResultFiles files;
  private final boolean looks;
  private long searchAt = Long.MIN_VALUE;

  private long checkedUntil;

  /** The time of the last file with a new record, and the words for it. */
  private long newest = Long.MIN_VALUE;

  private Optional<String> fault = Optional.empty();

  OtherFolders(Folder folder, Globs globs, ResultFiles files) {
    this.folder = folder;
    this.globs = globs;
    this.files = files;
    this.looks = !globs.hasAnyDepth() && !globs.topOnly();
  }

  /** The time before which those folders had nothing new. */
  long checkedUntil() {
    return looks ? checkedUntil : Long.MAX_VALUE;
  }

  Optional<String> fault() {
    return fault;
  }

  /**
   * Looks at them, if that is due. The source must have read all that it can.
   *
   * @param top the times of the files at the top
   */
  void check(SourceContext context, long askedAt, LongSummaryStatistics top) throws IOException {
    long now = context.clocks().monotonic();
    // The station has moved on to a subfolder for as long as that has the newest file.
    fault = fault.filter(any -> newest > top.getMax());
    if (!looks || (now < searchAt && !context.isAwaited())) {
      return;
    }
    long since = context.state().continuity().since();
    // An archive of before the first start is older than what is at the top.
    long from =
        Math.min(top.getMin(), since == 0 ? Long.MAX_VALUE : since * 1_000) - SECONDS.toMicros(60);
    long knownUntil = context.mark(MARK).map(Long::parseLong).orElse(Long.MIN_VALUE);
    List<Folder.File> due =
        leftOut(folder, globs, from)
            .filter(file -> file.changed() > knownUntil)
            .sorted(Comparator.comparingLong(Folder.File::changed))
            .toList();
    List<Folder.File> some = due.stream().limit(MAX_READS).toList();
    if (!some.isEmpty()) {
      SourceBatch batch =
          new SourceBatch().mark(MARK, Long.toString(some.get(some.size() - 1).changed()));
      Optional<Folder.File> unread =
          some.stream().filter(file -> hasNewRecord(file, context)).findFirst();
      if (unread.isPresent()) {
        String what = words("", unread.get(), folder);
        batch.gap(context.gap("T" + what.substring(1)).missing(1, null).causedBy("subfolders"));
        newest = some.get(some.size() - 1).modified() - SECONDS.toMicros(60);
        fault = Optional.of(what).filter(any -> newest > top.getMax());
      }
      context.commit(batch);
    }
    checkedUntil = due.size() > MAX_READS ? checkedUntil : askedAt;
    // A large folder is searched less often, so that this takes a twentieth of the time.
    searchAt = now + Math.min(EVERY, 20 * (context.clocks().monotonic() - now));
  }

  private static Stream<Folder.File> leftOut(Folder folder, Globs globs, long after)
      throws IOException {
    return folder.below(globs::takesInSomeFolder).stream()
        .filter(file -> file.modified() > after && globs.takenAbove(file.name()).isPresent());
  }

  /** Without the ledger, a file there is a copy if one that is read has its name and size. */
  static Optional<String> newerThan(List<Folder.File> read, Folder folder, Globs globs)
      throws IOException {
    long newest = read.stream().mapToLong(Folder.File::modified).max().orElse(Long.MIN_VALUE);
    return (globs.hasSubfolders() || globs.topOnly()
            ? Stream.<Folder.File>empty()
            : leftOut(folder, globs, newest))
        .filter(
            file ->
                read.stream()
                    .noneMatch(
                        one -> one.size() == file.size() && file.name().endsWith("/" + one.name())))
        .findFirst()
        .map(file -> words(read.isEmpty() ? "" : "newer ", file, folder));
  }

  private static String words(String which, Folder.File file, Folder folder) {
    return "there are %sresult files in subfolders of %s, such as %s, and the source does not look into those. Put **/ in front of its files, as in **/*.csv, or ./ to leave them out."
        .formatted(which, folder, file.name());
  }

  private boolean hasNewRecord(Folder.File file, SourceContext context) {
    Memory.Turn turn = Memory.PROCESS.beginOnShare(Chunk.heapOf(file.size()));
    try {
      String name = globs.takenAbove(file.name()).orElseThrow();
      return new FinishedFile(files, name, file.size())
          .sample(folder.open(file.name())).items().stream()
              .anyMatch(
                  // A file that cannot be read at all has no fingerprint, and is no result file.
                  record ->
                      !record.isSkipped()
                          && record.fingerprint() != null
                          && !context.hasRead(record));
    } catch (IOException e) {
      // A folder that the agent may not read is none of its own.
      return false;
    } finally {
      turn.end();
    }
  }
}
