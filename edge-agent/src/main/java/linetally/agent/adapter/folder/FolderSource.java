package linetally.agent.adapter.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.intake.SourceBatch;
import linetally.agent.intake.SourceContext;
import linetally.agent.intake.record.RecordMapping;
import linetally.agent.ledger.Gap;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.spi.SharedConnections;
import linetally.agent.spi.Source;
import linetally.agent.spi.SourceSettings;
import linetally.agent.spi.WholeFiles;
import linetally.agent.support.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Follows the files of a folder, which it never writes to. It knows that it missed nothing while
 * each file is followed to its end before it is replaced, renamed or removed, and the folder is the
 * same folder.
 */
public final class FolderSource implements Source {
  public static final List<String> KEYS =
      Stream.concat(
              RecordMapping.KEYS.stream(), Stream.of("path", "files", "encoding", "poll", "settle"))
          .toList();

  /** A poll reads on only for this long, so that a stop need not wait. */
  private static final long SLICE = 1_000;

  /** The heap for each file that is watched, and again while the folder is listed. */
  private static final long FOR_A_FILE = 280;

  private static final Pattern ROTATED = Pattern.compile("(.*?[^-._\\d])[-._]\\d[-._\\d]*+");

  private final Folder folder;
  private final Settings settings;
  private final ResultFiles files;
  private final Globs globs;
  private final FolderCheck check;
  private final FolderSamples samples;
  private final FolderTree tree;
  private final Map<String, WatchedFile> watched = new HashMap<>();

  /** The files that turned out, when they were read, to be others than before. */
  private final Set<String> replaced = new HashSet<>();

  private final Memory.Account memory = Memory.PROCESS.account(Memory.Use.FILE_LISTS);
  private int counted;
  private boolean loaded;

  /** When the folder was last listed, by the wall clock and by the monotonic one. */
  private long lastLook;

