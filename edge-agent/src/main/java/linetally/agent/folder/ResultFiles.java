package linetally.agent.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;
import linetally.agent.event.JsonObjects;
import linetally.agent.intake.Batch;
import linetally.agent.intake.Inlet;
import linetally.agent.intake.Item;
import linetally.agent.intake.RecordShape;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Reads one result file as a stream, and records what is new in it. */
public final class ResultFiles {
  public static final long MAX_BYTES = 1L << 30;
  static final String WRONG_ENCODING =
      "It has bytes that do not fit the source's encoding. Set encoding to what the station writes,"
          + " such as windows-1252.";

  private static final int BATCH = 500;
  private static final int BATCH_CHARACTERS = 512 * 1024;
  private static final int MAX_CAUSES = 20;

  /** The first records of a file: how many, and a digest of them. */
  record Prefix(long records, String digest) {
    static final Prefix NONE = new Prefix(0, "");
  }

  /**
   * What a first pass over a file found.
   *
   * @param grown whether it still starts with the records that were read before
   * @param whole the finished records
   * @param fault why no record at all can be read, or nothing
   */
  record Survey(boolean grown, Prefix whole, String fault) {}

  /**
   * What a file added.
   *
   * @param causes why the first few unreadable records were
   */
  public record Result(Inlet.Counts counts, List<String> causes) {}

  private final RecordShape shape;
  private final Charset encoding;

  ResultFiles(RecordShape shape, Charset encoding) {
    this.shape = shape;
    this.encoding = encoding;
  }

  /**
   * Whether a text holds what the decoder puts for bytes that do not fit, or half of a UTF-16
   * character.
   */
  static boolean garbled(String text) {
    return text.indexOf('\uFFFD') >= 0 || text.indexOf(0) >= 0;
  }

  String settings() {
    return shape.settings() + encoding;
  }

  /** Records a file that is complete. */
  public Result recordWhole(Path file, String name, Inlet inlet, Consumer<String> progress)
      throws IOException {
    return record(file, name, survey(file, name, Prefix.NONE, true), 0, false, inlet, progress);
  }

  /**
   * Reads without recording.
   *
   * @param settled whether the writer is done, so that an unfinished last record counts too
   */
  Survey survey(Path file, String name, Prefix before, boolean settled) throws IOException {
    class Pass implements FileRecords {
      final Hasher all = Hashing.sha256().newHasher();
      final Hasher start = Hashing.sha256().newHasher();
      long records;
      boolean stopped;
      boolean anyReadable;
      String firstCause = "";

      @Override
      public void take(Item item, boolean unfinished) {
        stopped |= unfinished && !settled;
        if (!stopped) {
          String text = item.id() + "\n" + item.time() + item.data();
          all.putString(text, UTF_8);
          if (records++ < before.records()) {
            start.putString(text, UTF_8);
          }
          anyReadable |= !item.isUnreadable();
          firstCause = firstCause.isEmpty() ? item.detail() : firstCause;
        }
      }
    }
    Pass pass = new Pass();
    try {
      read(file, name, pass);
    } catch (BadEvent e) {
      // A later header can be at fault. The rows above it are still good.
      pass.take(fileFault(file, name, name + ": " + e.getMessage()), true);
      if (!pass.anyReadable) {
        return new Survey(true, Prefix.NONE, settled ? name + ": " + e.getMessage() : "");
      }
    }
    if (!pass.anyReadable && pass.records > 1) {
      // A wrong setting would otherwise make a case of every row.
      return new Survey(
          true,
          Prefix.NONE,
          settled
              ? "None of the file's %d records can be read. %s"
                  .formatted(pass.records, pass.firstCause)
              : "");
    }
    return new Survey(
        before.records() == 0 || digest(pass.start).equals(before.digest()),
        new Prefix(pass.records, digest(pass.all)),
        "");
  }

  private static String digest(Hasher hasher) {
    return hasher.hash().toString().substring(0, 32);
  }

