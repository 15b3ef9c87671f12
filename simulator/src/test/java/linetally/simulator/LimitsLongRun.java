package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Write;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each limit of docs/limits.md at its size, and one past it. Those that take minutes need {@code
 * -Dfull}.
 */
class LimitsLongRun extends HeapScenario {
  private static final int KIB = 1024;
  private static final int MIB = 1024 * KIB;

  private static String withData(String id, String data) {
    return "{\"source\":\"r0/st\",\"id\":\"%s\",\"type\":\"part\",\"data\":%s}".formatted(id, data);
  }

  private static String batch(int events, IntFunction<String> event) {
    return IntStream.range(0, events).mapToObj(event).collect(Collectors.joining(",", "[", "]"));
  }

  private void assertRefused(String body, String limit) throws IOException {
    Http.Answer answer = post(body);
    assertThat(answer.status()).isEqualTo(413);
    assertThat(answer.body().path("detail").asText()).contains(limit);
  }

  private void awaitIncident(String words) throws IOException {
    await(words, () -> agent.status().path("incidents").toString().contains(words));
  }

  private String questions() throws IOException {
    return agent.reviewer().get("/v1/cases").findValuesAsText("question").toString();
  }

  private void pause() throws IOException {
    agent.reviewer().post("/v1/routes/r0/pause", Jsons.object());
  }

