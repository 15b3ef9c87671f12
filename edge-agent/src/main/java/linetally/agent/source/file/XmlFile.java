package linetally.agent.source.file;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.event.BadEvent;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.JsonRecords;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.source.record.XmlRecord;

/**
 * Reads an XML file: its root elements, or each of the source's {@code element}. A parser cannot go
 * on in the middle of a document, so this finds where a record starts and ends, and gives it that.
 */
final class XmlFile {
  private static final Pattern DECLARED =
      Pattern.compile("\\s*<\\?xml[^>]*encoding\\s*=\\s*[\"']([A-Za-z][\\w.-]*)[\"']");
  private static final Pattern TAG = Pattern.compile("<(/?)([^?!/\\s>][^\\s/>]*+)");
  private static final Map<String, String> CLOSERS =
      Map.of("<!--", "-->", "<![CDATA[", "]]>", "<?", "?>");

  private final RecordMapping mapping;
  private final String element;
  private final OpenFile.Text in;

  /** The open record. */
  private final StringBuilder text = new StringBuilder();

  private int next;
  private long line;
  private long firstLine;
  private int depth;

  /** Whether the last token has had its closing bracket. */
  private boolean whole;

  private XmlFile(RecordMapping mapping, OpenFile.Text in, long line) throws IOException {
    this.mapping = mapping;
    this.element = mapping.layout().ends().element();
    this.in = in;
    this.line = line;
    this.next = in.read();
  }

  static Chunk read(RecordMapping mapping, OpenFile file, String name, Position from)
      throws IOException, BadEvent {
    Charset charset = charsetOf(file);
    boolean mayBeOne = from.offset() == 0 && mapping.layout().ends().element().isEmpty();
    Chunk whole = mayBeOne ? TextFile.whole(mapping, file, charset, name, Format.XML, from) : null;
    if (whole != null && whole.unfinished() == null) {
      return whole;
    }
    Chunk chunk =
        new XmlFile(mapping, file.textFrom(from.offset(), charset), from.line())
            .read(new ChunkBuilder(mapping, name, from), from);
    return whole != null && (chunk.rows().isEmpty() || chunk.rows().get(0).values() == null)
        ? whole
        : chunk;
  }

  /** A byte order mark comes first, then the declaration if it fits, then the source's encoding. */
  private static Charset charsetOf(OpenFile file) throws IOException {
    Matcher declared =
        DECLARED.matcher(new String(file.range(0, Math.min(file.size(), 4_096)), file.charset()));
    if (file.hasByteOrderMark()
        || !declared.lookingAt()
        || !Charset.isSupported(declared.group(1))) {
      return file.charset();
    }
    Charset own = Charset.forName(declared.group(1));
    if (own.equals(file.charset())) {
      return own;
    }
    String start = new String(file.range(0, Math.min(file.size(), TextFile.MAX_BYTES)), own);
    // The last character may be cut.
    return start.startsWith(declared.group()) && start.lastIndexOf('\uFFFD', start.length() - 2) < 0
        ? own
        : file.charset();
  }

  private Chunk read(ChunkBuilder chunk, Position from) throws IOException {
    StringBuilder passed = new StringBuilder();
    List<String> others = new ArrayList<>();
    while (next >= 0) {
      if (chunk.isFull()) {
        return chunk.full();
      }
      Position before = place(from);
      String token = token();
      Matcher tag = TAG.matcher(token);
      boolean isTag = tag.lookingAt();
      boolean counts =
          isTag && (element.isEmpty() || XmlRecord.withoutPrefix(tag.group(2)).equals(element));
      boolean opens = counts && tag.group(1).isEmpty();
      if (opens && depth > 0 && !element.isEmpty()) {
        chunk.add(unreadable("It is not closed before the next " + element + " begins."), before);
      }
      if (depth == 0
          && !counts
          && !(element.isEmpty()
              && !token.startsWith("<")
              && !JsonRecords.withoutPadding(token).isEmpty())) {
        if (isTag && tag.group(1).isEmpty() && others.size() < 10_000) {
          others.add(tag.group(2));
        }
        passed.append(passed.length() < 1_000 ? token : "");
        continue;
      }
      firstLine = text.isEmpty() ? before.line() : firstLine;
      text.append(text.length() <= TextFile.MAX_BYTES ? token : "");
      depth += opens && !(whole && token.endsWith("/>")) ? 1 : counts && !opens && whole ? -1 : 0;
      if (depth <= 0 && (whole || next >= 0)) {
        chunk.add(row(), place(from));
        others.clear();
        passed.setLength(0);
      }
    }
    if (!text.isEmpty()) {
      return chunk.atEnd(row(), Chunk.Ending.CUT);
    }
    // Behind the last record, one other element is a summary. Two of a kind are records of another
    // name.
    if (others.size() < 2
        || (from.offset() + chunk.size() > 0 && others.lastIndexOf(others.get(0)) == 0)) {
      return chunk.atEnd(null);
    }
    return chunk.atEnd(
        Row.unreadable(
            line,
            passed.toString(),
            "It has no element " + element + ". Check the source's element."),
        Chunk.Ending.CUT);
  }

  private Position place(Position from) {
    return from.at(next < 0 ? in.position() : in.lastStart(), line, 0);
  }

  /** A tag, a comment or the like, or the text up to the next one. */
  private String token() throws IOException {
    StringBuilder token = new StringBuilder();
    boolean isMarkup = next == '<';
    String closer = null;
    int quote = 0;
    whole = false;
    while (next >= 0
        && token.length() <= TextFile.MAX_BYTES
        && (token.isEmpty() || closer != null || next != '<')) {
      int c = next;
      token.append((char) c);
      line += c == '\n' ? 1 : 0;
      next = in.read();
      if (isMarkup) {
        closer = closer == null && token.length() < 10 ? CLOSERS.get(token.toString()) : closer;
        quote = c == quote ? 0 : quote == 0 && (c == '"' || c == '\'') ? c : quote;
        if (c == '>'
            && (closer == null
                ? quote == 0
                : token.indexOf(closer, token.length() - closer.length()) >= 0)) {
          whole = true;
          break;
        }
      }
    }
    return token.toString();
  }

  private Row row() {
    if (text.length() > TextFile.MAX_BYTES) {
      return unreadable("It is larger than the limit of 2 MiB for one record.");
    }
    Row row = TextFile.row(mapping, Format.XML, firstLine, text.toString());
    return row.values() == null ? unreadable(row.fault()) : taken(row);
  }

  private Row unreadable(String fault) {
    return taken(Row.unreadable(firstLine, text.toString(), fault));
  }

  private Row taken(Row row) {
    text.setLength(0);
    depth = 0;
    return row;
  }
}
