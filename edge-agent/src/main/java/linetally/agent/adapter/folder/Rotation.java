package linetally.agent.adapter.folder;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.source.file.OpenFile;
import linetally.agent.source.file.ResultFiles;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/** Looks for the file that a followed one has become, by its start. It serves one poll. */
final class Rotation {
  /** How many files that may be the one are opened, beside those with its name or time. */
  private static final int MAX_TRIES = 20;

  private static final Pattern UNFINISHED =
      Pattern.compile("(?i).*\\.(tmp|temp|part|partial|filepart|swp)");
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  private final Folder folder;
  private final ResultFiles files;
  private final Predicate<String> free;
  private final Globs globs;
  private final List<String> subfolders;
  private @Nullable NavigableMap<Long, List<Folder.File>> byTime;
  private @Nullable List<Folder.File> below;

  /** So that the removal of thousands of old files costs no more than that of a few. */
  private int searchesLeft = 20;

  /**
   * Prepares it.
   *
   * @param free whether a followed file may have got the name
   * @param subfolders those that are watched, with the top
   */
  Rotation(
      Folder folder,
      ResultFiles files,
      Predicate<String> free,
      Globs globs,
      List<String> subfolders) {
    this.globs = globs;
    this.subfolders = subfolders;
    this.folder = folder;
    this.files = files;
    this.free = name -> free.test(name) && !UNFINISHED.matcher(name).matches();
  }

  private NavigableMap<Long, List<Folder.File>> byTime() throws IOException {
    if (byTime == null) {
      List<Folder.File> all = new ArrayList<>();
      for (String subfolder : subfolders) {
        all.addAll(folder.list(subfolder, free, any -> false).files());
      }
      byTime =
          all.stream()
              .collect(
                  Collectors.groupingBy(Folder.File::modified, TreeMap::new, Collectors.toList()));
    }
    return byTime;
  }

  /** Those beside it, and those in subfolders if it has looked there. */
  private Stream<Folder.File> seen() throws IOException {
    return Stream.concat(byTime().values().stream(), Stream.ofNullable(below))
        .flatMap(List::stream);
  }

  private static boolean related(String name, Folder.File file) {
    return file.name()
        .substring(file.name().lastIndexOf('/') + 1)
        .contains(Iterables.get(Splitter.on('.').split(FilenameUtils.getName(name)), 0));
  }

  /** The file beside it. A rename keeps a file's time, and growth only raises it. */
  Optional<Folder.File> beside(String name, FileMark mark) throws IOException {
    List<Folder.File> same = byTime().getOrDefault(mark.modified, List.of());
    Stream<Folder.File> untouched =
        same.stream().filter(file -> file.size() == mark.size).limit(MAX_TRIES);
    if (searchesLeft-- <= 0) {
      return first(name, mark, untouched);
    }
    List<Folder.File> later =
        byTime().tailMap(mark.modified, true).values().stream().flatMap(List::stream).toList();
    Stream<Folder.File> likely =
        later.stream().filter(file -> file.inode() == mark.inode || related(name, file));
    return first(
        name,
        mark,
        Streams.concat(likely.limit(MAX_TRIES), untouched, later.stream().limit(MAX_TRIES)));
  }

  /** The file in a subfolder, such as an archive. */
  Optional<Folder.File> below(String name, FileMark mark) throws IOException {
    if (searchesLeft < 0) {
      return Optional.empty();
    }
    if (below == null) {
      below =
          folder.below(any -> true).stream().filter(file -> globs.isOutside(file.name())).toList();
    }
    return first(
        name,
        mark,
        below.stream()
            .filter(file -> file.modified() >= mark.modified && related(name, file))
            .limit(MAX_TRIES));
  }

  private Optional<Folder.File> first(String name, FileMark mark, Stream<Folder.File> candidates) {
    return candidates
        .filter(
            file -> file.size() >= mark.end && !file.name().equals(name) && free.test(file.name()))
        // A file with no record yet starts like any other.
        .filter(file -> mark.hasRecords || (file.inode() == mark.inode && mark.inode != 0))
        .sorted(Comparator.comparing(file -> file.inode() != mark.inode))
        .filter(file -> startsAs(file, mark))
        .findFirst();
  }

  private boolean startsAs(Folder.File file, FileMark mark) {
    try (OpenFile open = files.open(folder.open(file.name()), file.size())) {
      return mark.goesOnIn(open);
    } catch (IOException e) {
      // What is not found becomes a gap.
      return false;
    }
  }

  /**
   * A later file whose name is of the same kind, and which nothing follows.
   *
   * @param watched if not, there was time for rotations of any name, and the ending is enough
   */
  Optional<Folder.File> another(String name, Folder.File found, boolean watched)
      throws IOException {
    return seen()
        .filter(
            file ->
                file.modified() > found.modified()
                    && file.size() > 0
                    && ((related(name, file) && file.name().length() == found.name().length())
                        || (!watched
                            && FilenameUtils.isExtension(
                                file.name(), FilenameUtils.getExtension(found.name()))))
                    && free.test(file.name())
                    && !globs.takes(file.name()))
        .findFirst();
  }

  /**
   * The files of later rotations, which no poll has seen. They differ from this one only in the
   * digits that its rotation added.
   */
  List<Folder.File> after(String name, Folder.File found) throws IOException {
    String start = Strings.commonPrefix(name, found.name());
    String end =
        Strings.commonSuffix(
            name.substring(start.length()), found.name().substring(start.length()));
    Function<String, String> middle =
        text -> text.substring(start.length(), text.length() - end.length());
    String form = DIGIT.removeFrom(middle.apply(found.name()));
    if (DIGIT.matchesAnyOf(middle.apply(name))) {
      // Those digits may be what tells one station's files from another's.
      return List.of();
    }
    return seen()
        .filter(file -> file.modified() >= found.modified() && free.test(file.name()))
        .filter(
            file ->
                file.name().length() > start.length() + end.length()
                    && file.name().startsWith(start)
                    && file.name().endsWith(end))
        .filter(file -> DIGIT.removeFrom(middle.apply(file.name())).equals(form))
        .toList();
  }
}
