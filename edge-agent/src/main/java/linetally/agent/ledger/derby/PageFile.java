package linetally.agent.ledger.derby;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;

/**
 * One of Derby's files of pages, in a copy of a damaged ledger. Derby stops at the first page whose
 * checksum is wrong, so such pages are mended or emptied before it reads the copy. The offsets are
 * those of Derby's StoredPage, AllocPage and FileContainer.
 */
final class PageFile implements Closeable {
  private static final short STORED_PAGE = 117;
  private static final int STATUS = 5;
  private static final int VERSION = 6;
  private static final int NEXT_RECORD = 16;

  /** The file's header lies in its first page, and has a checksum of its own. */
  private static final int HEADER = 109;

  private static final int HEADER_END = 189;
  private static final int PAGE_SIZE = HEADER + 8;

  private static final int CRC_POLYNOMIAL = 0xEDB88320;

  private final RandomAccessFile file;
  private final byte[] empty;
  private final int size;

  /**
   * Opens it, or creates it.
   *
   * @param sameWhenEmpty the file of that name in a new ledger, which need not exist
   */
  PageFile(Path path, Path sameWhenEmpty) throws IOException {
    empty = Files.exists(sameWhenEmpty) ? Files.readAllBytes(sameWhenEmpty) : new byte[0];
    file = new RandomAccessFile(path.toFile(), "rw");
    byte[] start = read(0, HEADER_END);
    boolean whole = mend(start, HEADER, HEADER_END);
    size =
        whole
            ? ByteBuffer.wrap(start).getInt(PAGE_SIZE)
            : empty.length > HEADER_END ? ByteBuffer.wrap(empty).getInt(PAGE_SIZE) : 4096;
  }

  private byte[] read(long from, int length) throws IOException {
    byte[] bytes = new byte[length];
    file.seek(from);
    file.readFully(bytes, 0, (int) Math.max(0, Math.min(length, file.length() - from)));
    return bytes;
  }

  private long pages() throws IOException {
    return (file.length() + size - 1) / size;
  }

  /**
   * Mends each page in which one bit has flipped, and returns the numbers of the other bad ones.
   */
  List<Long> mendBits() throws IOException {
    List<Long> bad = new ArrayList<>();
    for (long number = 0; number < Math.max(2, pages()); number++) {
      byte[] before = read(number * size, size);
      byte[] page = before.clone();
      if (!(number == 0 ? mendFirst(page) : mend(page, 0, size))) {
        bad.add(number);
      } else if (!Arrays.equals(before, page)) {
        write(number, page);
      }
    }
    return bad;
  }

  /** Its checksum is made with zeros in the header's place. */
  private boolean mendFirst(byte[] page) {
    boolean whole = mend(page, HEADER, HEADER_END);
    byte[] header = Arrays.copyOfRange(page, HEADER, HEADER_END);
    Arrays.fill(page, HEADER, HEADER_END, (byte) 0);
    whole &= mend(page, 0, size);
    System.arraycopy(header, 0, page, HEADER, header.length);
    return whole;
  }

  /**
   * For some bytes that end in their CRC-32 as a long. Each flipped bit changes the checksum in its
   * own way, so the difference says which it was. Returns whether they are whole now.
   */
  private static boolean mend(byte[] bytes, int from, int to) {
    int end = to - Long.BYTES;
    long checksum = checksum(bytes, from, end);
    long difference = checksum ^ ByteBuffer.wrap(bytes).getLong(end);
    if (Long.bitCount(difference) <= 1) {
      ByteBuffer.wrap(bytes).putLong(end, checksum);
      return true;
    }
    int change = 1;
    for (int bit = 8 * end - 1; bit >= 8 * from; bit--) {
      change = (change >>> 1) ^ ((change & 1) * CRC_POLYNOMIAL);
      if (Integer.toUnsignedLong(change) == difference) {
        bytes[bit / 8] ^= (byte) (1 << (bit % 8));
        return true;
      }
    }
    return false;
  }

  private static long checksum(byte[] bytes, int from, int to) {
    CRC32 crc = new CRC32();
    crc.update(bytes, from, to - from);
    return crc.getValue();
  }

  /**
   * Puts a page with no rows in a bad one's place. Its version is past any in the log, so that
   * Derby replays nothing on it. The first two pages describe the table, and come from a new
   * ledger.
   */
  void blank(long number) throws IOException {
    ByteBuffer page = ByteBuffer.allocate(size);
    if (number < 2 && empty.length >= 2 * size) {
      page.put(empty, (int) number * size, size);
    } else {
      page.putShort(STORED_PAGE).put(STATUS, (byte) 1).putInt(NEXT_RECORD, 6);
    }
    byte[] summed = page.putLong(VERSION, Long.MAX_VALUE / 2).array().clone();
    if (number == 0) {
      Arrays.fill(summed, HEADER, HEADER_END, (byte) 0);
    }
    write(number, page.putLong(size - Long.BYTES, checksum(summed, 0, size - Long.BYTES)).array());
  }

  /** Does so for a page that the log needs. If the file is too short, more will be needed. */
  void blankForReplay(long number) throws IOException {
    List<Long> bad = mendBits();
    long end = pages();
    for (long page : bad) {
      if (page < 2 || page == number) {
        blank(page);
      }
    }
    for (long page = Math.max(2, end); number >= end && page < 2 * number + 64; page++) {
      blank(page);
    }
  }

  private void write(long number, byte[] page) throws IOException {
    file.seek(number * size);
    file.write(page);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
