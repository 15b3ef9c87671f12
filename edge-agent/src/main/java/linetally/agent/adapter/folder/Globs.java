package linetally.agent.adapter.folder;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.source.record.Format;
import linetally.agent.support.settings.Section;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;
import org.jspecify.annotations.Nullable;

/**
 * Which files a source takes, by their paths below its folder. In one name, {@code *} is any text
 * and {@code ?} any character. The name {@code **} stands for any number of folders.
 *
 * @param topOnly whether the site has said, with ./, that subfolders are none of this source's
 */
public record Globs(List<String> texts, boolean topOnly) {
  /** Folders of the operating system, which no user may read. */
  private static final Set<String> SYSTEM =
      Set.of("lost+found", "system volume information", "$recycle.bin");

  private static final Pattern ROTATED = Pattern.compile("(.*?[^-._\\d])[-._]\\d[-._\\d]*+");

  static Globs read(Section section, @Nullable Format format) {
    List<String> usual =
        format == null ? List.of("*.csv", "*.json", "*.jsonl") : format.usualFiles();
    return new Globs(
        section.has("files")
            ? section.list("files").stream().map(glob -> glob.as(Globs::checked)).toList()
            : usual,
        section.list("files").stream().anyMatch(glob -> glob.text().matches("\\.[/\\\\].*")));
  }

  private static String checked(String given) {
    String glob = given.replace('\\', '/').replaceFirst("^\\./", "");
    if (glob.length() > 200 || steps(glob).stream().anyMatch(step -> step.matches("\\.{0,2}"))) {
      throw new IllegalArgumentException(
          "write a path below the source's folder, such as *.csv or **/*.xml");
    }
    return glob.replaceAll("(\\*\\*/)+", "**/");
  }

  private static List<String> steps(String path) {
    return Splitter.on('/').splitToList(path);
  }

  boolean takes(String name) {
    return matches(name, true);
  }

  /** The name of a file that it takes, if this one is that with a number behind it. */
  Optional<String> unrotated(String name) {
    Matcher parts = ROTATED.matcher(name);
    return parts.matches() && takes(parts.group(1))
        ? Optional.of(parts.group(1))
        : Optional.empty();
  }

  boolean takesOrRotated(String name) {
    return takes(name) || unrotated(name).isPresent();
  }

  boolean takesInSomeFolder(String name) {
    return new Globs(Lists.transform(texts, FilenameUtils::getName), true).takes(name);
  }

  /** Whether a folder may have files that it takes, at any depth. */
  boolean reaches(String folder) {
    return matches(folder, false);
  }

  private boolean matches(String path, boolean isFile) {
    List<String> names = steps(path);
    return names.stream().noneMatch(name -> name.startsWith(".") || name.startsWith("~"))
        && names.stream().map(Ascii::toLowerCase).noneMatch(SYSTEM::contains)
        && texts.stream().anyMatch(glob -> matches(steps(glob), names, isFile));
  }

  private static boolean matches(List<String> glob, List<String> names, boolean isFile) {
    if (glob.isEmpty() || names.isEmpty()) {
      return names.isEmpty() && glob.isEmpty() == isFile;
    }
    List<String> restOfGlob = glob.subList(1, glob.size());
    List<String> rest = names.subList(1, names.size());
    return glob.get(0).equals("**")
        ? (isFile && restOfGlob.isEmpty())
            || matches(restOfGlob, names, isFile)
            || matches(glob, rest, isFile)
        : FilenameUtils.wildcardMatch(names.get(0), glob.get(0), IOCase.INSENSITIVE)
            && matches(restOfGlob, rest, isFile);
  }

  /**
   * The name that a file would have in the nearest folder above, whose files it takes; if it does
   * not take it.
   */
  Optional<String> takenAbove(String name) {
    String place = name;
    while (!takes(name) && place.contains("/")) {
      String above = folderOf(folderOf(place));
      place = (above.isEmpty() ? "" : above + "/") + FilenameUtils.getName(name);
      if (takes(place)) {
        return Optional.of(place);
      }
    }
    return Optional.empty();
  }

  boolean hasAnyDepth() {
    return texts.stream().anyMatch(glob -> glob.contains("**"));
  }

  boolean hasSubfolders() {
    return texts.stream().anyMatch(glob -> glob.contains("/") || glob.equals("**"));
  }

  /** The folder of a file, which is empty at the top. */
  static String folderOf(String name) {
    return name.substring(0, Math.max(0, name.lastIndexOf('/')));
  }

  /** Whether a file lies in a subfolder that the source does not look into. */
  boolean isOutside(String name) {
    return name.contains("/") && !reaches(folderOf(name));
  }

  @Override
  public String toString() {
    return String.join(", ", texts);
  }
}
