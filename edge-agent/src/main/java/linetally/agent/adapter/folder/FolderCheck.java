package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import linetally.agent.adapter.folder.FolderCursor.Habit;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that a folder is the one that the station writes to. An unmounted share shows an empty
 * one.
 */
final class FolderCheck {
  static final String NOT_MOUNTED =
      "the folder %s had result files, and now has none. Check that its share is mounted. This ends"
          + " with the next file.";

  /** A new source may wait this long for its first file. */
  private static final long FIRST_FILE = Duration.ofMinutes(10).toMillis();

  private final Folder folder;
  private final Globs globs;
  private @Nullable Long emptySince;
  private boolean wasBare;

  private long searchAt = Long.MIN_VALUE;
  private Optional<String> below = Optional.empty();

  FolderCheck(Folder folder, Globs globs) {
    this.folder = folder;
    this.globs = globs;
  }

  /**
   * Refuses a listing that does not show the station's files, and notes which folder it is.
   *
   * @param known the names of the files that were there before
   */
  void accept(Folder.Listing listing, Set<String> known, SourceContext context) throws IOException {
    FolderCursor before = FolderCursor.of(context);
    long wall = context.clocks().wall();
    boolean other = before.has(Habit.HAS_FILES) && !before.identity().equals(listing.identity());

    if (listing.files().isEmpty()) {
      wasBare = !other && listing.bare() && !known.isEmpty() && !before.has(Habit.GETS_EMPTY);
      if (other || wasBare) {
        throw new IOException(NOT_MOUNTED.formatted(folder));
      }
      if (!before.has(Habit.HAS_FILES) && known.isEmpty()) {
        awaitFirstFile(context.clocks().monotonic());
      }
      return;
    }
    emptySince = null;
    boolean allNew = listing.files().stream().map(Folder.File::name).noneMatch(known::contains);
    FolderCursor next =
        new FolderCursor(listing.identity(), before.habits(), before.shortestLife());
    next = next.has(Habit.HAS_FILES) ? next : next.with(Habit.HAS_FILES, wall);
    next = wasBare && allNew && !other ? next.with(Habit.GETS_EMPTY, wall) : next;
    wasBare = false;
    if (!next.equals(before)) {
      SourceBatch batch = new SourceBatch().cursor(next);
      context.commit(
          other && allNew && !known.isEmpty()
              ? batch.gap(
                  context.gap(
                      "%s is another folder than before, and has none of the earlier files. The earlier one may have records that the agent never saw."
                          .formatted(folder)))
              : batch);
    }
  }

  private void awaitFirstFile(long now) throws IOException {
    long since = requireNonNullElse(emptySince, now);
    emptySince = since;
    if (now >= searchAt) {
      below = OtherFolders.newerThan(List.of(), folder, globs);
      searchAt = now + 5_000;
    }
    if (below.isPresent() || now - since > FIRST_FILE) {
      throw new IOException(below.orElse(noFile()));
    }
  }

  private String noFile() {
    return "the folder %s has no file that matches %s. Check that its share is mounted, and the source's path and files."
        .formatted(folder, globs);
  }

  /** What a person should know of a listing. */
  Optional<String> warning(List<Folder.File> files) throws IOException {
    return OtherFolders.newerThan(files, folder, globs)
        .or(() -> files.isEmpty() ? Optional.of(noFile()) : Optional.empty());
  }
}
