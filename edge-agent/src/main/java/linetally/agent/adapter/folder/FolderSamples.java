package linetally.agent.adapter.folder;

import com.google.common.collect.Lists;
import com.google.common.collect.Ordering;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.adapter.spi.Source;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.file.FileBytes;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.source.record.SourceRecord;
import org.apache.commons.io.FilenameUtils;

/** Reads a folder for {@code check} and {@code preview}. It follows no file. */
record FolderSamples(
    Folder folder, FolderSource.Settings settings, Globs globs, ResultFiles files) {
  private static final int COUNT = 5;
  private static final int MAX_FOLDERS = 200;

  /** A few of the newest files, the newest first, without listing a whole tree. */
  private List<Folder.File> newest() throws IOException {
    List<Folder.File> found = new ArrayList<>();
    Deque<String> next = new ArrayDeque<>(List.of(""));
    for (int listed = 0;
        listed < MAX_FOLDERS && !next.isEmpty() && (listed < 2 || found.size() < COUNT);
        listed++) {
      Folder.Listing listing = folder.list(next.pop(), globs::takes, globs::reaches);
      found.addAll(listing.files());
      listing.subfolders().stream()
          .map(name -> Map.entry(name, folder.changedAt(name)))
          .sorted(
              Map.Entry.<String, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
          .forEach(subfolder -> next.push(subfolder.getKey()));
    }
    return Ordering.from(Comparator.comparingLong(Folder.File::modified)).greatestOf(found, COUNT);
  }

  /** Reads the start of the newest files. */
  List<String> check() {
    try {
      List<String> faults = new ArrayList<>();
      for (Folder.File file : newest()) {
        try {
          List<SourceRecord> records = sampleOf(file).items();
          // The writer may be in the middle of a new file.
          boolean isNew = System.currentTimeMillis() - file.changed() / 1_000 < settings.settle();
          if (records.size() == 1
              && records.get(0).isUnreadable()
              && !(isNew && records.get(0).detail().contains("cut off"))) {
            faults.add(records.get(0).detail());
          }
        } catch (IOException e) {
          faults.add(cannotBeRead(file.name(), e));
        }
      }
      return faults;
    } catch (IOException e) {
      return List.of(String.valueOf(e.getMessage()));
    }
  }

  List<String> warnings() {
    try {
      List<Folder.File> found =
          globs.hasSubfolders() ? newest() : folder.list("", globs::takes, any -> false).files();
      return new FolderCheck(folder, globs)
          .warning(found).map(warning -> "T" + warning.substring(1)).stream().toList();
    } catch (IOException e) {
      // The check has said so.
      return List.of();
    }
  }

  List<SourceBatch> sample(Source.Sampling sampling) throws IOException {
    Path given = sampling.file();
    if (given != null) {
      return List.of(
          new FinishedFile(files, nameOf(given), Files.size(given)).sample(FileBytes.of(given)));
    }
    List<SourceBatch> batches = new ArrayList<>();
    for (Folder.File file : Lists.reverse(newest())) {
      batches.add(sampleOf(file));
    }
    return batches;
  }

  private SourceBatch sampleOf(Folder.File file) throws IOException {
    return new FinishedFile(files, file.name(), file.size()).sample(folder.open(file.name()));
  }

  Optional<String> passesOver(Path file) {
    boolean inFolder = file.toAbsolutePath().normalize().startsWith(settings.path());
    return globs.takes(nameOf(file)) || (!inFolder && globs.takesInSomeFolder(nameOf(file)))
        ? Optional.empty()
        : Optional.of("its name does not match the setting files (" + globs + ")");
  }

  /** Its path below the source's folder, or else its last name. */
  String nameOf(Path given) {
    Path whole = given.toAbsolutePath().normalize();
    Path name =
        whole.startsWith(settings.path()) ? settings.path().relativize(whole) : whole.getFileName();
    return FilenameUtils.separatorsToUnix(String.valueOf(name));
  }

  String cannotBeRead(String name, IOException cause) {
    boolean denied = cause instanceof AccessDeniedException;
    String why = denied ? "this user may not read it" : cause.getMessage();
    return "%s in %s cannot be read (%s).".formatted(name, folder, why);
  }
}