  private static Item fileFault(Path file, String name, String cause) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      String start = new String(in.readNBytes(32 * 1024), UTF_8);
      return Item.unreadable(name + "\n" + Ascii.truncate(start, 1_024, ""), start, cause);
    }
  }

  /**
   * Records the records that a survey found, but for the first few.
   *
   * @param growing whether the file has been seen to grow, so that a last line with no end may be
   *     cut off
   */
  Result record(
      Path file,
      String name,
      Survey survey,
      long skip,
      boolean growing,
      Inlet inlet,
      Consumer<String> progress)
      throws IOException {
    class Pass implements FileRecords {
      final List<String> causes = new ArrayList<>();
      Inlet.Counts counts = Inlet.Counts.NONE;
      Batch batch = new Batch();
      long records;
      int characters;

      @Override
      public void take(Item item, boolean unfinished) throws IOException {
        if (++records > skip && records <= survey.whole().records()) {
          add(
              unfinished && growing && !item.isUnreadable()
                  ? item.ambiguous(
                      "It is the last line of "
                          + name
                          + ", and has no line end, so its last cell may be cut off.")
                  : item);
        }
      }

      void add(Item item) throws IOException {
        batch.add(item);
        if (item.isUnreadable() && causes.size() < MAX_CAUSES) {
          causes.add(item.detail());
        }
        characters += item.data().toString().length();
        if (batch.items().size() == BATCH || characters > BATCH_CHARACTERS) {
          flush();
        }
      }

      void flush() throws IOException {
        if (!batch.items().isEmpty()) {
          if (!inlet.hasRoom()) {
            throw new IOException("the agent's disk is down to its reserve");
          }
          counts = counts.plus(inlet.commit(batch));
          progress.accept("Read " + records + " of " + survey.whole().records() + " records");
        }
        batch = new Batch();
        characters = 0;
      }
    }
    Pass pass = new Pass();
    if (!survey.fault().isEmpty()) {
      pass.add(fileFault(file, name, survey.fault()));
    } else if (survey.whole().records() > skip) {
      try {
        read(file, name, pass);
      } catch (BadEvent e) {
        pass.take(fileFault(file, name, name + ": " + e.getMessage()), true);
      }
    }
    pass.flush();
    return new Result(pass.counts, pass.causes);
  }

  private void read(Path file, String name, FileRecords sink) throws IOException, BadEvent {
    try (BOMInputStream bytes = BOMInputStream.builder().setPath(file).get()) {
      // Bytes that do not fit become U+FFFD, so that they spoil only their own record.
      Reader text = new InputStreamReader(bytes, bytes.hasBOM() ? UTF_8 : encoding);
      if (FilenameUtils.isExtension(Ascii.toLowerCase(name), "json", "jsonl", "ndjson")) {
        readJson(new JsonObjects(text, EventForm.MAX_BYTES), name, sink);
      } else {
        new CsvRecords(shape, name, text).read(sink);
      }
    }
  }

  private void readJson(JsonObjects objects, String name, FileRecords sink) throws IOException {
    for (JsonObjects.Item item = objects.next(); item != null; ) {
      JsonObjects.Item next = objects.next();
      String place = name + ", line " + item.line();
      if (item instanceof JsonObjects.Item.Text text) {
        sink.take(
            garbled(text.json())
                ? Item.unreadable(text.json(), text.json(), place + ": " + WRONG_ENCODING)
                : shape.read(text.json(), place, Map.of()),
            false);
      } else if (item instanceof JsonObjects.Item.Unreadable broken) {
        // After a cut-off object in an array comes only the word that the array is open.
        boolean last =
            next == null
                || (next instanceof JsonObjects.Item.Unreadable end && end.text().isEmpty());
        sink.take(
            Item.unreadable(
                broken.text().isEmpty() ? name : broken.text(),
                broken.text(),
                place + ": " + (garbled(broken.text()) ? WRONG_ENCODING : broken.cause())),
            last);
      }
      item = next;
    }
  }
}
