package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import org.jspecify.annotations.Nullable;

/**
 * The folders of one source, and which of them are watched file by file. The others rest: all their
 * files are read, and a poll looks only at the folder's own time. That misses a file that changes
 * in place, so each poll also lists a few of them in turn. Years of dated folders thus cost little
 * time, and no memory for their files.
 */
final class FolderTree {
  private static final String MARK = "/folder/";
  private static final int MAX_FOLDERS = 50_000;

  /** Beside the newest folder, those with this many entries in all stay watched. */
  private static final int KEPT = 500;

  /** Further folders wait while this many files are watched. */
  private static final int AT_ONCE = 20_000;

  /** How many files of the resting folders one poll compares, unless a balance waits. */
  private static final int SWEEP = 250;

  /** Some file systems keep times to two seconds. */
  private static final long COARSE_TIME = 3_000;

  /** A mark's text for a folder with files that does not rest. */
  private static final String WATCHED = "-";

  private enum State {
    /** It is to be watched, once there is room. */
    DUE,
    WATCHED,
    RESTS
  }

  private static final class Entry {
    State state = State.DUE;

    /**
     * Its mark: the folder's time and a digest of its files while it rests. Empty if it had none.
     */
    String mark = "";

    long changedAt;
    long steadySince;

    /** When its files were last seen as its mark has them, by the wall clock. 0 after a start. */
    long comparedAt;

    boolean gone;
    List<String> subfolders = List.of();

    /** Its last listing, while it is watched. */
    List<Folder.File> files = List.of();
  }

  private final Folder folder;
  private final Globs globs;
  private final Predicate<String> listed;
  private final String settings;
  private final NavigableMap<String, Entry> entries = new TreeMap<>();
  private String swept = "";
  private long listedAt;
  private @Nullable String failure;

  /**
   * Prepares it.
   *
   * @param listed which files a listing has
   * @param settings under other ones, no folder rests until it has been looked at again
   */
  FolderTree(Folder folder, Globs globs, Predicate<String> listed, String settings) {
    this.folder = folder;
    this.globs = globs;
    this.listed = listed;
    this.settings = Integer.toHexString((settings + globs).hashCode());
  }

  /** Starts again from the ledger. */
  void load(SourceContext context) {
    entries.clear();
    SourceBatch unwanted = new SourceBatch();
    context.eachMark(
        MARK,
        key -> "",
        (key, mark) -> {
          String name = key.substring(MARK.length());
          if (globs.reaches(name)) {
            entries.computeIfAbsent(name, same -> new Entry()).mark = mark;
          } else {
            unwanted.mark(key, "");
          }
        });
    context.commit(unwanted);
    entries.computeIfAbsent("", top -> new Entry());
  }

  /**
   * Lists the watched folders.
   *
   * @param onWatch told of each folder that begins to be watched, if the ledger may know its files,
   *     and of the time since which it has rested
   */
  Folder.Listing list(
      SourceContext context, Predicate<String> known, ObjLongConsumer<String> onWatch)
      throws IOException {
    failure = null;
    listedAt = context.clocks().monotonic();
    Predicate<String> wanted = listed.or(known);
    Entry top = requireNonNull(entries.get(""));
    Folder.Listing listing = read("", top, wanted);
    if (top.state == State.DUE) {
      top.state = State.WATCHED;
      onWatch.accept("", Long.MAX_VALUE);
    }
    List<Folder.File> files = new ArrayList<>(top.files);
    // An empty top may be a share that is not mounted, which says nothing about its folders.
    if (!listing.bare()) {
      sweep(context.clocks().wall(), context.isAwaited() ? AT_ONCE : SWEEP);
      entries
          .tailMap("", false)
          .forEach(
              (name, entry) -> {
                if (entry.state == State.RESTS && folder.changedAt(name) != entry.changedAt) {
                  entry.state = State.DUE;
                }
              });
      listBelow(context, wanted, onWatch, files);
    }
    return new Folder.Listing(listing.identity(), listing.bare(), files, listing.subfolders());
  }