  private @Nullable Long lookedAt;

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
    globs = settings.globs();
    check = new FolderCheck(folder, globs);
    samples = new FolderSamples(folder, settings, globs, files);
    tree =
        new FolderTree(
            folder,
            globs,
            name -> globs.takes(name) || unrotated(name).isPresent(),
            files.settings());
  }

  @Override
  public Optional<WholeFiles> wholeFiles() {
    return Optional.of(files);
  }

  @Override
  public RecordMapping mapping() {
    return files.mapping();
  }

  /** The name of a wanted file, if this one is that with a number behind it. */
  private Optional<String> unrotated(String name) {
    Matcher parts = ROTATED.matcher(name);
    return parts.matches() && globs.takes(parts.group(1))
        ? Optional.of(parts.group(1))
        : Optional.empty();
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
    long now = context.clocks().monotonic();
    Memory.Turn turn =
        Memory.PROCESS.beginOnShare(FOR_A_FILE * (loaded ? watched.size() : Folder.MAX_FILES));
    try {
      look(context, now);
    } finally {
      turn.end();
    }
    long lookBefore = lastLook;
    long due = tree.due();
    // What the folders that still wait may hold is older than this poll.
    lastLook = due > 0 || tree.failure().isPresent() ? lastLook : askedAt;
    lookedAt = context.elapsed();
    boolean more = read(context, lookBefore);
    // A time that is still to come is from before the clock was set back.
    watched
        .values()
        .forEach(file -> file.unreadSince = file.unreadSince > askedAt ? 0 : file.unreadSince);
    Optional<WatchedFile> behind =
        watched.values().stream()
            .filter(WatchedFile::isBehind)
            .min(Comparator.comparingLong(file -> file.unreadSince));
    if (!FolderCursor.of(context).has(FolderCursor.Habit.HAS_FILES)) {
      context.caughtUp(0, "its first file, which will show that the folder is the right one");
    } else if (due > 0 || tree.failure().isPresent()) {
      context.caughtUp(context.readUntil(), "the files of its other subfolders");
    } else if (behind.isEmpty()) {
      context.caughtUp(askedAt);
    } else {
      context.caughtUp(
          behind.get().unreadSince,
          (behind.get().state == WatchedFile.State.WAITING
                  ? "the writer to finish "
                  : "the rest of ")
              + behind.get().file.name());
    }
    letFoldersRest(context);
    Optional<String> failure =
        watched.values().stream()
            .map(file -> file.failure)
            .filter(Objects::nonNull)
            .findFirst()
            .or(tree::failure);
    if (failure.isPresent() && !more) {
      throw new IOException(failure.get());
    }
    return more ? 0 : replaced.isEmpty() ? settings.poll() : Math.min(settings.poll(), 100);
  }

  private void letFoldersRest(SourceContext context) {
    if (globs.hasSubfolders()) {
      Set<String> resting =
          tree.rest(
              context,
              watched.values().stream()
                  .filter(file -> file.state != WatchedFile.State.DONE)
                  .map(file -> Globs.folderOf(file.file.name()))
                  .collect(Collectors.toSet()));
      if (!resting.isEmpty()) {
        watched.keySet().removeIf(name -> resting.contains(Globs.folderOf(name)));
      }
    }
  }

  private void look(SourceContext context, long now) throws IOException {
    if (!loaded) {
      watched.clear();
      lastLook = context.readUntil();
      tree.load(context);
      loaded = true;
    }
    Folder.Listing listing =
        tree.list(context, watched::containsKey, subfolder -> load(subfolder, context, now));
    check.accept(listing, watched.keySet(), context);
    int count = listing.files().size() + tree.size();
    if (!memory.tryAdd(FOR_A_FILE * (count - counted))) {
      watched.clear();
      loaded = false;
      memory.set(0);
      counted = 0;
      throw new IOException(
          "%s has %d files, and with those of the other sources they do not fit into memory. Move old files away, or give the agent a larger heap."
              .formatted(folder, count));
    }
    counted = count;

    noteChanges(withArchived(listing), context, now);
  }

  @Override
  public void close() {
    memory.close();
  }

  /** Takes from the ledger what it knows of one folder's files, and of those archived below it. */
  private void load(String subfolder, SourceContext context, long now) {
    String prefix = subfolder.isEmpty() ? "" : subfolder + "/";
    UnaryOperator<String> ofAnotherFolder =
        name -> {
          int slash = name.indexOf('/', prefix.length());
          return slash == 0 || (slash > 0 && globs.reaches(name.substring(0, slash)))
              ? name.substring(0, slash + 1)
              : "";
        };
    List<String> unwanted = new ArrayList<>();
    context.eachMark(
        prefix,
        ofAnotherFolder,
        (name, stored) -> {
          FileMark mark = FileMark.read(name, stored);
          if (!mark.isRotated() && !globs.takes(name)) {
            unwanted.add(name);
            if (unwanted.size() == 1_000) {
              forget(unwanted, context);
            }
            return;
          }
          WatchedFile file = new WatchedFile(mark.listedAs(name), mark.seenAt, now, lastLook);
          boolean otherSettings =
              mark.unreadableWith != null && !mark.unreadableWith.equals(files.settings());
          if (!mark.waits()
              && !otherSettings
              && (mark.fault == null || mark.length <= mark.fault.size())) {
            file.state =
                lastLook - mark.seenAt < settings.settle()
                    ? WatchedFile.State.FRESH
                    : WatchedFile.State.DONE;
            file.dueAt = now;
          }
          watched.put(name, file);
        });
    forget(unwanted, context);
  }

  private static void forget(List<String> names, SourceContext context) {
    SourceBatch batch = new SourceBatch();
    names.forEach(name -> batch.mark(name, ""));
    names.clear();
    if (batch.hasMarks()) {
      context.commit(batch);
    }
  }

  /** The files by name, with those that were followed into a subfolder, until they are read. */
  private Map<String, Folder.File> withArchived(Folder.Listing listing) throws IOException {
    Map<String, Folder.File> listed = new HashMap<>();
    listing.files().forEach(file -> listed.put(file.name(), file));
    for (WatchedFile file : watched.values()) {
      if (globs.isOutside(file.file.name()) && file.state != WatchedFile.State.DONE) {
        folder.stat(file.file.name()).ifPresent(found -> listed.put(found.name(), found));
      }
    }
    return listed;
  }

  private void noteChanges(Map<String, Folder.File> listed, SourceContext context, long now)
      throws IOException {
    List<WatchedFile> suspects = new ArrayList<>();
    watched.forEach(
        (name, file) -> {
          if (!file.file.equals(listed.get(name)) || replaced.contains(name)) {
            suspects.add(file);
          } else if (lookedAt != null && now - file.steadySince >= settings.poll() / 2) {
            file.rested = true;
          }
        });
    replaced.clear();
    boolean lost = false;
    if (!suspects.isEmpty()) {
      loaded = false;
      lost =
          new LostFiles(folder, files, context, watched, listed, globs, tree.watched(), lastLook)
              .settle(suspects);
      loaded = true;
    }
    boolean unwatched =
        lastLook != 0
            && (lookedAt == null
                || context.elapsed() - lookedAt > settings.poll() + SourceContext.PROMPT);
    if (unwatched
        && (FolderCursor.of(context).mayLoseAFile(lastLook, context.clocks().wall())
            || (!lost && lostAnEntry()))) {
      String what = "Files may have come and gone in " + folder + " while it was not watched.";
      Gap gap = Gap.of(lastLook, context.clocks().wall(), what).causedBy("removed");
      context.commit(new SourceBatch().gapUnlessNumbersGoOn(gap));
    }
    long wall = context.clocks().wall();
    long since = context.state().continuity().since();
    for (Folder.File file : listed.values()) {
      String name = file.name();
      if (watched.containsKey(name)) {
        continue;
      }
      if (globs.takes(name)) {
        watched.put(name, new WatchedFile(file, wall, now, lastLook));
      } else if (since != 0 && file.modified() / 1_000 > since && unrotated(name).isPresent()) {
        // It was begun and rotated between two polls.
        context.commit(
            new SourceBatch()
                .mark(
                    name,
                    FileMark.fresh(files.fresh(unrotated(name).get()).format, unrotated(name).get())
                        .write()));
        watched.put(name, new WatchedFile(file, wall, now, lastLook));
      }
    }
  }

  private boolean lostAnEntry() throws IOException {
    for (String subfolder : tree.watched()) {
      if (folder.lostAnEntrySince(subfolder, lastLook)) {
        return true;
      }
    }
    return false;
  }

  /** Reads the files that are due, oldest first, and returns whether time ran out. */
  private boolean read(SourceContext context, long lookBefore) {
    long now = context.clocks().monotonic();
    long deadline = now + SLICE + watched.size() / 10;
    List<WatchedFile> due =
        watched.values().stream()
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
        if (!new FileRead(folder, files, context, file, settings.settle())
            .run(deadline, lookBefore)) {
          replaced.add(file.file.name());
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
