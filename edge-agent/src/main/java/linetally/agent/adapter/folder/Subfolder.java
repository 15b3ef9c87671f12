package linetally.agent.adapter.folder;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import linetally.agent.source.SourceBatch;
import org.jspecify.annotations.Nullable;

/** One folder of a {@link FolderTree}, the top too. While it rests, a mark stands for its files. */
final class Subfolder {
  static final String MARK = "/folder/";

  /** The mark of a folder with files that does not rest. */
  private static final String WATCHED = "-";

  /** Some file systems keep times to two seconds. */
  private static final long COARSE_TIME = 3_000;

  enum State {
    /** It is to be watched, once there is room. */
    DUE,
    WATCHED,
    RESTS
  }

  final String name;

  /** Under other ones, it does not rest until it has been looked at again. */
  private final String settings;

  private State state = State.DUE;

  /** Its time and a digest of its files while it rests. Empty if it had none. */
  private String mark;

  private long changedAt;
  private long steadySince;

  /** When its files were last seen as its mark has them, by the wall clock. 0 after a start. */
  private long comparedAt;

  /** As it was last listed in this run, and empty if it was gone. */
  private @Nullable String identity;

  private boolean isLeaf = true;

  /** Its last listing, while it is watched. */
  private List<Folder.File> files = List.of();

  Subfolder(String name, String mark, String settings) {
    this.name = name;
    this.mark = mark;
    this.settings = settings;
  }

  boolean is(State wanted) {
    return state == wanted;
  }

  boolean isGone() {
    return "".equals(identity);
  }

  List<Folder.File> files() {
    return files;
  }

  long newestFile() {
    return files.stream().mapToLong(Folder.File::modified).max().orElse(Long.MIN_VALUE);
  }

  /** Whether the ledger may know files of it. */
  boolean hasMark() {
    return !mark.isEmpty();
  }

  /** Since when its files have not been looked at, if it has rested with any. */
  long restedSince() {
    return hasMark() && !mark.equals(WATCHED) ? comparedAt : Long.MAX_VALUE;
  }

  boolean isSteady(long now) {
    return now - steadySince >= COARSE_TIME;
  }

  /** For the first look after a start. A folder with subfolders is listed all the same. */
  boolean restsAsBefore(long time) {
    if (changedAt == 0 && !isGone() && mark.startsWith(restingPrefix(time))) {
      changedAt = time;
      state = State.RESTS;
    }
    return state == State.RESTS;
  }

  void listed(Folder.Listing listing, long time, long now) throws IOException {
    boolean other =
        identity != null && !isGone() && !Set.of("", identity).contains(listing.identity());
    if (other && listing.bare() && hasMark()) {
      throw new IOException(FolderCheck.NOT_MOUNTED.formatted(name));
    }
    if (state != State.WATCHED || time != changedAt || !listing.files().equals(files)) {
      steadySince = now;
    }
    changedAt = time;
    files = listing.files();
    identity = listing.identity();
    isLeaf = listing.subfolders().isEmpty();
  }

  void cannotBeListed(long now) {
    steadySince = now;
    state = state == State.RESTS ? State.DUE : state;
  }

  void watch(SourceBatch marks) {
    state = State.WATCHED;
    setMark(name.isEmpty() || (files.isEmpty() && !hasMark()) ? "" : WATCHED, marks);
  }

  void rest(Globs globs, long lastLook, SourceBatch marks) {
    setMark(files.isEmpty() ? "" : restingMark(files, globs), marks);
    state = State.RESTS;
    comparedAt = lastLook;
    files = List.of();
  }

  /** For a folder that rests: it has this time now. */
  void compareTime(long time) {
    state = time == changedAt ? state : State.DUE;
  }

  /** The same with its files. */
  void compareFiles(List<Folder.File> present, Globs globs, long wall) {
    if (restingMark(present, globs).equals(mark)) {
      comparedAt = wall;
    } else {
      state = State.DUE;
    }
  }

  private String restingPrefix(long time) {
    return settings + " " + time + " leaf ";
  }

  private String restingMark(List<Folder.File> some, Globs globs) {
    long digest =
        some.stream()
            .filter(file -> globs.takesOrRotated(file.name()))
            .mapToLong(
                file ->
                    Hashing.murmur3_128()
                        .newHasher()
                        .putUnencodedChars(file.name())
                        .putLong(file.size())
                        .putLong(file.modified())
                        .putLong(file.changed())
                        .hash()
                        .asLong())
            .sum();
    return (isLeaf ? restingPrefix(changedAt) : "") + digest;
  }

  private void setMark(String next, SourceBatch marks) {
    if (!next.equals(mark)) {
      mark = next;
      marks.mark(MARK + name, next);
    }
  }
}
