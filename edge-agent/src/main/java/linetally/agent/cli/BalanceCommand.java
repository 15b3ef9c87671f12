package linetally.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.agent.cli.AgentClient.path;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "balance",
    description = "Holds a period's events against the store. It exits 1 unless they balance.")
final class BalanceCommand extends Reporting {
  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "Such as 2026-09-28T06:00, in the plant's zone, or with an offset.")
  private String from = "";

  @Option(names = "--to", paramLabel = "TIME", description = "The first moment that is left out.")
  private String to = "";

  @Option(
      names = "--shift",
      paramLabel = "NAME",
      description = "A shift of the configuration, in place of the two times.")
  private String shift = "";

  @Option(
      names = "--date",
      paramLabel = "DATE",
      description = "The day on which the shift starts. Default: the last that has begun.")
  private String date = "";

  @Option(
      names = "--quantity",
      paramLabel = "FIELD",
      description = "The field of data to add up. Default: balance.quantity.")
  private String quantity = "";

  @Option(
      names = "--workbook",
      paramLabel = "FILE",
      description = "Also writes the balance as an XLSX file.")
  private @Nullable Path workbook;

  @Override
  public Integer call() throws IOException {
    AgentSettings settings = settings();
    try {
      settings.balance().period(from, to, shift, date, Instant.now());
    } catch (IllegalArgumentException e) {
      throw usage(String.valueOf(e.getMessage()));
    }
    String query =
        path("from=%s&to=%s&shift=%s&date=%s&quantity=%s", from, to, shift, date, quantity);
    try (AgentClient agent = AgentClient.running(settings)) {
      JsonNode drawn =
          agent.work("/v1/balance?" + query, InputStream.nullInputStream(), this::progress);
      String path = "/v1/balance/" + drawn.path("id").asText();
      try (InputStream in = agent.download(path)) {
        if (json()) {
          new InputStreamReader(in, UTF_8).transferTo(out());
          out().println();
        } else {
          print(Json.MAPPER.createParser(in));
        }
      }
      if (workbook != null) {
        try (InputStream in = agent.download(path + "?format=xlsx");
            OutputStream file = new FileOutputStream(workbook.toFile())) {
          in.transferTo(file);
        }
      }
      return drawn.path("result").asText().equals("balanced") ? 0 : 1;
    }
  }

  /** The remarks come last, and are printed as they come. */
  private void print(JsonParser parser) throws IOException {
    ObjectReader values =
        Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    ObjectNode head = Json.object();
    parser.nextToken();
    for (String field = parser.nextFieldName();
        !field.equals("remarks");
        field = parser.nextFieldName()) {
      parser.nextToken();
      head.set(field, values.readTree(parser));
    }
    println(head.path("title").asText());
    stationCounts(head);
    sums(head, "events", "Events");
    if (head.path("lines")
        .valueStream()
        .flatMap(line -> line.path("quantity").valueStream())
        .anyMatch(sum -> sum.decimalValue().signum() != 0)) {
      sums(head, "quantity", "Sum of " + head.path("quantity_field").asText());
    }
    out().println();
    for (parser.nextToken(); parser.nextToken() == JsonToken.START_OBJECT; ) {
      JsonNode remark = values.readTree(parser);
      String fields =
          Stream.of(remark.has("part") ? "part" : "id", "source", "detail", "action_id")
              .map(field -> remark.path(field).asText())
              .filter(text -> !text.isEmpty())
              .collect(Collectors.joining("  "));
      printText("%-10s  %s", remark.path("kind").asText(), fields);
    }
    head.path("notes").forEach(note -> println(Table.printable(note.asText())));
    println(head.path("verdict").asText());
  }

  private void stationCounts(JsonNode head) {
    out().println();
    println("The stations' own counts");
    Table table = new Table("route", "source", "made");
    for (JsonNode line : Iterables.concat(head.path("lines"), List.of(head.path("total")))) {
      table.row(
          List.of(
              line.path("route").asText("all"),
              line.path("source").asText(),
              line.path("station_count").asText("not checked")));
    }
    table.print(out());
  }

  private void sums(JsonNode head, String unit, String title) {
    out().println();
    println(Table.printable(title));
    Table table =
        new Table(
            "route,source,recorded,by store,by person,waiting,in doubt,held,failed,cancelled,remediated,delivered,in the store"
                .split(","));
    for (JsonNode line : Iterables.concat(head.path("lines"), List.of(head.path("total")))) {
      table.row(
          Streams.concat(
                  Stream.of(line.path("route").asText("all"), line.path("source").asText()),
                  line.path(unit).valueStream().map(Json::text),
                  Stream.of(line.path("stored").path(unit))
                      .map(stored -> stored.isNumber() ? Json.text(stored) : "not checked"))
              .toList());
    }
    table.print(out());
  }
}