  private void listBelow(
      SourceContext context,
      Predicate<String> wanted,
      ObjLongConsumer<String> onWatch,
      List<Folder.File> files) {
    SourceBatch marks = new SourceBatch();
    // The top and the newest folder never rest, so they must not keep the next one waiting.
    int most =
        AT_ONCE
            + files.size()
            + entries.tailMap("", false).values().stream()
                .filter(entry -> entry.state == State.WATCHED)
                .max(Comparator.comparingLong(FolderTree::newestFile))
                .map(entry -> entry.files.size())
                .orElse(0);
    for (State state : List.of(State.WATCHED, State.DUE)) {
      // A folder comes before its subfolders, so that one pass finds them all.
      for (var next = entries.higherEntry("");
          next != null && (state == State.WATCHED || files.size() < most);
          next = entries.higherEntry(next.getKey())) {
        String name = next.getKey();
        Entry entry = next.getValue();
        if (entry.state != state) {
          continue;
        }
        try {
          if (state == State.DUE && restsAsBefore(name, entry)) {
            continue;
          }
          read(name, entry, wanted);
          if (state == State.DUE && !entry.mark.isEmpty()) {
            onWatch.accept(name, entry.mark.equals(WATCHED) ? Long.MAX_VALUE : entry.comparedAt);
          }
          entry.state = State.WATCHED;
          setMark(name, entry, entry.files.isEmpty() && entry.mark.isEmpty() ? "" : WATCHED, marks);
        } catch (IOException e) {
          // It holds up no other folder, and its files stay as they were last seen.
          failure = String.valueOf(e.getMessage());
          entry.steadySince = listedAt;
        }
        files.addAll(entry.files);
      }
    }
    if (marks.hasMarks()) {
      context.commit(marks);
    }
  }

  /** For the first look after a start. A folder with subfolders is listed all the same. */
  private boolean restsAsBefore(String name, Entry entry) {
    if (entry.changedAt != 0
        || entry.gone
        || !entry.mark.startsWith(restingPrefix(folder.changedAt(name)))) {
      return false;
    }
    entry.changedAt = Long.parseLong(Iterables.get(Splitter.on(' ').split(entry.mark), 1));
    entry.state = State.RESTS;
    return true;
  }

  private String restingPrefix(long changedAt) {
    return settings + " " + changedAt + " leaf ";
  }

  private String restingMark(Entry entry, List<Folder.File> files) {
    long digest =
        files.stream()
            .filter(file -> listed.test(file.name()))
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
    return (entry.subfolders.isEmpty() ? restingPrefix(entry.changedAt) : "") + digest;
  }

  private static void setMark(String name, Entry entry, String mark, SourceBatch batch) {
    if (!mark.equals(entry.mark)) {
      entry.mark = mark;
      batch.mark(MARK + name, mark);
    }
  }

  private Folder.Listing read(String name, Entry entry, Predicate<String> wanted)
      throws IOException {
    long changedAt = folder.changedAt(name);
    Folder.Listing listing =
        folder.list(name, wanted, globs.hasSubfolders() ? globs::reaches : any -> false);
    checkLimits(name, listing);
    if (entry.state != State.WATCHED
        || changedAt != entry.changedAt
        || !listing.files().equals(entry.files)) {
      entry.steadySince = listedAt;
    }
    entry.changedAt = changedAt;
    entry.files = listing.files();
    entry.gone = listing.identity().isEmpty();
    entry.subfolders = listing.subfolders();
    entry.subfolders.forEach(subfolder -> entries.computeIfAbsent(subfolder, same -> new Entry()));
    return listing;
  }

