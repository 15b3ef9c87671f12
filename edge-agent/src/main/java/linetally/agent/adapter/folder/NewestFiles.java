package linetally.agent.adapter.folder;

import com.google.common.collect.Ordering;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** Finds a few of a source's newest files for a check, without listing a whole tree. */
final class NewestFiles {
  private static final int COUNT = 5;
  private static final int MAX_FOLDERS = 200;

  private NewestFiles() {}

  /** The newest first. */
  static List<Folder.File> of(Folder folder, Globs globs) throws IOException {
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
}
