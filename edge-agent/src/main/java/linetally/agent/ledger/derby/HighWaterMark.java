package linetally.agent.ledger.derby;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * What the ledger must hold, in a file beside Derby's. Derby takes a damaged record of its log for
 * the log's end, so it cannot know that by itself.
 *
 * <p>The mark is written after each commit and before anyone is answered, and is synced only now
 * and then. So a power cut can leave it behind the ledger, but never ahead. Two slots in different
 * disk blocks take turns, so that a torn write leaves the other.
 */
final class HighWaterMark implements Closeable {
  static final String FILE = "high-water";
  private static final int SLOT = 4096;
  private static final int BYTES = 3 * Long.BYTES;

  /**
   * The ledger after a commit.
   *
   * @param events how many it has ever recorded
   */
  record Level(long commits, long events) {
    static final Level NONE = new Level(0, 0);
  }

  private final RandomAccessFile file;
  private volatile boolean unsynced;

  HighWaterMark(Path ledger) throws IOException {
    file = new RandomAccessFile(ledger.resolve(FILE).toFile(), "rw");
  }

  /** Gives a ledger its first mark. */
  static void create(Path ledger, Level level) throws IOException {
    try (HighWaterMark mark = new HighWaterMark(ledger)) {
      mark.file.write(new byte[2 * SLOT]);
      mark.write(level);
      mark.sync();
    }
  }

  /** Empty if neither slot can be read. */
  static Optional<Level> read(Path ledger) {
    try (InputStream in = Files.newInputStream(ledger.resolve(FILE))) {
      byte[] both = Arrays.copyOf(in.readNBytes(2 * SLOT), 2 * SLOT);
      return Stream.of(0, SLOT)
          .flatMap(start -> decode(Arrays.copyOfRange(both, start, start + BYTES)).stream())
          .max(Comparator.comparingLong(Level::commits));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private static Optional<Level> decode(byte[] slot) {
    ByteBuffer bytes = ByteBuffer.wrap(slot);
    Level level = new Level(bytes.getLong(), bytes.getLong());
    return Optional.of(level).filter(one -> Arrays.equals(encode(one), slot));
  }

  private static byte[] encode(Level level) {
    ByteBuffer bytes = ByteBuffer.allocate(BYTES).putLong(level.commits()).putLong(level.events());
    CRC32 checksum = new CRC32();
    checksum.update(bytes.array(), 0, bytes.position());
    return bytes.putLong(checksum.getValue()).array();
  }

  void write(Level level) throws IOException {
    file.seek(level.commits() % 2 * SLOT);
    file.write(encode(level));
    unsynced = true;
  }

  /** Any thread may call it. */
  synchronized void sync() throws IOException {
    if (unsynced) {
      unsynced = false;
      file.getFD().sync();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    try (file) {
      sync();
    }
  }
}
