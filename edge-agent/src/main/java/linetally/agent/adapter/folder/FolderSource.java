package linetally.agent.adapter.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.FileImport;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.SourceSettings;
import linetally.agent.event.Event;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.file.FileBytes;
import linetally.agent.source.file.ResultFiles;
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
      Stream.of(
              RecordMapping.KEYS,
              RecordEnds.KEYS,
              List.of("path", "files", "encoding", "poll", "settle"))
          .flatMap(List::stream)
          .toList();

  /** A poll reads on only for this long, so that a stop need not wait. */
  private static final long SLICE = 1_000;

  private final Folder folder;
  private final Settings settings;
  private final ResultFiles files;
  private final FolderSamples samples;
  private final FolderTree tree;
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
    tree = new FolderTree(folder, settings, files);
    watch = new FolderWatch(folder, settings, files, tree);
    recorder = new GroupRecorder(files);
    others = new OtherFolders(folder, settings.globs(), files);
  }

  @Override
  public Optional<FileImport> wholeFiles() {
    return Optional.of(
        (copy, given, context, progress) ->
            new FinishedFile(files, samples.nameOf(Path.of(given)), Files.size(copy))
                .record(FileBytes.of(copy), context, progress));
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
    if (!more && !tree.files().isEmpty()) {
      others.check(
          context,
          askedAt,
          tree.files().stream().mapToLong(file -> file.listed().modified()).summaryStatistics());
    }
    if (!FolderCursor.of(context).has(FolderCursor.Habit.HAS_FILES)) {
      context.sawNothing(askedAt);
      context.caughtUp(0, "its first file, which will show that the folder is the right one");
    } else if (!tree.hasListedAll()) {
      context.caughtUp(context.readUntil(), "the files of its other subfolders");
    } else {
      sayHowFar(context, open, askedAt);
    }
    tree.rest(context, watch.lastLook());
    Stream<String> ofFiles = tree.files().stream().flatMap(file -> file.failure().stream());
    Optional<String> failure = ofFiles.findFirst().or(tree::failure).or(others::fault);
    if (failure.isPresent() && !more) {
      throw new IOException(failure.get());
    }
    boolean replaced = tree.files().stream().anyMatch(FollowedFile::isReplaced);
    return more ? 0 : replaced ? Math.min(settings.poll(), 100) : settings.poll();
  }

  /** The source has read up to the earliest time at which it waits for something. */
  private void sayHowFar(SourceContext context, List<Group> open, long askedAt) {
    NavigableMap<Long, String> waits = new TreeMap<>();
    waits.put(
        Math.min(others.checkedUntil(), tree.comparedUntil()),
        "its turn to look at the subfolders again");
    open.forEach(group -> waits.put(group.since, "more rows of a part in " + group.lastFile));
    tree.files().forEach(file -> file.waits(waits::put));
    boolean behind = tree.files().stream().anyMatch(FollowedFile::isBehind);
    if (!behind && open.isEmpty() && waits.firstKey() >= askedAt) {
      context.caughtUp(askedAt);
      return;
    }
    context.caughtUp(waits.firstKey(), waits.firstEntry().getValue());
    if (!behind) {
      context.looked(askedAt);
    }
  }

  @Override
  public void close() {
    tree.close();
  }

  /** Records the groups that have gained no row for {@code settle}, and returns the others. */
  private List<Group> closeGroups(OpenGroups groups, SourceContext context, boolean isBehind)
      throws IOException {
    if (!isBehind && !groups.all().isEmpty()) {
      long now = context.clocks().monotonic();
      Memory.Turn turn =
          Memory.PROCESS.beginOnShare(
              Math.min(Group.MAX_HEAP, groups.all().stream().mapToLong(group -> group.heap).sum()));
      try {
        GroupRecorder.record(
            groups.close(
                group ->
                    group.addedAt + settings.settle()
                        <= tree.file(group.lastFile).map(file -> file.wholeUntil(now)).orElse(now)),
            groups,
            files,
            context);
      } finally {
        turn.end();
      }
    }
    return groups.all();
  }

  /** Reads the files that are due, and returns whether time ran out. */
  private boolean read(SourceContext context, long lookBefore) {
    long now = context.clocks().monotonic();
    long deadline = now + SLICE + tree.files().size() / 10;
    for (FollowedFile file :
        tree.files().stream()
            .filter(one -> one.isDue(now))
            .sorted(FollowedFile.READ_ORDER)
            .toList()) {
      try {
        Event.Arrival arrival = watch.arrival(file, context);
        recorder.change(
            context,
            groups -> {
              new FileRead(folder, groups, files, context, file, settings.settle(), arrival)
                  .run(deadline, lookBefore);
              return file;
            });
      } catch (IOException e) {
        // One file that cannot be read holds up no other.
        file.failed(
            e instanceof NoSuchFileException ? null : samples.cannotBeRead(file.name(), e),
            lookBefore);
      }
      if (context.clocks().monotonic() >= deadline) {
        return true;
      }
    }
    return false;
  }
}
