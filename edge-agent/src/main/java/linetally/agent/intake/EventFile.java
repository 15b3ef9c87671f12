package linetally.agent.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import linetally.agent.event.EventForm;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the events of a JSON or JSON Lines text as a stream: objects one after another, over any
 * number of lines, with or without an array around them. It only finds where each starts and ends.
 */
public final class EventFile {
  /** What stands at one place of the file. */
  public sealed interface Item {
    long line();

    record Text(long line, String json) implements Item {}

    record Unreadable(long line, String cause) implements Item {}
  }

  private final PushbackReader reader;
  private long line = 1;
  private int column;

  public EventFile(InputStream in) throws IOException {
    InputStream text =
        BOMInputStream.builder().setInputStream(in).setByteOrderMarks(ByteOrderMark.UTF_8).get();
    this.reader =
        new PushbackReader(new BufferedReader(new InputStreamReader(text, UTF_8.newDecoder())));
  }

  /**
   * The next event, or null at the end.
   *
   * @throws CharacterCodingException if the text is not UTF-8
   */
  public @Nullable Item next() throws IOException {
    int c = read();
    while (c >= 0 && (Character.isWhitespace(c) || "[],".indexOf(c) >= 0)) {
      c = read();
    }
    if (c < 0) {
      return null;
    }
    long start = line;
    if (c == '{') {
      return object(start, column);
    }
    while (c >= 0 && c != '\n') {
      c = read();
    }
    return new Item.Unreadable(start, "An event is a JSON object, which starts with {.");
  }

  /** Whether the text has nothing more to give right now. It reads past the spaces that it has. */
  public boolean waiting() throws IOException {
    while (reader.ready()) {
      int c = read();
      if (c >= 0 && !Character.isWhitespace(c)) {
        reader.unread(c);
        column--;
        return false;
      }
      if (c < 0) {
        break;
      }
    }
    return true;
  }

  private Item object(long start, int indent) throws IOException {
    StringBuilder text = new StringBuilder("{");
    boolean inString = false;
    boolean escaped = false;
    int last = '{';
    for (int depth = 1; depth > 0; ) {
      int c = read();
      // A line that was cut off must not swallow the events on the lines after it.
      boolean nextEvent =
          c == '{'
              && column == 1
              && indent == 1
              && (text.indexOf("\n") == text.length() - 1
                  ? text.length() > 3
                  : "[:,".indexOf(last) < 0);
      if (c < 0 || nextEvent || (inString && c == '\n')) {
        if (nextEvent) {
          reader.unread(c);
          column = 0;
        }
        return new Item.Unreadable(
            start, "The event is cut off: a quote or a brace is not closed.");
      }
      if (inString) {
        inString = escaped || c != '"';
        escaped = !escaped && c == '\\';
      } else {
        inString = c == '"';
        depth += c == '{' ? 1 : c == '}' ? -1 : 0;
      }
      last = Character.isWhitespace(c) ? last : c;
      if (text.length() <= EventForm.MAX_BYTES) {
        text.append((char) c);
      }
    }
    return text.length() > EventForm.MAX_BYTES
        ? new Item.Unreadable(start, "The event is larger than the limit of 256 KiB.")
        : new Item.Text(start, text.toString());
  }

  private int read() throws IOException {
    int c = reader.read();
    column++;
    if (c == '\n') {
      line++;
      column = 0;
    }
    return c;
  }
}
