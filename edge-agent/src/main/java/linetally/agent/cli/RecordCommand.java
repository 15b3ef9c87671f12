package linetally.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.agent.cli.AgentClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;
import linetally.agent.event.Json;
import linetally.agent.event.JsonObjects;
import linetally.agent.source.RequestBatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "record",
    description =
        "Records the events of a JSON or JSON Lines file. Giving a file again records nothing"
            + " twice.")
final class RecordCommand extends Reporting {
  private static final int BATCH_BYTES = 2 * 1024 * 1024;
  private static final int MAX_LISTED = 1_000;

  @Parameters(paramLabel = "FILE", description = "The file, or - for standard input.")
  private String file;

  @Option(
      names = "--source",
      paramLabel = "NAME",
      description = "Reads the file as this folder source would.")
  private @Nullable String source;

  private final List<Long> lines = new ArrayList<>();
  private final ByteArrayOutputStream batch = new ByteArrayOutputStream();
  private final ArrayNode listed = Json.MAPPER.createArrayNode();
  private long recorded;
  private long repeats;
  private long refused;

  @Override
  public Integer call() throws IOException {
    return source == null ? recordEvents() : recordAs(source);
  }

  private int recordAs(String name) throws IOException {
    try (InputStream in = open();
        AgentClient agent = AgentClient.running(settings())) {
      String call =
          path(
              "/v1/sources/file?source=%s&name=%s",
              name, Path.of(file).toAbsolutePath().toString());
      JsonNode result = agent.work(call, in, this::progress);
      result.path("causes").forEach(cause -> err().println(Table.printable(cause.asText())));
      report(
          result,
          () ->
              printf(
                  "Recorded %s, already recorded %s, held as conflicts %s, unreadable %s%s.%n",
                  result.path("recorded"),
                  result.path("repeats"),
                  result.path("conflicts"),
                  result.path("unreadable"),
                  result.path("skipped").asLong() > 0
                      ? ", skipped " + result.path("skipped")
                      : ""));
      return result.path("conflicts").asLong() + result.path("unreadable").asLong() == 0 ? 0 : 1;
    }
  }

  private int recordEvents() throws IOException {
    try (InputStream in = open();
        AgentClient agent = AgentClient.running(settings())) {
      JsonObjects events = new JsonObjects(in, EventForm.MAX_BYTES);
      for (JsonObjects.Item item = events.next(); item != null; item = events.next()) {
        take(item);
        // A pipe that has fallen quiet must not hold its last events back.
        if (lines.size() == RequestBatch.MAX_EVENTS
            || batch.size() > BATCH_BYTES
            || events.waiting()) {
          send(agent);
        }
      }
      send(agent);
    } catch (CharacterCodingException e) {
      throw new IOException(
          file
              + " is not UTF-8 text. Save it as UTF-8 and give the command again: nothing is"
              + " recorded twice.",
          e);
    }
    if (recorded + repeats + refused == 0) {
      throw new IOException(file + " holds no event.");
    }
    ObjectNode result =
        Json.object().put("recorded", recorded).put("repeats", repeats).put("refused", refused);
    report(
        result.set("results", listed),
        () -> {
          if (listed.size() == 1 && refused == 0) {
            println(listed.get(0).path("action_id").asText());
          }
          printf("Recorded %d, already recorded %d, refused %d.%n", recorded, repeats, refused);
        });
    return refused == 0 ? 0 : 1;
  }

  private InputStream open() throws IOException {
    if (file.equals("-")) {
      return System.in;
    }
    requireReadable(Path.of(file));
    return new FileInputStream(file);
  }

  private void take(JsonObjects.Item item) {
    if (item instanceof JsonObjects.Item.Text text) {
      byte[] json = text.json().getBytes(UTF_8);
      try {
        // One event that is not JSON would spoil the array around it.
        EventForm.parse(json, 0, json.length);
        batch.write(lines.isEmpty() ? '[' : ',');
        batch.writeBytes(json);
        lines.add(item.line());
      } catch (BadEvent e) {
        refuse(item, e.kind() == BadEvent.Kind.TOO_LARGE ? 413 : 400, e.getMessage());
      }
    } else {
      refuse(item, 400, ((JsonObjects.Item.Unreadable) item).cause());
    }
  }

  private void refuse(JsonObjects.Item item, int status, String detail) {
    count(item.line(), Json.object().put("status", status).put("detail", detail));
  }

  private void send(AgentClient agent) throws IOException {
    if (lines.isEmpty()) {
      return;
    }
    batch.write(']');
    JsonNode results = agent.call("POST", "/v1/record", batch.toByteArray()).path("results");
    for (int i = 0; i < lines.size(); i++) {
      count(lines.get(i), (ObjectNode) results.get(i));
    }
    lines.clear();
    batch.reset();
    progress("Read " + (recorded + repeats + refused) + " events");
  }

  private void count(long line, ObjectNode result) {
    switch (result.path("status").asInt()) {
      case 201 -> recorded++;
      case 200 -> repeats++;
      default -> {
        refused++;
        err().println(Table.printable(file + ":" + line + ": " + result.path("detail").asText()));
      }
    }
    if (listed.size() < MAX_LISTED) {
      listed.add(result.put("line", line));
    }
  }
}
