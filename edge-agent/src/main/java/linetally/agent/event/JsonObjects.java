package linetally.agent.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the objects of a JSON or JSON Lines text as a stream: one after another, over any number of
 * lines, with or without an array around them. It only finds where each starts and ends, so that
 * one broken line spoils no other.
 */
public final class JsonObjects {
  /** What stands at one place of the text. */
  public sealed interface Item {
    long line();

    record Text(long line, String json) implements Item {}

    /** The text is as much of it as was kept. */
    record Unreadable(long line, String cause, String text) implements Item {}
  }

  private final Reader reader;
  private final int maxLength;
  private long line = 1;
  private int column;
  private int openArrays;

  /** A character that was read too early, or -1. */
  private int ahead = -1;

  /**
   * Starts to read UTF-8 text.
   *
   * @param maxLength the most characters that one object may have
   */
  public JsonObjects(InputStream in, int maxLength) throws IOException {
    this(
        new BufferedReader(
            new InputStreamReader(
                BOMInputStream.builder().setInputStream(in).get(), UTF_8.newDecoder())),
        maxLength);
  }

  /** Starts to read a text, of which it takes one character at a time. */
  public JsonObjects(Reader text, int maxLength) {
    this.reader = text;
    this.maxLength = maxLength;
  }

  /** Goes on where an earlier reader of the same text stood, after an item. */
  public JsonObjects resumedAt(long lineNumber, int arrays) {
    line = lineNumber;
    openArrays = arrays;
    return this;
  }

  public long line() {
    return line;
  }

  public int openArrays() {
    return openArrays;
  }

  /** Whether it has taken one character past the last item. */
  public boolean readAhead() {
    return ahead >= 0;
  }

  /**
   * The next object, or null at the end.
   *
   * @throws CharacterCodingException if the text is not UTF-8
   */
  public @Nullable Item next() throws IOException {
    int c = read();
    while (c >= 0 && (Character.isWhitespace(c) || "[],\0".indexOf(c) >= 0)) {
      openArrays += c == '[' ? 1 : c == ']' ? -1 : 0;
      c = read();
    }
    long start = line;
    if (c == '{') {
      return object(start, column);
    }
    if (c < 0) {
      boolean cut = openArrays > 0;
      openArrays = 0;
      return cut
          ? new Item.Unreadable(start, "The file ends inside an array, so it was cut short.", "")
          : null;
    }
    StringBuilder text = new StringBuilder();
    for (; c >= 0 && c != '\n'; c = read()) {
      if (text.length() < maxLength) {
        text.append((char) c);
      }
    }
    return new Item.Unreadable(
        start, "This is not a JSON object, which starts with {.", text.toString());
  }

  /** Whether the text has nothing more to give right now. It reads past the spaces that it has. */
  public boolean waiting() throws IOException {
    for (int c; (ahead >= 0 || reader.ready()) && (c = read()) >= 0; ) {
      if (!Character.isWhitespace(c)) {
        unread(c);
        return false;
      }
    }
    return true;
  }

  private Item object(long start, int indent) throws IOException {
    StringBuilder text = new StringBuilder("{");
    boolean inString = false;
    boolean escaped = false;
    boolean oneLine = false;
    int last = '{';
    for (int depth = 1; depth > 0; ) {
      int c = read();
      // A line that was cut off must not swallow the objects on the lines after it.
      boolean nextObject =
          c == '{' && column == 1 && indent == 1 && (oneLine || "[:,".indexOf(last) < 0);
      if (nextObject) {
        unread(c);
      }
      if (c < 0 || nextObject || (inString && c == '\n')) {
        return new Item.Unreadable(
            start, "The object is cut off: a quote or a brace is not closed.", text.toString());
      }
      if (inString) {
        inString = escaped || c != '"';
        escaped = !escaped && c == '\\';
      } else {
        inString = c == '"';
        depth += c == '{' ? 1 : c == '}' ? -1 : 0;
      }
      if (!Character.isWhitespace(c)) {
        last = c;
        oneLine = line == start;
      }
      if (text.length() <= maxLength) {
        text.append((char) c);
      }
    }
    return text.length() > maxLength
        ? new Item.Unreadable(
            start,
            "The object is larger than the limit of " + maxLength / 1024 + " KiB.",
            text.toString())
        : new Item.Text(start, text.toString());
  }

  private int read() throws IOException {
    int c = ahead >= 0 ? ahead : reader.read();
    ahead = -1;
    column++;
    if (c == '\n') {
      line++;
      column = 0;
    }
    return c;
  }

  private void unread(int c) {
    ahead = c;
    column--;
  }
}