  private void checkLimits(String name, Folder.Listing listing) throws IOException {
    String place = folder + (name.isEmpty() ? "" : "/" + name);
    if (listing.files().size() > Folder.MAX_FILES) {
      throw new IOException(
          "the folder %s has more than the limit of 50,000 files. Move old ones away."
              .formatted(place));
    }
    if (entries.size()
            + listing.subfolders().stream().filter(one -> !entries.containsKey(one)).count()
        > MAX_FOLDERS + 1) {
      throw new IOException(
          "%s has more than the limit of 50,000 subfolders. Move old ones away.".formatted(folder));
    }
    if (CharMatcher.is('/').countIn(name) >= 20
        || Stream.concat(
                listing.subfolders().stream(), listing.files().stream().map(Folder.File::name))
            .anyMatch(path -> path.length() > Folder.MAX_NAME)) {
      throw new IOException(
          "%s is past the limit of 20 levels, or has a path of more than 1,000 characters. Move it away, or leave it out of the source's files."
              .formatted(place));
    }
  }

  /** Lists the next few resting folders, and watches those whose files have changed. */
  private void sweep(long wall, int most) {
    int left = most;
    for (int tries = entries.size(); tries > 0 && left > 0; tries--) {
      swept = requireNonNullElse(entries.higherKey(swept), "");
      Entry entry = requireNonNull(entries.get(swept));
      if (entry.state == State.RESTS && !entry.mark.isEmpty()) {
        try {
          List<Folder.File> files = folder.list(swept, listed, any -> false).files();
          left -= files.size() + 10;
          entry.state = restingMark(entry, files).equals(entry.mark) ? State.RESTS : State.DUE;
          entry.comparedAt = entry.state == State.RESTS ? wall : entry.comparedAt;
        } catch (IOException e) {
          // Its next listing will say why.
          entry.state = State.DUE;
        }
      }
    }
  }

  /**
   * Lets the folders rest that are done and not among the newest.
   *
   * @param busy the folders that have a file with something still to do
   * @return those folders
   */
  Set<String> rest(SourceContext context, Set<String> busy, long lastLook) {
    List<Map.Entry<String, Entry>> watched =
        entries.tailMap("", false).entrySet().stream()
            .filter(one -> one.getValue().state == State.WATCHED)
            .map(Map.Entry::copyOf)
            .sorted(
                Comparator.comparingLong(
                        (Map.Entry<String, Entry> one) -> newestFile(one.getValue()))
                    .reversed())
            .toList();
    Set<String> resting = new HashSet<>();
    SourceBatch marks = new SourceBatch();
    int kept = 0;
    for (int i = 0; i < watched.size(); i++) {
      String name = watched.get(i).getKey();
      Entry entry = watched.get(i).getValue();
      kept += i == 0 ? 0 : entry.files.size() + 10;
      boolean stays = kept <= KEPT && !entry.files.isEmpty();
      if (stays || busy.contains(name) || listedAt - entry.steadySince < COARSE_TIME) {
        continue;
      }
      setMark(name, entry, entry.files.isEmpty() ? "" : restingMark(entry, entry.files), marks);
      entry.state = State.RESTS;
      entry.comparedAt = lastLook;
      entry.files = List.of();
      resting.add(name);
      if (entry.gone) {
        entries.remove(name);
      }
    }
    if (marks.hasMarks()) {
      context.commit(marks);
    }
    return resting;
  }

  private static long newestFile(Entry entry) {
    return entry.files.stream().mapToLong(Folder.File::modified).max().orElse(Long.MIN_VALUE);
  }

  /** Of the watched folders, with the top. */
  List<String> watched() {
    return entries.entrySet().stream()
        .filter(one -> one.getValue().state == State.WATCHED && !one.getValue().gone)
        .map(Map.Entry::getKey)
        .toList();
  }

  long comparedUntil() {
    return entries.values().stream()
        .filter(entry -> entry.state == State.RESTS && !entry.mark.isEmpty())
        .mapToLong(entry -> entry.comparedAt)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** How many folders wait to be looked at. */
  long due() {
    return entries.values().stream().filter(entry -> entry.state == State.DUE).count();
  }

  int size() {
    return entries.size();
  }

  /** Why a subfolder could not be listed at the last poll. */
  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }
}
