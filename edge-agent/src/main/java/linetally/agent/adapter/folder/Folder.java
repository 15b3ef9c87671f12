package linetally.agent.adapter.folder;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import linetally.agent.source.file.FileBytes;

/** A folder of result files, which is only ever read. */
public interface Folder {
  int MAX_FILES = 50_000;

  /** The longest path that the ledger can keep. */
  int MAX_NAME = 1_000;

  /**
   * A file as the folder lists it. The times are epoch microseconds, by the clock of the folder's
   * host.
   *
   * @param modified a writer can set this to any time
   * @param changed a writer cannot. It is the same as the other where the system does not keep it.
   * @param inode a rename keeps it, and a copy does not. It is 0 where the system has none.
   */
  record File(String name, long size, long modified, long changed, long inode) {}

  /**
   * Some of the folder's files, up to one more than the limit.
   *
   * @param identity differs for another folder at the same path, such as an empty mount point
   * @param bare whether it has no entry of any kind
   */
  record Listing(String identity, boolean bare, List<File> files, List<String> subfolders) {}

  /**
   * Lists one folder. Every name is the whole path from the top, with slashes.
   *
   * @param subfolder empty for the top
   * @param followed which of its subfolders to name
   */
  Listing list(String subfolder, Predicate<String> wanted, Predicate<String> followed)
      throws IOException;

  /** When a subfolder last gained or lost an entry, or 0 if that cannot be read. */
  long changedAt(String subfolder);

  /** The wanted files among 20,000 entries, of which each subfolder has the same share. */
  List<File> below(Predicate<String> wanted) throws IOException;

  /**
   * Whether the last change to the folder came after a time, in milliseconds, and left no entry
   * behind.
   */
  boolean lostAnEntrySince(String subfolder, long time) throws IOException;

  Optional<File> stat(String name) throws IOException;

  FileBytes open(String name) throws IOException;
}
