package linetally.agent.source.file;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** A result file up to the size at which it was listed, in its encoding and without its padding. */
public final class OpenFile implements Closeable {
  /**
   * How much of a file's start, and of the end of what was read, shows that it has only grown
   * since.
   */
  public static final int SAMPLE = 64 * 1024;

  private static final int BUFFER = 8 * 1024;

  private final FileBytes bytes;
  private final Charset charset;
  private final int start;
  private final long size;
  private final long listedSize;

  /** Why it cannot be read at all, or nothing. */
  String fault = "";

  /** Whether its bytes are the text of a sheet, and not those of the file. */
  boolean isWorkbook;

  /**
   * Opens it, or closes the bytes.
   *
   * @param encoding unless the file has a byte order mark
   */
  OpenFile(FileBytes bytes, long listedSize, Charset encoding) throws IOException {
    this.bytes = bytes;
    this.listedSize = listedSize;
    try {
      ByteOrderMark mark =
          BOMInputStream.builder()
              .setByteArray(range(0, Math.min(4, listedSize)))
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8,
                  ByteOrderMark.UTF_16LE,
                  ByteOrderMark.UTF_16BE,
                  ByteOrderMark.UTF_32LE,
                  ByteOrderMark.UTF_32BE)
              .get()
              .getBOM();
      charset = mark == null ? encoding : Charset.forName(mark.getCharsetName());
      start = mark == null ? 0 : mark.length();
      int unit = charset.name().contains("UTF-32") ? 4 : charset.name().contains("UTF-16") ? 2 : 1;
      size =
          Math.max(
              start, Math.min(listedSize, (withoutPadding(unit == 1) + unit - 1) / unit * unit));
    } catch (IOException e) {
      bytes.close();
      throw e;
    }
  }

  /** A writer may fill its file with NULs ahead of its rows, or end it with DOS's Ctrl-Z. */
  private long withoutPadding(boolean singleBytes) throws IOException {
    for (long end = listedSize, step = 16; end > 0; end -= step, step = SAMPLE) {
      long from = Math.max(0, end - step);
      byte[] last = range(from, end);
      for (int i = last.length; i > 0; i--) {
        if (last[i - 1] != 0 && !(singleBytes && last[i - 1] == 0x1A)) {
          return from + i;
        }
      }
    }
    return 0;
  }

  public long size() {
    return size;
  }

  /** How many NUL bytes follow its text, unless they are too few to have been any. */
  public long zerosAtEnd() {
    return isWorkbook || listedSize - size <= 4 ? 0 : listedSize - size;
  }

  /** Those of the bytes that the file has. */
  public byte[] range(long from, long to) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate((int) (to - from));
    fill(buffer, from);
    return buffer.hasRemaining()
        ? Arrays.copyOf(buffer.array(), buffer.position())
        : buffer.array();
  }

  private int fill(ByteBuffer buffer, long from) throws IOException {
    int filled = 0;
    for (int count; buffer.hasRemaining() && (count = bytes.read(buffer, from + filled)) > 0; ) {
      filled += count;
    }
    return filled;
  }

  /** A digest of the first bytes and those before an offset. It is stored: never change it. */
  public long check(long end) throws IOException {
    long head = Math.min(end, SAMPLE);
    return Hashing.murmur3_128()
        .newHasher()
        .putBytes(range(0, head))
        .putBytes(range(Math.max(head, end - SAMPLE), end))
        .hash()
        .asLong();
  }

  /** A digest of all bytes between two offsets. Those of two ranges add up. It is stored. */
  public long sum(long from, long to) throws IOException {
    long sum = 0;
    for (long at = from; at < to; ) {
      byte[] some = range(at, Math.min(to, at + SAMPLE));
      for (int i = 0; i < some.length; i++) {
        long mixed = (((at + i) << 8) + (some[i] & 0xFF) + 1) * 0x9E3779B97F4A7C15L;
        sum += (mixed ^ (mixed >>> 32)) * 0xBF58476D1CE4E5B9L;
      }
      at += SAMPLE;
    }
    return sum;
  }

  /** Whether so many NUL bytes follow each other between two offsets. */
  boolean hasZeros(long from, long to, int count) throws IOException {
    for (long at = from; at < to; at += SAMPLE) {
      if (Bytes.indexOf(range(at, Math.min(to, at + SAMPLE + count)), new byte[count]) >= 0) {
        return true;
      }
    }
    return false;
  }

  public Charset charset() {
    return charset;
  }

  boolean hasByteOrderMark() {
    return start > 0;
  }

  /** All of a small file. */
  String text(Charset encoding) throws IOException {
    return new String(range(start, size), encoding);
  }

  Text textFrom(long offset) {
    return textFrom(offset, charset);
  }

  Text textFrom(long offset, Charset encoding) {
    return new Text(Math.max(start, offset), encoding);
  }

  @Override
  public void close() throws IOException {
    bytes.close();
  }

  /**
   * The file's characters, with the byte at which each starts. Bytes that do not fit become U+FFFD,
   * so that they spoil only their own record. Half a character at the end is left for later.
   */
  final class Text extends Reader {
    private final CharsetDecoder decoder;

    /** Whether a byte below 128 is that character, which saves nine tenths of the time. */
    private final boolean ascii;

    private final ByteBuffer in;
    private final CharBuffer out = CharBuffer.allocate(2).limit(0);
    private long filledTo;
    private long lastStart;
    private boolean ended;

    private Text(long offset, Charset encoding) {
      decoder =
          encoding
              .newDecoder()
              .onMalformedInput(CodingErrorAction.REPLACE)
              .onUnmappableCharacter(CodingErrorAction.REPLACE);
      ascii =
          encoding.contains(StandardCharsets.US_ASCII)
              && encoding
                  .decode(ByteBuffer.wrap(new byte[] {'a', 0x1B, '\n'}))
                  .toString()
                  .equals("a\u001B\n");
      filledTo = offset;
      in = ByteBuffer.allocate((int) Math.max(8, Math.min(BUFFER, size - offset))).limit(0);
    }

    /** Where the next character starts. */
    long position() {
      return filledTo - in.remaining();
    }

    /** Where the last character started. */
    long lastStart() {
      return lastStart;
    }

    /** Whether a read has found the end. */
    boolean ended() {
      return ended;
    }

    @Override
    public int read() throws IOException {
      if (out.hasRemaining()) {
        return out.get();
      }
      lastStart = position();
      if (in.remaining() < 8 && filledTo < size) {
        in.compact();
        in.limit((int) Math.min(in.capacity(), in.position() + size - filledTo));
        filledTo += fill(in, filledTo);
        in.flip();
      }
      if (ascii && in.hasRemaining() && in.get(in.position()) >= 0) {
        return in.get();
      }
      if (decoder.decode(in, out.clear().limit(1), false).isOverflow() && out.position() == 0) {
        // A surrogate pair.
        decoder.decode(in, out.limit(2), false);
      }
      ended = !out.flip().hasRemaining();
      return ended ? -1 : out.get();
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
      int c = read();
      if (c >= 0) {
        into[offset] = (char) c;
      }
      return c < 0 ? -1 : 1;
    }

    @Override
    public void close() {}
  }
}
