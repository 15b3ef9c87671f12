package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Functions;
import com.google.common.collect.Maps;
import com.google.common.collect.Ordering;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import linetally.agent.source.file.FileBytes;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A folder on a disk or a share. */
final class DiskFolder implements Folder {
  private static final int MAX_BELOW = 20_000;
  private static final int LEAST_SHARE = 10;
  private static final int MAX_DEPTH = 4;

  private final Path folder;
  private final String attributes;

  /** The entries whose names are in another encoding, by the names that they get here. */
  private final Map<String, Path> escaped = new HashMap<>();

  private final Set<Path> loops = new HashSet<>();

  DiskFolder(Path folder) {
    this.folder = folder;
    this.attributes =
        folder.getFileSystem().supportedFileAttributeViews().contains("unix")
            ? "unix:isRegularFile,size,lastModifiedTime,ctime,ino"
            : "isRegularFile,size,lastModifiedTime";
  }

  @Override
  public Listing list(String subfolder, Predicate<String> wanted, Predicate<String> followed)
      throws IOException {
    List<File> files = new ArrayList<>();
    List<String> subfolders = new ArrayList<>();
    boolean bare = true;
    Path place = path(subfolder);
    String prefix = subfolder.isEmpty() ? "" : subfolder + "/";
    escaped.keySet().removeIf(name -> Globs.folderOf(name).equals(subfolder));
    try (DirectoryStream<Path> all = Files.newDirectoryStream(place)) {
      for (Iterator<Path> next = all.iterator();
          next.hasNext() && files.size() <= MAX_FILES && subfolders.size() <= MAX_FILES; ) {
        Path file = next.next();
        String name = prefix + file.getFileName();
        if (name.indexOf('\uFFFD') >= 0) {
          name =
              prefix
                  + FilenameUtils.getName(
                      CharMatcher.is('/').trimTrailingFrom(file.toUri().getRawPath()));
          escaped.put(name, file);
        }
        bare = false;
        Optional<File> found = wanted.test(name) ? listed(name, file) : Optional.empty();
        if (found.isPresent()) {
          files.add(found.get());
        } else if (followed.test(name) && Files.isDirectory(file) && !leadsBackUp(file)) {
          subfolders.add(name);
        }
      }
      return new Listing(
          String.valueOf(Files.readAttributes(place, BasicFileAttributes.class).fileKey()),
          bare,
          files,
          subfolders);
    } catch (IOException | DirectoryIteratorException e) {
      if (!subfolder.isEmpty()
          && (e instanceof NoSuchFileException || e instanceof NotDirectoryException)) {
        return new Listing("", true, List.of(), List.of());
      }
      throw new IOException(
          "the folder %s cannot be read (%s). Check that its share is mounted, and its rights."
              .formatted(
                  place,
                  e instanceof NoSuchFileException
                      ? "it does not exist"
                      : e instanceof AccessDeniedException
                          ? "this user may not read it"
                          : e.getMessage()),
          e);
    }
  }

  /**
   * An entry that cannot be looked at is listed all the same, so that its read fails and names it.
   */
  private Optional<File> listed(String name, Path file) throws IOException {
    try {
      return stat(name, file);
    } catch (FileSystemException e) {
      if (!Files.isSymbolicLink(file)) {
        throw e;
      }
      return Optional.of(new File(name, 0, 0, 0, 0));
    }
  }

  private boolean leadsBackUp(Path entry) throws IOException {
    if (!Files.isSymbolicLink(entry)) {
      return false;
    }
    Path target = entry.toRealPath();
    for (Path above = entry.getParent();
        above != null && above.startsWith(folder);
        above = above.getParent()) {
      if (above.toRealPath().startsWith(target)) {
        if (loops.size() < 100 && loops.add(entry)) {
          LoggerFactory.getLogger(DiskFolder.class)
              .warn("The link {} leads back up, so it is not followed.", entry);
        }
        return true;
      }
    }
    return false;
  }

  @Override
  public long changedAt(String subfolder) {
    try {
      return Files.getLastModifiedTime(path(subfolder)).toMillis();
    } catch (IOException e) {
      // Its listing will say why.
      return 0;
    }
  }

  @Override
  public List<File> below(Predicate<String> wanted) throws IOException {
    List<String> all = list("", any -> false, any -> true).subfolders();
    Map<String, Long> times = Maps.toMap(all, name -> path(name).toFile().lastModified());
    List<String> tops =
        Ordering.natural()
            .onResultOf(Functions.forMap(times))
            .greatestOf(all, MAX_BELOW / LEAST_SHARE);
    List<File> files = new ArrayList<>();
    for (String top : tops) {
      Files.walkFileTree(
          path(top),
          Set.of(FileVisitOption.FOLLOW_LINKS),
          MAX_DEPTH,
          new SimpleFileVisitor<>() {
            private int left = MAX_BELOW / tops.size();

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes facts)
                throws IOException {
              String name = FilenameUtils.separatorsToUnix(folder.relativize(file).toString());
              if (name.indexOf('\uFFFD') < 0
                  && name.length() <= MAX_NAME
                  && wanted.test(String.valueOf(file.getFileName()))) {
                listed(name, file).ifPresent(files::add);
              }
              return --left > 0 ? FileVisitResult.CONTINUE : FileVisitResult.TERMINATE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException cause) {
              return FileVisitResult.CONTINUE;
            }
          });
    }
    return files;
  }

  @Override
  public boolean lostAnEntrySince(String subfolder, long time) throws IOException {
    long last = changedAt(subfolder);
    if (last <= time) {
      return false;
    }
    try (DirectoryStream<Path> all = Files.newDirectoryStream(path(subfolder))) {
      for (Path entry : all) {
        // Some file systems keep times to two seconds.
        if (Files.exists(entry)
            && changed(Files.readAttributes(entry, attributes)) / 1_000 >= last - 2_000) {
          return false;
        }
      }
      return true;
    } catch (DirectoryIteratorException e) {
      throw new IOException(e);
    }
  }

  private Path path(String name) {
    Path odd = escaped.get(name);
    int slash = name.lastIndexOf('/');
    return odd != null
        ? odd
        : escaped.isEmpty() || slash < 0
            ? folder.resolve(name)
            : path(name.substring(0, slash)).resolve(name.substring(slash + 1));
  }

  @Override
  public Optional<File> stat(String name) throws IOException {
    return stat(name, path(name));
  }

  private Optional<File> stat(String name, Path file) throws IOException {
    try {
      Map<String, Object> facts = Files.readAttributes(file, attributes);
      return Objects.equals(facts.get("isRegularFile"), true)
          ? Optional.of(
              new File(
                  name,
                  (Long) requireNonNull(facts.get("size")),
                  micros(facts.get("lastModifiedTime")),
                  changed(facts),
                  (Long) facts.getOrDefault("ino", 0L)))
          : Optional.empty();
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private static long changed(Map<String, Object> facts) {
    return micros(facts.getOrDefault("ctime", facts.get("lastModifiedTime")));
  }

  private static long micros(@Nullable Object time) {
    return ((FileTime) requireNonNull(time)).to(TimeUnit.MICROSECONDS);
  }

  @Override
  public FileBytes open(String name) throws IOException {
    return FileBytes.of(path(name));
  }

  @Override
  public String toString() {
    return folder.toString();
  }
}
