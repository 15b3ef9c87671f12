package linetally.agent.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import linetally.agent.files.TempFile;
import linetally.agent.intake.Inlet;
import linetally.agent.intake.RecordShape;
import linetally.agent.intake.Source;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;
import org.jspecify.annotations.Nullable;

/**
 * Polls a folder, which it never writes to. A record's id comes from its fields, so it does not
 * matter how often, or under which name, a file is read. The marks only save work.
 */
public final class FolderSource implements Source {
  public static final List<String> KEYS =
      Stream.concat(
              RecordShape.KEYS.stream(), Stream.of("path", "files", "encoding", "poll", "settle"))
          .toList();

  private static final int MAX_FILES = 50_000;

  /** A poll goes on to the next file only for this long, so that a stop need not wait. */
  private static final long SLICE = SECONDS.toNanos(5);

  /** A file that was read before must keep still this long, in case it is being overwritten. */
  private static final Duration QUIET = Duration.ofMillis(100);

  /** A file's size and time, as the folder lists them. */
  private record Stamp(Path path, long size, long modified) {}

  /**
   * A change that is not settled yet.
   *
   * @param read whether the file has been read since
   * @param growing whether the file has been seen to gain records
   */
  private record Change(Stamp stamp, long seenAt, boolean read, boolean growing) {}

  private final Path folder;
  private final List<String> globs;
  private final long poll;
  private final long settle;
  private final ResultFiles files;
  private final String settings;
  private final Map<String, Change> changes = new HashMap<>();

  /** The files that could not be read at the last try. They go last. */
  private final Set<String> failing = new HashSet<>();

  /** By file: the settled stamp or nothing, then how many records were read, and their digest. */
  private @Nullable Map<String, String> marks;

  public FolderSource(Section section, ZoneId plantZone) {
    folder = section.get("path").path();
    globs =
        section
            .find("files")
            .map(list -> list.list().stream().map(Setting::text).toList())
            .orElse(List.of("*.csv", "*.json", "*.jsonl"));
    poll = section.find("poll").map(Setting::millis).orElse(2_000L);
    settle = MILLISECONDS.toNanos(section.find("settle").map(Setting::millis).orElse(30_000L));
    files =
        new ResultFiles(
            new RecordShape(section, plantZone),
            section.find("encoding").map(Setting::charset).orElse(UTF_8));
    settings = Integer.toHexString(files.settings().hashCode());
  }

  public ResultFiles files() {
    return files;
  }

