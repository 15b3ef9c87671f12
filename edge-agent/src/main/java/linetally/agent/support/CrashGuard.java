package linetally.agent.support;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;

/**
 * Keeps one record from ending the process at every start. Work on a record leaves a digest in a
 * mapped file while it runs, which costs no system call and outlasts the process. A kill can meet
 * any record once. So a record is refused only when a second process has ended on it.
 */
public final class CrashGuard {
  public static final CrashGuard PROCESS = new CrashGuard();

  /** The file has so many places each for what is running, has ended one run, and has ended two. */
  private static final int PLACES = 64;

  private volatile LongBuffer file = LongBuffer.allocate(3 * PLACES);
  private volatile Set<Long> refused = Set.of();

  CrashGuard() {}

  /** Takes in what the last process has left in the file, and goes on in it. */
  public void open(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, CREATE, READ, WRITE)) {
      int size = 3 * PLACES * Long.BYTES;
      if (channel.size() != size) {
        // A mapped page with no room on the disk would fail later.
        channel.truncate(0).write(ByteBuffer.allocate(size));
      }
      LongBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, size).asLongBuffer();
      for (int place = 0; place < PLACES; place++) {
        long digest = mapped.get(place);
        if (digest != 0) {
          int once = PLACES + Math.floorMod(digest, PLACES);
          mapped.put(mapped.get(once) == digest ? once + PLACES : once, digest).put(place, 0);
        }
      }
      Set<Long> twice = new HashSet<>();
      for (int place = 2 * PLACES; place < 3 * PLACES; place++) {
        twice.add(mapped.get(place));
      }
      refused = twice;
      file = mapped;
    }
  }

  /** What is done with one record. */
  public interface Work<T, E extends Exception> {
    T run() throws E;
  }

  /**
   * Does the work, unless two processes have ended in it. Only the innermost work is blamed.
   *
   * @param kind of the work, and its input. Their hash codes must be the same in each run.
   * @param refusal makes what is thrown, from the cause
   */
  public <T, E extends Exception> T run(
      String kind, Object input, Work<T, E> work, Function<String, E> refusal) throws E {
    long digest =
        ((long) (kind.hashCode() * 2 + 1) << 32) | Integer.toUnsignedLong(input.hashCode());
    if (refused.contains(digest)) {
      throw refusal.apply("the agent has ended twice while it worked on this record");
    }
    int place = Math.floorMod(Thread.currentThread().getId(), PLACES);
    long outer = file.get(place);
    file.put(place, digest);
    try {
      return work.run();
    } finally {
      file.put(place, outer);
    }
  }
}
