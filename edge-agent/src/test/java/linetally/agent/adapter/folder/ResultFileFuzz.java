package linetally.agent.adapter.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import linetally.agent.Events;
import linetally.agent.event.BadEvent;
import linetally.agent.source.file.Chunk;
import linetally.agent.source.file.FileBytes;
import linetally.agent.source.file.OpenFile;
import linetally.agent.source.file.Position;
import linetally.agent.source.file.ResultFiles;
import linetally.agent.source.record.Format;
import linetally.agent.source.record.RecordMapping;

/** Any bytes, as a file of each format, are refused in words or read to their end. */
public final class ResultFileFuzz {
  private static final ResultFiles FILES =
      new ResultFiles(
          new RecordMapping(
              Events.section("{id: \"{id}\", time: \"{t}\", numbers: [n]}"), ZoneOffset.UTC),
          UTF_8);

  private ResultFileFuzz() {}

  private record InMemory(ByteBuffer all) implements FileBytes {
    @Override
    public int read(ByteBuffer into, long position) {
      int count = (int) Math.min(into.remaining(), all.limit() - position);
      if (count <= 0) {
        return -1;
      }
      into.put(all.slice((int) position, count));
      return count;
    }

    @Override
    public void close() {}
  }

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    for (Format format : Format.values()) {
      try (OpenFile file = FILES.open(new InMemory(ByteBuffer.wrap(bytes)), bytes.length)) {
        readAll(file, format);
      } catch (BadEvent refused) {
        assertThat(refused.getMessage()).isNotBlank();
      }
    }
  }

  private static void readAll(OpenFile file, Format format) throws IOException, BadEvent {
    for (Position from = Position.START; ; ) {
      Chunk chunk = FILES.read(file, "results", format, from, true);
      FILES.checkReadable(file, "results", format, chunk, true, (layout, rows) -> rows);
      ResultFiles.Records records = FILES.records("results", chunk.rows(), chunk.next(), 0);
      assertThat(records.items())
          .hasSameSizeAs(chunk.rows())
          .allMatch(record -> !record.id().isEmpty());
      if (!chunk.more()) {
        return;
      }
      assertThat(records.next().offset()).isGreaterThan(from.offset());
      from = records.next();
    }
  }
}
