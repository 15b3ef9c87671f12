package linetally.agent.adapter.folder;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.event.Event;
import linetally.agent.ledger.Gap;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.support.Memory;
import org.jspecify.annotations.Nullable;

/** Looks at a folder in each poll, and notes in its tree what has come, changed or gone since. */
final class FolderWatch {
  /** Some file systems keep times in steps of two seconds. */
  private static final long FILE_TIME_STEP = 2_000;

  private final Folder folder;
  private final FolderSource.Settings settings;
  private final ResultFiles files;
  private final FolderTree tree;
  private final FolderCheck check;

  /** When the folder was last listed, by the wall clock and by the monotonic one. */
  private long lastLook;

  private @Nullable Long lookedAt;

  /** The last look before this run, or before a share was mounted on the folder. */
  private long lookBeforeStart;

  private long startedAt;
  private String identity = "";

  FolderWatch(Folder folder, FolderSource.Settings settings, ResultFiles files, FolderTree tree) {
    this.folder = folder;
    this.settings = settings;
    this.files = files;
    this.tree = tree;
    this.check = new FolderCheck(folder, settings.globs());
  }

  /** Lists the folder for a poll that began then, and returns the time of the look before. */
  long look(SourceContext context, GroupRecorder recorder, long askedAt) throws IOException {
    long now = context.clocks().monotonic();
    if (!tree.isLoaded()) {
      lastLook = context.lastLook();
      startedAt = lookedAt == null ? askedAt : startedAt;
    }
    Memory.Turn turn = Memory.PROCESS.beginOnShare(tree.heapToList());
    try {
      Folder.Listing listing = tree.list(context, lastLook);
      check.accept(listing, tree.names(), context);
      if (!listing.identity().equals(identity)) {
        // Looks at an empty mount point say nothing of the share that is mounted on it.
        lastLook = context.lastLook();
        lookBeforeStart = lastLook;
        identity = listing.identity();
      }
      Map<String, Folder.File> listed = tree.withArchived(listing, lastLook);
      noteUnseenFiles(noteChanges(listed, context, recorder, now), context);
      listed.values().forEach(file -> noteIfNew(file, context, now));
      tree.files().forEach(file -> file.lookedAt(askedAt));
    } finally {
      turn.end();
    }
    long lookBefore = lastLook;
    // What the folders that still wait may hold is older than this poll.
    lastLook = tree.hasListedAll() ? askedAt : lastLook;
    lookedAt = context.elapsed();
    return lookBefore;
  }

  long lastLook() {
    return lastLook;
  }

  /** How the records of a file have come, that are read now. */
  Event.Arrival arrival(FollowedFile file, SourceContext context) {
    long modified = file.listed().modified() / 1_000;
    boolean wasThere = file.writtenAfter() == lookBeforeStart;
    if (wasThere && modified < context.state().continuity().since()) {
      // The settings of the first start had left it out.
      return Event.Arrival.FOUND;
    }
    return wasThere || modified < startedAt - FILE_TIME_STEP
        ? context.atStart()
        : Event.Arrival.APPEARED;
  }

  /** Returns whether a file was lost. */
  private boolean noteChanges(
      Map<String, Folder.File> listed, SourceContext context, GroupRecorder recorder, long now)
      throws IOException {
    long restedAt = lookedAt == null ? Long.MIN_VALUE : now - settings.poll() / 2;
    List<FollowedFile> changed =
        tree.files().stream()
            .filter(file -> !file.isAsBefore(listed.get(file.name()), restedAt))
            .toList();
    try {
      return !changed.isEmpty()
          && recorder.change(
              context,
              groups ->
                  new LostFiles(
                          folder, groups, files, context, tree, listed, settings.globs(), lastLook)
                      .settle(changed));
    } catch (IOException | RuntimeException e) {
      tree.unload();
      throw e;
    }
  }

  private void noteUnseenFiles(boolean lostAKnownFile, SourceContext context) throws IOException {
    long wall = context.clocks().wall();
    boolean unwatched =
        lastLook != 0
            && (lookedAt == null
                || context.elapsed() - lookedAt > settings.poll() + SourceContext.PROMPT);
    if (unwatched
        && (FolderCursor.of(context).mayLoseAFile(lastLook, wall)
            || (!lostAKnownFile && lostAnEntry()))) {
      String what = "Files may have come and gone in " + folder + " while it was not watched.";
      context.commit(
          new SourceBatch().gapUnlessNumbersGoOn(Gap.of(lastLook, wall, what).causedBy("removed")));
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

  private void noteIfNew(Folder.File file, SourceContext context, long now) {
    if (tree.names().contains(file.name())) {
      return;
    }
    if (!settings.globs().takes(file.name())) {
      long since = context.state().continuity().since();
      Optional<String> before = settings.globs().unrotated(file.name());
      if (since == 0 || file.modified() / 1_000 <= since || before.isEmpty()) {
        return;
      }
      // It was begun and rotated between two polls.
      FileMark mark = FileMark.fresh(files.formatOf(before.get()), before.get());
      context.commit(new SourceBatch().mark(file.name(), mark.write()));
    }
    tree.add(new FollowedFile(file, context.clocks().wall(), now, lastLook));
  }
}
