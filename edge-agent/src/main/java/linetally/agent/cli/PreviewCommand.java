package linetally.agent.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.adapter.spi.Route;
import linetally.agent.adapter.spi.Source;
import linetally.agent.app.Adapters;
import linetally.agent.app.config.Configuration;
import linetally.agent.app.config.ConfiguredRoute;
import linetally.agent.app.config.ConfiguredSource;
import linetally.agent.event.Json;
import linetally.agent.source.preview.Preview;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "preview",
    description =
        "Shows the events that a source would make now, and what would be sent. It records,"
            + " acknowledges and sends nothing, and exits 1 if one would be held.")
final class PreviewCommand extends Reporting {
  @Parameters(index = "0", paramLabel = "SOURCE", description = "Its name in the configuration.")
  private String source;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "A result file, or a message, to read in place of the station's own.")
  private @Nullable Path sample;

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      description = "How long to wait for an MQTT message. Default: 10.")
  private int seconds = 10;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many events to print. Default: 20.")
  private int limit = 20;

  @Override
  public Integer call() throws IOException {
    if (seconds < 0 || seconds > 3_600 || limit < 0) {
      throw usage("--wait is from 0 to 3600, and --limit at least 0.");
    }
    if (sample != null) {
      requireRegular(sample);
    }
    Configuration configuration = Configuration.read(file(), Adapters.TYPES);
    Map<String, ConfiguredSource> all =
        Maps.uniqueIndex(configuration.sources(), ConfiguredSource::name);
    ConfiguredSource chosen = all.get(source);
    if (chosen == null) {
      throw usage(
          "There is no source %s. The sources are: %s."
              .formatted(source, String.join(", ", all.keySet())));
    }
    if (sample == null && chosen.connection() != null) {
      checkOwner(configuration.settings());
    }
    ObjectNode result = preview(configuration, chosen);
    long held = result.path("events").valueStream().filter(PreviewCommand::isHeld).count();
    report(result, () -> print(result, held));
    return held == 0 ? 0 : 1;
  }

  private ObjectNode preview(Configuration configuration, ConfiguredSource chosen)
      throws IOException {
    Map<String, Route> routes = new HashMap<>();
    try (Adapters adapters = new Adapters()) {
      if (chosen.connection() != null && sample == null) {
        adapters.reach(requireNonNull(configuration.connections().get(chosen.connection())));
      }
      for (ConfiguredRoute route : configuration.routesOf(chosen)) {
        routes.put(route.name(), adapters.withoutStore(route));
      }
      Source reader = adapters.source(chosen);
      Optional.ofNullable(sample)
          .flatMap(reader::passesOver)
          .ifPresent(
              why ->
                  err()
                      .println(
                          Table.printable(
                              "The running agent would not read this file, because " + why + ".")));
      return new Preview(configuration.eventsOf(chosen), reader, routes)
          .take(new Source.Sampling(sample, seconds * 1_000L), Integer.MAX_VALUE);
    } finally {
      routes.values().forEach(route -> route.target().close());
    }
  }

  private void print(JsonNode result, long held) {
    JsonNode events = result.path("events");
    // Those that would be held come first, so that the limit hides none of them.
    events
        .valueStream()
        .sorted(Comparator.comparing(event -> !isHeld(event)))
        .limit(limit)
        .forEach(this::print);
    if (events.isEmpty() && result.path("skipped").asLong() == 0) {
      println(
          "The source has no record just now. You can give it a file or a message: edge-agent"
              + " preview SOURCE FILE");
    }
    printf(
        "Would be sent %d, held %d, skipped %s, repeats %s.%s Nothing was recorded or sent.%n",
        events.size() - held,
        held,
        result.path("skipped"),
        result.path("repeats"),
        events.size() > limit ? " Only " + limit + " are shown." : "");
    if (result.path("stopped_early").asBoolean()) {
      println(
          "The preview has read only the first records of a long file, and has stopped before its"
              + " end. The agent reads all of it.");
    }
  }

  private void print(JsonNode event) {
    printText("Event %s", event.path("id").asText());
    Table table = new Table();
    addRows(event, table);
    event.path("also").forEach(also -> addRows(also, table));
    table.print(out());
    out().println();
  }

  private static boolean isHeld(JsonNode event) {
    return event.has("held") || event.path("also").valueStream().anyMatch(also -> also.has("held"));
  }

  private static void addRows(JsonNode event, Table table) {
    for (String field : List.of("type", "time", "data", "route", "held", "detail")) {
      if (event.has(field)) {
        table.row(List.of("  " + field, Json.text(event.path(field))));
      }
    }
    event
        .path("sent")
        .properties()
        .forEach(field -> table.row(List.of("  " + field.getKey(), Json.text(field.getValue()))));
  }
}
