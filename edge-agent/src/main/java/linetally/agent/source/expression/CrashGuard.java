package linetally.agent.source.expression;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import linetally.agent.event.BadEvent;

/**
 * Keeps one record from ending the process at every start. Each evaluation leaves a digest in a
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

  /** Returns the place to give to {@link #end}. */
  int begin(String expression, JsonNode record) throws BadEvent {
    long digest =
        ((long) (expression.hashCode() * 2 + 1) << 32) | Integer.toUnsignedLong(record.hashCode());
    if (refused.contains(digest)) {
      throw BadEvent.malformed(
          "the agent has ended twice while it worked on this record. Make the expression simpler");
    }
    int place = Math.floorMod(Thread.currentThread().getId(), PLACES);
    file.put(place, digest);
    return place;
  }

  void end(int place) {
    file.put(place, 0);
  }
}
