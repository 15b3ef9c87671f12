package linetally.agent.stations;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import linetally.agent.adapter.folder.Folder;
import linetally.agent.source.file.FileBytes;

/** A share in memory, whose file times come from the simulated clock. */
public final class MemoryFolder implements Folder {
  private record Content(ByteBuffer bytes, long modified, long changed, long inode) {}

  private final SimulatedClock clock;
  private final NavigableMap<String, Content> files = new TreeMap<>();
  private final Map<String, Long> folderTimes = new HashMap<>();
  private long lastTime;
  private long lastRemoval;
  public boolean mounted = true;

  /** How many files all listings have had. */
  public long listed;

  public MemoryFolder(SimulatedClock clock) {
    this.clock = clock;
  }

  private long time() {
    lastTime = Math.max(lastTime + 1, clock.wall() * 1_000);
    return lastTime;
  }

  public void write(String name, String text) {
    write(name, text.getBytes(UTF_8));
  }

  public void write(String name, byte[] bytes) {
    long now = time();
    if (files.put(
            name,
            new Content(
                ByteBuffer.wrap(bytes),
                now,
                now,
                files.containsKey(name) ? files.get(name).inode() : now))
        == null) {
      lastRemoval = 0;
      touch(name);
    }
  }

  public void append(String name, String text) {
    write(name, text(name) + text);
  }

  /** Gives the file other content, and keeps its time. */
  public void replace(String name, String text) {
    files.put(
        name,
        new Content(
            ByteBuffer.wrap(text.getBytes(UTF_8)),
            files.get(name).modified(),
            time(),
            files.get(name).inode()));
  }

  public void rename(String name, String other) {
    Content content = files.remove(name);
    files.put(other, new Content(content.bytes(), content.modified(), time(), content.inode()));
    touch(name);
    touch(other);
  }

  public void remove(String name) {
    files.remove(name);
    lastRemoval = clock.wall();
    touch(name);
  }

  public String text(String name) {
    return files.containsKey(name)
        ? UTF_8.decode(files.get(name).bytes().duplicate()).toString()
        : "";
  }

  /** Whether a file with a name of this pattern has the text. */
  boolean shows(String pattern, String text) {
    return files.keySet().stream()
        .anyMatch(name -> name.matches(pattern) && text(name).contains(text));
  }

  public List<String> names() {
    return List.copyOf(files.keySet());
  }

  private List<File> files(Predicate<String> wanted) {
    return files.keySet().stream().filter(wanted).flatMap(name -> stat(name).stream()).toList();
  }

  @Override
  public Listing list(String subfolder, Predicate<String> wanted, Predicate<String> followed) {
    String prefix = subfolder.isEmpty() ? "" : subfolder + "/";
    List<String> names =
        mounted ? List.copyOf(files.subMap(prefix, prefix + '\uFFFF').keySet()) : List.of();
    listed += names.stream().filter(name -> name.indexOf('/', prefix.length()) < 0).count();
    return new Listing(
        !mounted ? "mount point" : names.isEmpty() && !subfolder.isEmpty() ? "" : "share",
        names.isEmpty(),
        names.stream()
            .filter(name -> name.indexOf('/', prefix.length()) < 0 && wanted.test(name))
            .flatMap(name -> stat(name).stream())
            .toList(),
        names.stream()
            .filter(name -> name.indexOf('/', prefix.length()) > 0)
            .map(name -> name.substring(0, name.indexOf('/', prefix.length())))
            .distinct()
            .filter(followed)
            .toList());
  }

  @Override
  public long changedAt(String subfolder) {
    return mounted ? folderTimes.getOrDefault(subfolder, 0L) : 0;
  }

  /** Notes a new or a lost entry. A folder exists for as long as it has a file. */
  private void touch(String name) {
    String parent = name.substring(0, Math.max(0, name.lastIndexOf('/')));
    boolean empty = !parent.isEmpty() && files.subMap(parent + "/", parent + "/\uFFFF").isEmpty();
    if ((empty ? folderTimes.remove(parent) != null : folderTimes.put(parent, time()) == null)
        && !parent.isEmpty()) {
      touch(parent);
    }
  }

  @Override
  public List<File> below(Predicate<String> wanted) {
    return files(
        name -> name.contains("/") && wanted.test(name.substring(name.lastIndexOf('/') + 1)));
  }

  @Override
  public boolean lostAnEntrySince(String subfolder, long time) {
    return lastRemoval > time;
  }

  @Override
  public Optional<File> stat(String name) {
    return Optional.ofNullable(mounted ? files.get(name) : null)
        .map(
            content ->
                new File(
                    name,
                    content.bytes().limit(),
                    content.modified(),
                    content.changed(),
                    content.inode()));
  }

  @Override
  public FileBytes open(String name) throws IOException {
    if (stat(name).isEmpty()) {
      throw new NoSuchFileException(name);
    }
    ByteBuffer bytes = files.get(name).bytes();
    return new FileBytes() {
      @Override
      public int read(ByteBuffer into, long position) {
        int count = (int) Math.min(into.remaining(), bytes.limit() - position);
        if (count <= 0) {
          return -1;
        }
        into.put(bytes.slice((int) position, count));
        return count;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public String toString() {
    return "results";
  }
}
