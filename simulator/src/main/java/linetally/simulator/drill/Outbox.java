package linetally.simulator.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import linetally.simulator.plant.Jsons;

/**
 * A usual gateway's durable queue: a file of events, and a file that says how far they are done.
 */
final class Outbox {
  private static final int CAPACITY = 1_000_000;

  private final List<JsonNode> events = new ArrayList<>();
  private final Set<String> ids = new HashSet<>();
  private final RandomAccessFile log;
  private final RandomAccessFile cursor;
  private int done;

  Outbox(Path folder, String row) throws IOException {
    Path file = folder.resolve(row + ".events");
    log = new RandomAccessFile(file.toFile(), "rwd");
    cursor = new RandomAccessFile(folder.resolve(row + ".cursor").toFile(), "rwd");
    String text = Files.readString(file);
    // A kill can leave half a line, which was never acknowledged.
    String whole = text.substring(0, text.lastIndexOf('\n') + 1);
    whole.lines().map(Jsons::parse).forEach(this::remember);
    log.setLength(whole.getBytes(UTF_8).length);
    log.seek(log.length());
    done = cursor.length() == 0 ? 0 : cursor.readInt();
  }

  private boolean remember(JsonNode event) {
    return ids.add(event.path("id").asText()) && events.add(event);
  }

  /** A repeated id is dropped, so that only delivery can count a part twice. */
  synchronized void add(JsonNode batch) throws IOException {
    if (events.size() + batch.size() > CAPACITY) {
      throw new IOException("The outbox is full.");
    }
    log.write(
        batch
            .valueStream()
            .filter(this::remember)
            .map(event -> event + "\n")
            .collect(Collectors.joining())
            .getBytes(UTF_8));
  }

  synchronized List<JsonNode> next(int most) {
    return List.copyOf(events.subList(done, Math.min(events.size(), done + most)));
  }

  synchronized void markDone(int count) throws IOException {
    done += count;
    cursor.seek(0);
    cursor.write(ByteBuffer.allocate(4).putInt(done).array());
  }

  synchronized int waiting() {
    return events.size() - done;
  }

  /** Puts the last events back into the queue. */
  synchronized void sendAgain(int last) throws IOException {
    markDone(-Math.min(done, last));
  }
}
