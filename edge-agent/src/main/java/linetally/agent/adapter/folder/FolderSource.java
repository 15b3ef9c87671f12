package linetally.agent.adapter.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.FileImport;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.SourceSettings;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.RecordEnds;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.support.Memory;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;

/**
 * Follows the files of a folder, which it never writes to. It knows that it missed nothing while
 * each file is followed to its end before it is replaced, renamed or removed, and the folder is the
 * same folder.
 */
public final class FolderSource implements Source {
  public static final List<String> KEYS =
      Stream.concat(
              RecordMapping.KEYS.stream(),
              Stream.concat(
                  RecordEnds.KEYS.stream(),
                  Stream.of("path", "files", "encoding", "poll", "settle")))
          .toList();

  /** A poll reads on only for this long, so that a stop need not wait. */
  private static final long SLICE = 1_000;

  private final Folder folder;
  private final Settings settings;
  private final ResultFiles files;
  private final FolderSamples samples;
  private final FolderWatch watch;
  private final GroupRecorder recorder;
  private final OtherFolders others;

  /** Its settings. Times are in milliseconds. */
  public record Settings(
      Path path, Globs globs, long poll, long settle, RecordMapping mapping, Charset encoding)
      implements SourceSettings {
    public static Settings read(Section section, ZoneId plantZone) {
      RecordMapping mapping = new RecordMapping(section, plantZone);
      return new Settings(
          section.get("path").path(),
          Globs.read(section, mapping.layout().format()),
          section.millis("poll", 2_000L),
          section.millis("settle", 30_000L),
          mapping,
          section.find("encoding").map(Setting::charset).orElse(UTF_8));
    }

    @Override
    public FolderSource open(SharedConnections shared) {
      return new FolderSource(this, new DiskFolder(path));
    }
  }

  public FolderSource(Settings settings, Folder folder) {
    this.folder = folder;
    this.settings = settings;
    files = new ResultFiles(settings.mapping(), settings.encoding());
    samples = new FolderSamples(folder, settings, settings.globs(), files);
    watch = new FolderWatch(folder, settings, files);
    recorder = new GroupRecorder(files);
    others = new OtherFolders(folder, settings.globs(), files);
  }

  @Override
  public Optional<FileImport> wholeFiles() {
    return Optional.of(
        (copy, given, context, progress) ->
            files.recordWhole(copy, samples.nameOf(Path.of(given)), context, progress));
  }

  @Override
  public RecordMapping mapping() {
    return files.mapping();
  }

  @Override
  public List<String> check() {
    return samples.check();
  }

  @Override
  public List<String> warnings() {
    return samples.warnings();
  }

  @Override
  public List<SourceBatch> sample(Sampling sampling) throws IOException {
    return samples.sample(sampling);
  }

  @Override
  public Optional<String> passesOver(Path file) {
    return samples.passesOver(file);
  }

  @Override
  public boolean neverHas(String field) {
    return settings.mapping().steps().neverGives(field);
  }