  private static void grow(Path file, long size) throws IOException {
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
      bytes.setLength(size);
    }
  }

  /** The answer to a request of which only the head is sent. */
  private String answerToHead(int declared) throws IOException {
    String token = agent.output("user", "add", "large", "--role", "producer").strip();
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(agent.url()).getPort())) {
      socket
          .getOutputStream()
          .write(
              "POST /v1/events HTTP/1.1\r\nHost: pc1\r\nConnection: close\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n"
                  .formatted(token, declared)
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void eventsAndRequests() throws Exception {
    configure(1, "", Stream.of());
    agent.start();
    IntFunction<String> nested = levels -> "[".repeat(levels - 1) + "]".repeat(levels - 1);
    String full = batch(64, part -> event("r0/st", "large" + part, "1", 256 * KIB - 2));
    for (String body :
        List.of(
            event("r0/st", "size", "{}", 256 * KIB),
            withData("depth", nested.apply(32)),
            withData("digits", "9".repeat(500)),
            withData("exponent", "1e9999"),
            withData("n".repeat(256), "1"),
            batch(1_000, part -> withData("many" + part, "1")),
            full + " ".repeat(16 * MIB - full.length()))) {
      assertThat(post(body).status()).isIn(200, 201);
    }
    assertRefused(event("r0/st", "past", "{}", 256 * KIB + 1), "256 KiB");
    assertRefused(withData("past", nested.apply(33)), "32 levels");
    assertRefused(withData("past", "9".repeat(501)), "500 digits");
    assertRefused(withData("past", "1e10000"), "9999");
    assertRefused(withData("n".repeat(257), "1"), "256");
    assertRefused(batch(1_001, part -> withData("past" + part, "1")), "1,000 events");
    assertThat(answerToHead(16 * MIB + 1)).contains("413", "16 MiB");
    assertStoredOnce(5 + 1_000 + 64);
    assertThat(agent.reviewer().get("/v1/events?find=1&limit=1000").path("events")).hasSize(1_000);
    assertThat(agent.reviewer().send("GET", "/v1/events?find=1&limit=1001", "").status())
        .isEqualTo(400);
    assertThat(agent.command("balance", "--from", "2020-01-01", "--to", "2021-01-01").out())
        .contains("2020-01-01");
    assertThat(agent.command("balance", "--from", "2020-01-01", "--to", "2021-01-02").err())
        .contains("366 days");
  }

  @Test
  void messagesAndRows() throws Exception {
    configure(1, "", Stream.concat(mqttSources(1), folderSources(1)));
    startAndSubscribe();
    publish(
        0,
        List.of(
            record("size", "{}", 256 * KIB),
            batch(1_000, part -> record("many" + part, "1", 200)),
            record("past", "{}", 260 * KIB),
            batch(1_001, part -> record("past" + part, "1", 200))));
    Files.write(
        folder.resolve("in0/rows.csv"),
        List.of(
            "serial;curve",
            "row;" + "x".repeat(128 * KIB - 4),
            "past;" + "x".repeat(128 * KIB - 4)));
    grow(folder.resolve("in0/large.csv"), 1024L * MIB + 1);
    assertStoredOnce(1 + 1_000 + 1);
    awaitCount("review", 3);
    assertThat(questions()).contains("256 KiB", "the limit is 1,000", "128 KiB");
    awaitIncident("limit of 1 GiB");
  }

  @Test
  void tenThousandSendsAreUnconfirmed() throws Exception {
    configure(1, "    max-unconfirmed: 10000\n", Stream.of());
    Path config = folder.resolve("agent.yaml");
    Files.writeString(
        config,
        Files.readString(config)
            .replace("topic: \"ulm/{type}\"", "topic: \"ulm/{type}\", deduplicates: forever")
            .replace("sync-delay: 2s", "sync-delay: 5m"));
    agent.start();
    plant.faults().on(Fault.STORE_EMPTY);
    for (int first = 0; first < 11_000; first += 1_000) {
      new Producer(agent.producer(), "r0/st")
          .report(
              IntStream.range(first, first + 1_000)
                  .mapToObj(number -> Producer.padded(Producer.part("r0/st", number)))
                  .toList());
    }
    awaitCount("accepted", 10_000);
    assertThat(plant.store().writes()).isLessThanOrEqualTo(10_000);
    plant.faults().off(Fault.STORE_EMPTY);
    assertStoredOnce(11_000);
  }

  @Test
  @EnabledIfSystemProperty(named = "full", matches = ".*")
  void theSettingsAndTheSmallRequests() throws Exception {
    IntFunction<String> shifts =
        count ->
            IntStream.range(0, count)
                .mapToObj(hour -> "s%d: %02d:00-%02d:30".formatted(hour, hour % 24, hour % 24))
                .collect(Collectors.joining(", ", "balance: {shifts: {", "}}\n"));
    String fields =
        IntStream.range(1, 200)
            .mapToObj(field -> "f" + field + ": \"@Quantity\"")
            .collect(Collectors.joining(", "));
    configure(
        1,
        "    max-unconfirmed: 10000\n",
        Stream.of(
            ("{name: r0/st, type: opcua-handshake, connection: line, event-type: part, sequence:"
                    + " \"@Seq\", ack: \"@Ack\", fields: {serial: \"@Serial\", "
                    + fields
                    + "}}")
                .replace("@", "nsu=urn:plant;s=Out.")));
    try (Plant line = RouteSetup.OPCUA.plant(false)) {
      Path config = folder.resolve("agent.yaml");
      String good =
          Files.readString(config)
              .replace(
                  "connections:\n",
                  "connections:\n  line: {type: opcua, security: none, url: \""
                      + line.opcuaUrl()
                      + "\"}\n");
      Files.writeString(
          config,
          good.replace("f1:", "f0: \"nsu=urn:plant;s=Out.Serial\", f1:")
                  .replace("10000\n", "10001\n")
              + shifts.apply(24));
      assertThat(agent.command("run").err()).contains("at most 200", "max-unconfirmed");
      Files.writeString(config, good + shifts.apply(25));
      assertThat(agent.command("run").err()).contains("24");
      Files.writeString(config, good + shifts.apply(24));
      agent.start();
      await(
          "the station",
          () -> agent.status().at("/sources/0/condition").asText().equals("running"));
      line.plc().order(3, 0);
      assertStoredOnce(3);
    }
    String decide = "/v1/cases/" + plant.store().all().get(0).actionId() + "/decision";
    IntFunction<String> noted =
        length ->
            "{\"decision\":\"cancel\",\"evidence\":\"line3-pc1.AAAAAAAAAAAAAAAA\",\"note\":\""
                + "n".repeat(length)
                + "\"}";
    assertThat(
            agent
                .reviewer()
                .send("POST", decide, Strings.padEnd(noted.apply(1_000), 64 * KIB, ' '))
                .status())
        .as("stale, so it was read")
        .isEqualTo(409);
    assertThat(agent.reviewer().send("POST", decide, noted.apply(1_001)).body().toString())
        .contains("1,000");
    assertThat(agent.reviewer().send("POST", decide, " ".repeat(64 * KIB + 1)).status())
        .isEqualTo(413);
    assertThat(answerToHead(300)).contains("408", "did not arrive in time");
  }

  @Test
  @EnabledIfSystemProperty(named = "full", matches = ".*")
  void twoFoldersOfFiftyThousandFiles() throws Exception {
    configure(1, "", folderSources(2));
    for (int file = 0; file < 100_000; file++) {
      Files.writeString(
          folder.resolve("in" + file % 2 + "/" + file + ".csv"), "serial\n" + file + "\n");
    }
    agent.start();
    assertThat(post(batch(63, part -> event("r0/st", "large" + part, "1", 256 * KIB))).status())
        .isEqualTo(200);
    assertStoredOnce(100_063);
    Files.createFile(folder.resolve("in0/past.csv"));
    awaitIncident("50,000");
  }

  @Test
  @EnabledIfSystemProperty(named = "full", matches = ".*")
  void aFileOfOneGibibyte() throws Exception {
    configure(1, "", folderSources(1));
    agent.start();
    pause();
    Path file = folder.resolve("large.csv");
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write("serial;curve\n");
      for (int row = 0; row < 8_192; row++) {
        out.write("%05d;%s\n".formatted(row, "x".repeat(128 * KIB - (row == 0 ? 20 : 7))));
      }
    }
    assertThat(Files.size(file)).isEqualTo(1024L * MIB);
    Files.move(file, folder.resolve("in0/large.csv"));
    awaitCount("ready", 8_192);
    assertThat(agent.output("ledger", "verify")).contains("8192 events");
  }

  @Test
  @EnabledIfSystemProperty(named = "full", matches = ".*")
  void aHundredThousandCasesGoOutAndComeBack() throws Exception {
    configure(1, "", folderSources(1));
    Files.write(
        folder.resolve("in0/no-ids.csv"),
        Stream.concat(
                Stream.of("serial;n", "good;0"),
                IntStream.rangeClosed(0, 100_000).mapToObj(row -> ";" + row))
            .toList());
    agent.start();
    awaitCount("review", 100_001);
    JsonNode export =
        Jsons.parse(
            agent
                .command("review", "export", "--to", folder.resolve("out").toString(), "--json")
                .out());
    assertThat(List.of(export.path("cases").asInt(), export.path("omitted").asInt()))
        .containsExactly(100_000, 1);

    Path back = folder.resolve("back.csv");
    String row = "%s;%s;cancel;Plant IT;%s;";
    try (Stream<String> lines =
            Files.lines(Path.of(export.path("folder").asText(), "cases.jsonl"));
        Writer out = Files.newBufferedWriter(back)) {
      out.write("action_id;evidence;decision;decided_by;note;more\n");
      for (JsonNode held : (Iterable<JsonNode>) lines.map(Jsons::parse)::iterator) {
        out.write(
            Strings.padEnd(
                    row.formatted(
                        held.path("action_id").asText(),
                        held.path("evidence").asText(),
                        "n".repeat(1_000)),
                    5_367,
                    'x')
                + "\n");
      }
    }
    assertThat(Files.size(back)).isBetween(511L * MIB, 512L * MIB);
    assertThat(agent.output("review", "import", back.toString()))
        .endsWith("In all: 100000 applied.\n");
    Files.writeString(
        back, row.formatted("A".repeat(26), "e", "n") + "\n", StandardOpenOption.APPEND);
    assertThat(agent.command("review", "import", back.toString()).err()).contains("100,000 rows");
    grow(back, 512L * MIB + 1);
    assertThat(agent.command("review", "import", back.toString()).err()).contains("512 MiB");
  }

  @Test
  @EnabledIfSystemProperty(named = "full", matches = ".*")
  void twoHundredPages() throws Exception {
    AtomicInteger pages = new AtomicInteger(200);
    HttpServer store =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    store.createContext(
        "/",
        call -> {
          String query = call.getRequestURI().getQuery();
          int page = query.startsWith("page=") ? Integer.parseInt(query.substring(5)) : 1;
          if (page < pages.get()) {
            call.getResponseHeaders().add("Link", "<?page=" + (page + 1) + ">; rel=next");
          }
          byte[] none = "{\"entries\":[]}".getBytes(UTF_8);
          call.sendResponseHeaders(200, none.length);
          call.getResponseBody().write(none);
          call.close();
        });
    store.start();
    try {
      configure(1, "", Stream.of());
      Path config = folder.resolve("agent.yaml");
      Files.writeString(
          config,
          Files.readString(config)
              .replace(plant.httpUrl(), "http://127.0.0.1:" + store.getAddress().getPort()));
      agent.start();
      new Producer(agent.producer(), "r0/st").make(0, 1);
      await("a send after its lookup", () -> plant.store().writes() == 1);
      pages.set(201);
      awaitIncident("200 pages");
    } finally {
      store.stop(0);
    }
  }

  @ParameterizedTest
  @EnabledIfSystemProperty(named = "full", matches = ".*")
  @CsvSource({"20000, 0, 20000 entries", "2, 4193000, 4 MiB"})
  void aStoresAnswer(int entries, int padding, String limit) throws Exception {
    configure(1, "", Stream.of());
    agent.start();
    String actionId = new Producer(agent.producer(), "r0/st").make(0, 1).get(0);
    awaitCount("confirmed", 1);
    for (int entry = 1; entry < entries; entry++) {
      plant.store().add(new Write(actionId, Jsons.object().put("x", "x".repeat(padding)), ""));
    }
    await("its case", () -> questions().contains("The store has " + entries));
    plant.store().add(new Write(actionId, Jsons.object().put("x", "x".repeat(2_000)), ""));
    awaitIncident(limit);
  }
}
