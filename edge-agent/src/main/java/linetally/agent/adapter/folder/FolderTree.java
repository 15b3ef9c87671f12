package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.adapter.folder.Subfolder.State;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.support.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Which folders and files a source has. Some folders are watched, and each of their files is a
 * {@link FollowedFile}. The others rest: all their files are read, and a poll looks only at the
 * folder's own time. That misses a file that changes in place, so each poll also lists a few of
 * them in turn. Years of dated folders thus cost little time, and no memory for their files.
 */
final class FolderTree implements AutoCloseable {
  /** The heap for each file that is followed, and again while its folder is listed. */
  private static final long FOR_A_FILE = 280;

  private static final int MAX_FOLDERS = 50_000;

  /** Beside the newest folder, those with this many entries in all stay watched. */
  private static final int KEPT = 500;

  /** Further folders wait while this many files are followed. */
  private static final int AT_ONCE = 20_000;

  /** How many files of the resting folders one poll compares, unless a balance waits. */
  private static final int SWEEP = 250;

  private final Folder folder;
  private final Globs globs;
  private final long settle;
  private final String readWith;
  private final String restsWith;
  private final Memory.Account memory = Memory.PROCESS.account(Memory.Use.FILE_LISTS);

  /** Empty until it has been read from the ledger. */
  private final NavigableMap<String, Subfolder> folders = new TreeMap<>();

  private final Map<String, FollowedFile> followed = new HashMap<>();
  private int counted;
  private String swept = "";
  private long listedAt;
  private @Nullable String failure;

  FolderTree(Folder folder, FolderSource.Settings settings, ResultFiles files) {
    this.folder = folder;
    this.globs = settings.globs();
    this.settle = settings.settle();
    this.readWith = files.settings();
    this.restsWith = Integer.toHexString((readWith + globs).hashCode());
  }

  Collection<FollowedFile> files() {
    return followed.values();
  }

  Optional<FollowedFile> file(String name) {
    return Optional.ofNullable(followed.get(name));
  }

  Set<String> names() {
    return followed.keySet();
  }

  void add(FollowedFile file) {
    followed.put(file.name(), file);
  }

  void remove(String name) {
    followed.remove(name);
  }

  boolean isLoaded() {
    return !folders.isEmpty();
  }

  /** Drops all, as when it may be ahead of the ledger. The next listing starts from there. */
  void unload() {
    folders.clear();
    followed.clear();
  }

  /** The most heap that the next listing takes. */
  long heapToList() {
    return FOR_A_FILE * (isLoaded() ? followed.size() : Folder.MAX_FILES);
  }

  /** Lists the watched folders, after it has taken from the ledger what that knows of new ones. */
  Folder.Listing list(SourceContext context, long lastLook) throws IOException {
    failure = null;
    listedAt = context.clocks().monotonic();
    if (!isLoaded()) {
      loadFolders(context);
    }
    SourceBatch marks = new SourceBatch();
    Folder.Listing top = watch(subfolder(""), context, lastLook, marks);
    List<Folder.File> files = new ArrayList<>(top.files());
    // An empty top may be a share that is not mounted, which says nothing about its folders.
    if (!top.bare()) {
      sweep(context.clocks().wall(), context.isAwaited() ? AT_ONCE : SWEEP);
      below(State.RESTS).forEach(one -> one.compareTime(folder.changedAt(one.name)));
      listBelow(context, lastLook, files, marks);
    }
    commit(marks, context);
    count(files.size() + folders.size());
    return new Folder.Listing(top.identity(), top.bare(), files, top.subfolders());
  }

  /** A listing's files by name, and those in an archive to which a writer may still add. */
  Map<String, Folder.File> withArchived(Folder.Listing listing, long lastLook) throws IOException {
    Map<String, Folder.File> listed = new HashMap<>();
    listing.files().forEach(file -> listed.put(file.name(), file));
    for (FollowedFile file : files()) {
      if ((!file.isDone() || lastLook - file.seenAt() < LostFiles.FINISHED)
          && globs.isOutside(file.name())) {
        folder.stat(file.name()).ifPresent(found -> listed.put(found.name(), found));
      }
    }
    return listed;
  }

  private Subfolder subfolder(String name) {
    return folders.computeIfAbsent(name, same -> new Subfolder(name, "", restsWith));
  }

  private Stream<Subfolder> below(State state) {
    return folders.tailMap("", false).values().stream().filter(one -> one.is(state));
  }

  private static void commit(SourceBatch marks, SourceContext context) {
    if (marks.hasMarks()) {
      context.commit(marks);
    }
  }

  private void count(int entries) throws IOException {
    if (!memory.tryAdd(FOR_A_FILE * (entries - counted))) {
      unload();
      memory.set(0);
      counted = 0;
      throw new IOException(
          "%s has %d files, and with those of the other sources they do not fit into memory. Move old files away, or give the agent a larger heap."
              .formatted(folder, entries));
    }
    counted = entries;
  }

  private void loadFolders(SourceContext context) {
    Map<String, Subfolder> known = new HashMap<>();
    List<String> unwanted = new ArrayList<>();
    context.eachMark(
        Subfolder.MARK,
        key -> "",
        (key, mark) -> {
          String name = key.substring(Subfolder.MARK.length());
          if (globs.reaches(name)) {
            known.put(name, new Subfolder(name, mark, restsWith));
          } else {
            unwanted.add(key);
          }
        });
    forget(unwanted, context);
    folders.putAll(known);
  }