  @Override
  public long poll(SourceContext context) throws IOException {
    long askedAt = context.clocks().wall();
    long lookBefore = watch.look(context, recorder, askedAt);
    boolean more = read(context, lookBefore);
    List<Group> open = recorder.change(context, groups -> closeGroups(groups, context, more));
    // A time that is still to come is from before the clock was set back.
    watch
        .files()
        .forEach(file -> file.unreadSince = file.unreadSince > askedAt ? 0 : file.unreadSince);
    Optional<WatchedFile> behind =
        watch.files().stream()
            .filter(WatchedFile::isBehind)
            .min(Comparator.comparingLong(file -> file.unreadSince));
    if (!more && !watch.files().isEmpty()) {
      others.check(
          context,
          askedAt,
          watch.files().stream().mapToLong(file -> file.file.modified()).summaryStatistics());
    }
    if (!FolderCursor.of(context).has(FolderCursor.Habit.HAS_FILES)) {
      context.caughtUp(0, "its first file, which will show that the folder is the right one");
    } else if (!watch.hasListedAll()) {
      context.caughtUp(context.readUntil(), "the files of its other subfolders");
    } else {
      // For each time up to which something is read, what the source waits for there.
      NavigableMap<Long, String> waits = new TreeMap<>();
      waits.put(
          Math.min(others.checkedUntil(), watch.comparedUntil()),
          "its turn to look at the subfolders again");
      watch.files().stream()
          .filter(file -> file.uncomparedSince != 0)
          .forEach(
              file -> waits.put(file.uncomparedSince, "its turn to compare " + file.file.name()));
      open.forEach(group -> waits.put(group.since, "more rows of a part in " + group.lastFile));
      behind.ifPresent(
          file ->
              waits.put(
                  file.unreadSince,
                  (file.state == WatchedFile.State.WAITING
                          ? "the writer to finish "
                          : "the rest of ")
                      + file.file.name()));
      boolean hasAll = behind.isEmpty() && open.isEmpty() && waits.firstKey() >= askedAt;
      long until = hasAll ? askedAt : waits.firstKey();
      context.caughtUp(until, hasAll ? "" : waits.firstEntry().getValue());
      if (behind.isEmpty() && !hasAll) {
        context.looked(askedAt);
      }
    }
    watch.letFoldersRest(context);
    Optional<String> failure =
        watch.files().stream()
            .map(file -> file.failure)
            .filter(Objects::nonNull)
            .findFirst()
            .or(watch::failure)
            .or(others::fault);
    if (failure.isPresent() && !more) {
      throw new IOException(failure.get());
    }
    return more ? 0 : watch.hasReplaced() ? Math.min(settings.poll(), 100) : settings.poll();
  }

  @Override
  public void close() {
    watch.close();
  }

  /** Records the groups that have gained no row for {@code settle}, and returns the others. */
  private List<Group> closeGroups(OpenGroups groups, SourceContext context, boolean isBehind)
      throws IOException {
    if (!isBehind && !groups.all().isEmpty()) {
      // Behind a line with no end, the writer may have more rows in its buffer.
      Map<String, Long> knownUntil =
          watch.files().stream()
              .filter(file -> file.isBehind() && file.faultySince == null)
              .collect(
                  Collectors.toMap(
                      file -> file.file.name(),
                      file ->
                          file.state == WatchedFile.State.WAITING
                              ? file.steadySince
                              : Long.MIN_VALUE));
      long now = context.clocks().monotonic();
      Memory.Turn turn =
          Memory.PROCESS.beginOnShare(
              Math.min(Group.MAX_HEAP, groups.all().stream().mapToLong(group -> group.heap).sum()));
      try {
        GroupRecorder.record(
            groups.close(
                group ->
                    group.addedAt + settings.settle()
                        <= knownUntil.getOrDefault(group.lastFile, now)),
            groups,
            files,
            context);
      } finally {
        turn.end();
      }
    }
    return groups.all();
  }

  /** Reads the files that are due, oldest first, and returns whether time ran out. */
  private boolean read(SourceContext context, long lookBefore) {
    long now = context.clocks().monotonic();
    long deadline = now + SLICE + watch.files().size() / 10;
    List<WatchedFile> due =
        watch.files().stream()
            .filter(
                file ->
                    file.state == WatchedFile.State.UNREAD
                        || (file.state != WatchedFile.State.DONE && now >= file.dueAt))
            .sorted(
                Comparator.comparing((WatchedFile file) -> file.failure != null)
                    .thenComparingLong(file -> file.file.modified())
                    .thenComparing(file -> file.file.name()))
            .toList();
    for (WatchedFile file : due) {
      try {
        file.failure = null;
        if (!recorder.change(
            context,
            groups ->
                new FileRead(
                        folder,
                        groups,
                        files,
                        context,
                        file,
                        settings.settle(),
                        watch.arrival(file, context))
                    .run(deadline, lookBefore))) {
          watch.replaced(file);
          file.changedTo(file.file, file.seenAt, now, lookBefore);
        }
      } catch (IOException e) {
        // One file that cannot be read holds up no other. One that is gone is dealt with at the
        // next poll.
        file.failure =
            e instanceof NoSuchFileException ? null : samples.cannotBeRead(file.file.name(), e);
        file.unreadSince = file.isBehind() ? file.unreadSince : lookBefore;
        file.state = WatchedFile.State.UNREAD;
      }
      if (context.clocks().monotonic() >= deadline) {
        return true;
      }
    }
    return false;
  }
}
