package linetally.agent.adapter.folder;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import linetally.agent.event.Event;
import linetally.agent.ledger.Gap;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.support.Memory;
import org.jspecify.annotations.Nullable;

/** Lists a source's folder, and keeps in memory which files it has and which of them changed. */
final class FolderWatch implements AutoCloseable {
  /** The heap for each file that is watched, and again while the folder is listed. */
  private static final long FOR_A_FILE = 280;

  /** Some file systems keep times in steps of two seconds. */
  private static final long FILE_TIME_STEP = 2_000;

  private static final Pattern ROTATED = Pattern.compile("(.*?[^-._\\d])[-._]\\d[-._\\d]*+");

  private final Folder folder;
  private final FolderSource.Settings settings;
  private final ResultFiles files;
  private final Globs globs;
  private final FolderCheck check;
  private final FolderTree tree;
  private final Map<String, WatchedFile> watched = new HashMap<>();

  /** The files that turned out, when they were read, to be others than before. */
  private final Set<String> replaced = new HashSet<>();

  private final Memory.Account memory = Memory.PROCESS.account(Memory.Use.FILE_LISTS);
  private int counted;
  private boolean loaded;
  private boolean listedAll;

  /** When the folder was last listed, by the wall clock and by the monotonic one. */
  private long lastLook;

  private @Nullable Long lookedAt;

  /** The last look before this run, or before a share was mounted on the folder. */
  private long lookBeforeStart;

  private long startedAt;
  private String identity = "";

  FolderWatch(Folder folder, FolderSource.Settings settings, ResultFiles files) {
    this.folder = folder;
    this.settings = settings;
    this.files = files;
    globs = settings.globs();
    check = new FolderCheck(folder, globs);
    tree =
        new FolderTree(
            folder,
            globs,
            name -> globs.takes(name) || unrotated(name).isPresent(),
            files.settings());
  }

  /** Lists the folder for a poll that began then, and returns the time of the look before. */
  long look(SourceContext context, GroupRecorder recorder, long askedAt) throws IOException {
    long now = context.clocks().monotonic();
    Memory.Turn turn =
        Memory.PROCESS.beginOnShare(FOR_A_FILE * (loaded ? watched.size() : Folder.MAX_FILES));
    try {
      list(context, recorder, now);
    } finally {
      turn.end();
    }
    long lookBefore = lastLook;
    listedAll = tree.due() == 0 && tree.failure().isEmpty();
    // What the folders that still wait may hold is older than this poll.
    lastLook = listedAll ? askedAt : lastLook;
    lookedAt = context.elapsed();
    return lookBefore;
  }

  Collection<WatchedFile> files() {
    return watched.values();
  }

  /** Whether the last look has left no subfolder out. */
  boolean hasListedAll() {
    return listedAll;
  }

  /** When the files of the folders that rest were last compared, at the earliest. */
  long comparedUntil() {
    return tree.comparedUntil();
  }

  /** How the records of a file have come, that are read now. */
  Event.Arrival arrival(WatchedFile file, SourceContext context) {
    long modified = file.file.modified() / 1_000;
    boolean wasThere = file.writtenAfter == lookBeforeStart;
    if (wasThere && modified < context.state().continuity().since()) {
      // The settings of the first start had left it out.
      return Event.Arrival.FOUND;
    }
    return wasThere || modified < startedAt - FILE_TIME_STEP
        ? context.atStart()
        : Event.Arrival.APPEARED;
  }

  /** Why a subfolder could not be listed at the last look. */
  Optional<String> failure() {
    return tree.failure();
  }

  /** A read has found another file under this name. The next look settles what has happened. */
  void replaced(WatchedFile file) {
    replaced.add(file.file.name());
  }

  boolean hasReplaced() {
    return !replaced.isEmpty();
  }

  void letFoldersRest(SourceContext context) {
    if (globs.hasSubfolders()) {
      Set<String> resting =
          tree.rest(
              context,
              watched.values().stream()
                  .filter(file -> file.state != WatchedFile.State.DONE)
                  .map(file -> Globs.folderOf(file.file.name()))
                  .collect(Collectors.toSet()),
              lastLook);
      if (!resting.isEmpty()) {
        watched.keySet().removeIf(name -> resting.contains(Globs.folderOf(name)));
      }
    }
  }

  private void list(SourceContext context, GroupRecorder recorder, long now) throws IOException {
    if (!loaded) {
      watched.clear();
      lastLook = context.lastLook();
      if (lookedAt == null) {
        startedAt = context.clocks().wall();
      }
      tree.load(context);
      loaded = true;
    }
    Folder.Listing listing =
        tree.list(
            context,
            watched::containsKey,
            (subfolder, restedSince) -> load(subfolder, restedSince, context, now));
    check.accept(listing, watched.keySet(), context);
    if (!listing.identity().equals(identity)) {
      // Looks at an empty mount point say nothing of the share that is mounted on it.
      lastLook = context.lastLook();
      lookBeforeStart = lastLook;
      identity = listing.identity();
    }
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

    noteChanges(withArchived(listing), context, recorder, now);
  }

  /** Takes from the ledger what it knows of one folder's files, and of those archived below it. */
  private void load(String subfolder, long restedSince, SourceContext context, long now) {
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
          file.unwatchedSince = Math.max(restedSince, mark.seenAt);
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

  private void noteChanges(
      Map<String, Folder.File> listed, SourceContext context, GroupRecorder recorder, long now)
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
          recorder.change(
              context,
              groups ->
                  new LostFiles(
                          folder,
                          groups,
                          files,
                          context,
                          watched,
                          listed,
                          globs,
                          tree.watched(),
                          lastLook)
                      .settle(suspects));
      loaded = true;
    }
    watched.values().forEach(file -> file.unwatchedSince = Long.MAX_VALUE);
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

  /** The name of a wanted file, if this one is that with a number behind it. */
  private Optional<String> unrotated(String name) {
    Matcher parts = ROTATED.matcher(name);
    return parts.matches() && globs.takes(parts.group(1))
        ? Optional.of(parts.group(1))
        : Optional.empty();
  }

  @Override
  public void close() {
    memory.close();
  }
}