  /** Takes what the ledger knows of one folder's files, and of those archived below it. */
  private void loadFiles(Subfolder place, SourceContext context, long lastLook) {
    String prefix = place.name.isEmpty() ? "" : place.name + "/";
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
          if (mark.isRotated() || globs.takes(name)) {
            add(
                FollowedFile.of(
                    name, mark, readWith, settle, place.restedSince(), listedAt, lastLook));
          } else if (unwanted.add(name) && unwanted.size() == 1_000) {
            forget(unwanted, context);
          }
        });
    forget(unwanted, context);
  }

  private static void forget(List<String> names, SourceContext context) {
    SourceBatch marks = new SourceBatch();
    names.forEach(name -> marks.mark(name, ""));
    names.clear();
    commit(marks, context);
  }

  private void listBelow(
      SourceContext context, long lastLook, List<Folder.File> files, SourceBatch marks) {
    // The top and the newest folder never rest, so they must not keep the next one waiting.
    int most =
        AT_ONCE
            + files.size()
            + below(State.WATCHED)
                .max(Comparator.comparingLong(Subfolder::newestFile))
                .map(one -> one.files().size())
                .orElse(0);
    for (State state : List.of(State.WATCHED, State.DUE)) {
      // A folder comes before its subfolders, so that one pass finds them all.
      for (var next = folders.higherEntry("");
          next != null && (state == State.WATCHED || files.size() < most);
          next = folders.higherEntry(next.getKey())) {
        Subfolder one = next.getValue();
        if (!one.is(state)
            || (state == State.DUE && one.restsAsBefore(folder.changedAt(one.name)))) {
          continue;
        }
        try {
          watch(one, context, lastLook, marks);
        } catch (IOException e) {
          // It holds up no other folder, and its files stay as they were last seen.
          failure = String.valueOf(e.getMessage());
          one.cannotBeListed(listedAt);
        }
        files.addAll(one.files());
      }
    }
  }

  private Folder.Listing watch(
      Subfolder one, SourceContext context, long lastLook, SourceBatch marks) throws IOException {
    long changedAt = folder.changedAt(one.name);
    Folder.Listing listing =
        folder.list(
            one.name,
            name -> followed.containsKey(name) || globs.takesOrRotated(name),
            name -> globs.hasSubfolders() && globs.reaches(name));
    checkLimits(one.name, listing);
    one.listed(listing, changedAt, listedAt);
    listing.subfolders().forEach(this::subfolder);
    if (one.is(State.DUE) && (one.name.isEmpty() || one.hasMark())) {
      loadFiles(one, context, lastLook);
    }
    one.watch(marks);
    return listing;
  }

  private void checkLimits(String name, Folder.Listing listing) throws IOException {
    String place = folder + (name.isEmpty() ? "" : "/" + name);
    if (listing.files().size() > Folder.MAX_FILES) {
      throw new IOException(
          "the folder %s has more than the limit of 50,000 files. Move old ones away."
              .formatted(place));
    }
    if (folders.size()
            + listing.subfolders().stream().filter(one -> !folders.containsKey(one)).count()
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

  /** Lists the next few resting folders, so that those whose files have changed are watched. */
  private void sweep(long wall, int most) {
    int left = most;
    for (int tries = folders.size(); tries > 0 && left > 0; tries--) {
      swept = requireNonNullElse(folders.higherKey(swept), "");
      Subfolder one = subfolder(swept);
      if (one.is(State.RESTS) && one.hasMark()) {
        try {
          List<Folder.File> files = folder.list(swept, globs::takesOrRotated, any -> false).files();
          left -= files.size() + 10;
          one.compareFiles(files, globs, wall);
        } catch (IOException e) {
          // Its next listing will say why.
          one.cannotBeListed(listedAt);
        }
      }
    }
  }

  /** Lets the folders rest that are done and not among the newest. */
  void rest(SourceContext context, long lastLook) {
    List<Subfolder> watched =
        below(State.WATCHED)
            .sorted(Comparator.comparingLong(Subfolder::newestFile).reversed())
            .toList();
    if (watched.isEmpty()) {
      return;
    }
    Set<String> busy =
        files().stream()
            .filter(file -> !file.isDone())
            .map(file -> Globs.folderOf(file.name()))
            .collect(Collectors.toSet());
    Set<String> resting = new HashSet<>();
    SourceBatch marks = new SourceBatch();
    int kept = -(watched.get(0).files().size() + 10);
    for (Subfolder one : watched) {
      kept += one.files().size() + 10;
      if ((kept > KEPT || one.files().isEmpty())
          && !busy.contains(one.name)
          && one.isSteady(listedAt)) {
        one.rest(globs, lastLook, marks);
        resting.add(one.name);
        if (one.isGone()) {
          folders.remove(one.name);
        }
      }
    }
    commit(marks, context);
    if (!resting.isEmpty()) {
      names().removeIf(name -> resting.contains(Globs.folderOf(name)));
    }
  }

  /** The names of the watched folders, with the top. */
  List<String> watched() {
    return folders.values().stream()
        .filter(one -> one.is(State.WATCHED) && !one.isGone())
        .map(one -> one.name)
        .toList();
  }

  /** When the files of the folders that rest were last compared, at the earliest. */
  long comparedUntil() {
    return below(State.RESTS).mapToLong(Subfolder::restedSince).min().orElse(Long.MAX_VALUE);
  }

  /** Whether the last listing has left no folder out. */
  boolean hasListedAll() {
    return failure == null && below(State.DUE).findAny().isEmpty();
  }

  /** Why a subfolder could not be listed at the last poll. */
  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  public void close() {
    memory.close();
  }
}