  @Override
  public List<String> check() {
    try {
      return list().values().stream()
          .map(Stamp::path)
          .filter(file -> !Files.isReadable(file))
          .limit(5)
          .map(file -> "This user may not read " + file + ".")
          .toList();
    } catch (IOException e) {
      return List.of(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public long poll(Inlet inlet) throws IOException {
    if (marks == null) {
      marks = inlet.marks();
    }
    Map<String, Stamp> present = list();
    changes.keySet().retainAll(present.keySet());
    failing.retainAll(present.keySet());
    for (String gone :
        marks.keySet().stream().filter(name -> !present.containsKey(name)).toList()) {
      marks.remove(gone);
      inlet.mark(gone, null);
    }
    long began = System.nanoTime();
    long pause = poll;
    IOException failure = null;
    List<Map.Entry<String, Stamp>> due = new ArrayList<>();
    for (Map.Entry<String, Stamp> file : present.entrySet()) {
      if (!marks.getOrDefault(file.getKey(), "").startsWith(settledMark(file.getValue()) + " ")) {
        due.add(file);
      }
    }
    due.sort(
        Comparator.<Map.Entry<String, Stamp>, Boolean>comparing(
                file -> failing.contains(file.getKey()))
            .thenComparingLong(file -> file.getValue().modified())
            .thenComparing(Map.Entry::getKey));
    for (Map.Entry<String, Stamp> file : due) {
      try {
        visit(file.getKey(), file.getValue(), marks, inlet);
        failing.remove(file.getKey());
      } catch (NoSuchFileException e) {
        changes.remove(file.getKey());
      } catch (IOException e) {
        // One file that cannot be read holds up no other.
        failing.add(file.getKey());
        failure =
            new IOException(
                "%s cannot be read (%s). Check the file, its rights and its size."
                    .formatted(file.getValue().path(), e.getMessage()),
                e);
      }
      if (System.nanoTime() - began > SLICE) {
        pause = 0;
        break;
      }
    }
    if (failure != null) {
      throw failure;
    }
    return pause;
  }

  private String settledMark(Stamp stamp) {
    return settings + ":" + stamp.size() + ":" + stamp.modified();
  }

  private Map<String, Stamp> list() throws IOException {
    Map<String, Stamp> present = new HashMap<>();
    try (DirectoryStream<Path> all = Files.newDirectoryStream(folder)) {
      for (Path file : all) {
        String name = String.valueOf(file.getFileName());
        if (!name.startsWith(".")
            && !name.startsWith("~")
            && globs.stream()
                .anyMatch(glob -> FilenameUtils.wildcardMatch(name, glob, IOCase.INSENSITIVE))) {
          stamp(file)
              .ifPresent(
                  stamp ->
                      present.put(
                          ResultFiles.garbled(name)
                              ? FilenameUtils.getName(file.toUri().getRawPath())
                              : name,
                          stamp));
        }
        if (present.size() > MAX_FILES) {
          throw new IOException("it has more than the limit of 50,000 files; move old ones away");
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      throw new IOException(
          "the folder %s cannot be read (%s). Check that its share is mounted, and its rights."
              .formatted(
                  folder, e instanceof NoSuchFileException ? "it does not exist" : e.getMessage()),
          e);
    }
    return present;
  }

  private static Optional<Stamp> stamp(Path file) throws IOException {
    try {
      BasicFileAttributes facts = Files.readAttributes(file, BasicFileAttributes.class);
      return facts.isRegularFile()
          ? Optional.of(
              new Stamp(file, facts.size(), facts.lastModifiedTime().to(TimeUnit.MICROSECONDS)))
          : Optional.empty();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  /**
   * Reads a file when it has changed, and once more when it has settled. The second read takes an
   * unfinished last record, and a change that a coarse file time has hidden.
   */
  private void visit(String name, Stamp stamp, Map<String, String> marks, Inlet inlet)
      throws IOException {
    Change earlier = changes.get(name);
    boolean steady = earlier != null && earlier.stamp().equals(stamp);
    Change change =
        earlier != null && steady
            ? earlier
            : new Change(stamp, System.nanoTime(), false, earlier != null && earlier.growing());
    changes.put(name, change);
    boolean settled = System.nanoTime() - change.seenAt() >= settle;
    if (change.read() && !settled) {
      return;
    }
    if (stamp.size() > ResultFiles.MAX_BYTES) {
      throw new IOException("it is larger than the limit of 1 GiB");
    }
    List<String> mark = Splitter.on(' ').splitToList(marks.getOrDefault(name, "- 0 "));
    ResultFiles.Prefix before = new ResultFiles.Prefix(Long.parseLong(mark.get(1)), mark.get(2));
    // Both passes must see the same bytes.
    try (InputStream in = Files.newInputStream(stamp.path());
        TempFile local = TempFile.of(in, stamp.size())) {
      Path copy = local.path();
      if (before.records() > 0 && !steady) {
        Uninterruptibles.sleepUninterruptibly(QUIET);
      }
      boolean still = stamp(stamp.path()).equals(Optional.of(stamp));
      ResultFiles.Survey survey = files.survey(copy, name, before, settled && still);
      // A file that is being overwritten can show half of a new row on half of an old one.
      if (!survey.grown() && !still) {
        throw new IOException("it is overwritten whenever it is read");
      }
      boolean growing =
          survey.grown()
              && (change.growing()
                  || (!steady
                      && before.records() > 0
                      && survey.whole().records() > before.records()));
      files.record(
          copy,
          name,
          survey,
          survey.grown() && survey.whole().records() >= before.records() ? before.records() : 0,
          growing,
          inlet,
          progress -> {});
      marks.put(
          name,
          (settled && still ? settledMark(stamp) : "-")
              + " "
              + survey.whole().records()
              + " "
              + survey.whole().digest());
      inlet.mark(name, marks.get(name));
      changes.compute(
          name,
          (same, old) ->
              settled && still ? null : new Change(stamp, change.seenAt(), true, growing));
    }
  }
}
