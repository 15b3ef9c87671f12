package linetally.agent.app.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.adapter.spi.Route;
import linetally.agent.app.Adapters;
import linetally.agent.app.ReceiverSettings;
import linetally.agent.rules.Policy;
import linetally.agent.support.settings.BadSetting;
import linetally.agent.support.settings.SettingsFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigurationTest {
  private static final String GOOD =
      """
      site: ulm
      agent: pc1
      data: ledger
      connections:
        broker: {type: mqtt, url: "tcp://127.0.0.1:1883"}
        mes: {type: sql, url: "jdbc:postgresql://127.0.0.1/mes", user: reader, password: "${SECRET}"}
        plc: {type: opcua, url: "opc.tcp://127.0.0.1:4840", security: none}
      routes:
        - name: parts
          target:
            type: mqtt
            connection: broker
            topic: "ulm/{type}"
          store:
            type: sql
            connection: mes
            query: SELECT action_id FROM e WHERE action_id IN (:action_ids)
            sync-delay: 30s
      """;

  @TempDir Path folder;

  private Configuration load(byte[] yaml) throws IOException {
    return Configuration.read(
        new SettingsFile(
            Files.write(folder.resolve("agent.yaml"), yaml), Map.of("SECRET", "hunter2")),
        Adapters.TYPES);
  }

  static Stream<Path> examples() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("../config"))) {
      return files
          .filter(file -> file.toString().endsWith(".yaml") && !file.endsWith("stations.yaml"))
          .toList()
          .stream();
    }
  }

  @Test
  void aReceiverTakesNoLocalTimeFromItsOwnPc() throws IOException {
    String yaml =
        GOOD.substring(0, GOOD.indexOf("routes:"))
            + "receive: {broker: broker, topic: t, database: mes, statement: 'CALL book(:at)',"
            + " parameters: {at: '{time.local}'}}\n";

    assertThatThrownBy(() -> ReceiverSettings.read(Events.section(folder, yaml)))
        .hasMessageContaining("time-zone: Europe/Berlin");
    assertThat(
            ReceiverSettings.read(Events.section(folder, yaml + "time-zone: UTC")).schema().ddl())
        .contains("linetally_booking");
  }

  @ParameterizedTest
  @MethodSource("examples")
  void everyExampleLoads(Path example) throws IOException {
    for (String secret : List.of("mes.password", "mes.token")) {
      Files.writeString(folder.resolve(secret), "hunter2\n");
    }
    if (example.endsWith("receiver.yaml")) {
      assertThat(
              ReceiverSettings.read(Events.section(folder, Files.readString(example)))
                  .schema()
                  .ddl())
          .contains("production_event");
    } else {
      assertThat(load(Files.readAllBytes(example)).routes()).isNotEmpty();
    }
  }

  @Test
  void theDefaultsAreTheSafeOnes() throws IOException {
    Configuration configuration = load(GOOD.getBytes(UTF_8));
    assertThat(configuration.routes().get(0).policy())
        .isEqualTo(
            new Policy(
                0,
                true,
                Policy.Confidence.PRESENCE,
                30_000,
                Policy.FOREVER,
                3,
                500,
                90_000,
                300_000,
                Policy.Guarding.NONE,
                false));
    assertThat(
            configuration.settings().listen().getAddress().getHostAddress()
                + ":"
                + configuration.settings().listen().getPort())
        .isEqualTo("127.0.0.1:8470");
    assertThat(configuration.settings().data()).isEqualTo(folder.resolve("ledger"));
  }

  @Test
  void oneStartNamesTheFaultOfEveryPartAndNoneThatFollowsFromAnother() {
    String yaml =
        GOOD.replace("agent: pc1", "agent: pc1\ntimezone: UTC")
                .replace("tcp://127.0.0.1:1883", "mqtt://x")
                .replace("security: none", "security: off")
            + "sources: [{name: s, type: folder, path: r, event-type: t, id: \"{n}\"}, {name: f,"
            + " type: folder}]\n";
    assertThatThrownBy(() -> load(yaml.getBytes(UTF_8)))
        .isInstanceOfSatisfying(
            BadSetting.class,
            wrong ->
                assertThat(wrong.faults())
                    .satisfiesExactly(
                        fault -> assertThat(fault).contains(":3: unknown key timezone"),
                        fault -> assertThat(fault).contains(":6: url must look like"),
                        fault -> assertThat(fault).contains(":8: security must be one of"),
                        fault -> assertThat(fault).contains("needs the key event-type")));
  }

  @ParameterizedTest
  @CsvSource({"512MB, 536870912", "1.5 GiB, 1610612736", "2g, 2147483648"})
  void aReserveIsReadInItsUsualSpellings(String written, long bytes) throws IOException {
    assertThat(
            load((GOOD + "disk: {reserve: " + written + "}").getBytes(UTF_8))
                .settings()
                .maintenance()
                .reserve())
        .isEqualTo(bytes);
  }

  @Test
  void aFileFromWindowsMeansTheSame() throws IOException {
    Route clean = new Adapters().route(load(GOOD.getBytes(UTF_8)).routes().get(0), null);
    for (Charset charset : List.of(UTF_8, StandardCharsets.UTF_16LE)) {
      Route saved =
          new Adapters()
              .route(
                  load(("\uFEFF"
                              + GOOD.replace("\n", "  \r\n")
                                  .replace("type: mqtt", "type: MQTT")
                                  .replace("30s", "0.5 M"))
                          .getBytes(charset))
                      .routes()
                      .get(0),
                  null);
      assertThat(saved.policy()).isEqualTo(clean.policy());
      assertThat(saved.destination()).isEqualTo(clean.destination());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          sync-delay: 30s    | sync-dely: 30s                 | :18: unknown key sync-dely. Did you mean sync-delay?
          sync-delay: 30s    | sync-delay: 30                 | :18: sync-delay must be a duration
          sync-delay: 30s    | retention: 1d                  | :15: store needs the key sync-delay
          sync-delay: 30s    | sync-delay: 30s~    review-after: 1s | :19: review-after may not be shorter
          sync-delay: 30s    | sync-delay: 30s~    recheck-after: 29s | :19: recheck-after may not be shorter
          sync-delay: 30s    | sync-delay: 30s~      confidence: orderd | Did you mean ordered?
          type: mqtt~        | typ: mqtt~                     | :11: unknown key typ. Did you mean type?
          agent: pc1         | agent: pc1~agent: pc2          | :3: the key agent stands twice
          agent: pc1         | agent: pc1~http: {listen: "0.0.0.0:8470"} | :3: listen is not a loopback address
          site: ulm          | site: "ulm west"               | :1: site must be
          name: parts        | name: parts~    match: {type: } | :10: type has no value
          connection: broker | connection: borker             | :12: connection borker is not among the connections. Did you mean broker?
          connection: broker | connection: mes                | :12: connection mes is of type sql
          ulm/{type}         | ulm/{typ}                      | :13: topic is wrong: {typ} is not a placeholder
          ulm/{type}         | ulm/#                          | :13: topic is wrong
          "ulm/{type}"       | {type}                         | :13: topic must be a single value. Put a value that starts with { in quotes
          "ulm/{type}"       | a~      payload: {id: {action_id}} | Put a placeholder in quotes
          "ulm/{type}"       | a~      deduplicates: 24h      | :14: deduplicates can only be "forever" for MQTT
          tcp://127.0.0.1:1883 | mqtt://127.0.0.1             | :5: url must look like tcp://HOST:PORT
          tcp://127.0.0.1:1883 | tcp://me:hunter2@127.0.0.1   | :5: url may not hold a user or password
          "${SECRET}"        | hunter2                        | :6: password may not stand in this file
          "${SECRET}"        | "hunter2                       | not valid YAML
          "${SECRET}"        | "${UNSET}"                     | :6: password needs the environment variable UNSET
          password: "${SECRET}" | password-file: gone         | gone, which does not exist
          127.0.0.1/mes      | 127.0.0.1/mes?password=hunter2 | :6: url may not hold a password
          jdbc:postgresql    | jdbc:oracle                    | :6: url fits no JDBC driver
          30s                | ${SECRET}                      | :18: sync-delay must be a duration
          FROM e             | FROM e WITH (NOLOCK)           | :17: query is wrong: with NOLOCK
          SELECT action_id FROM | DELETE FROM                 | :17: query is wrong: it must be one SELECT
          (:action_ids)      | (?)                            | :17: query is wrong: it must filter by
          """)
  void aFaultIsNamedWithItsFileAndLineAndNoSecret(String from, String to, String message) {
    String yaml = GOOD.replace(from.replace('~', '\n'), to.replace('~', '\n'));
    assertThatThrownBy(() -> load(yaml.getBytes(UTF_8)))
        .isInstanceOf(BadSetting.class)
        .hasMessageStartingWith(folder.resolve("agent.yaml") + ":")
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aRouteThatNoEventCanReachIsRefused() {
    String second = GOOD.substring(GOOD.indexOf("  - name")).replace("parts", "second");
    assertThatThrownBy(() -> load((GOOD + second).getBytes(UTF_8)))
        .hasMessageContaining(":19: routes has route second, which no event can reach");
  }

  @Test
  void onlyATargetThatNamesTheEntryCanDoWithoutAStore() {
    assertThatThrownBy(() -> load(GOOD.substring(0, GOOD.indexOf("    store:")).getBytes(UTF_8)))
        .hasMessageContaining("needs a store");
  }

  @Test
  void aNoBreakSpaceIsNamedWithItsOwnLine() {
    assertThatThrownBy(() -> load("# Line\u00A03\nsite:\u00A0ulm\nagent: pc1\n".getBytes(UTF_8)))
        .hasMessageContaining("agent.yaml:2: not valid YAML: the line has a no-break space");
  }

  @ParameterizedTest
  @CsvSource({"modbus, ''", "s7, ''", "opc-ua, opcua", "opcau, opcua", "mqqt, mqtt", "https, http"})
  void onlyANearSpellingIsSuggested(String given, String meant) {
    assertThatThrownBy(() -> load(GOOD.replace("type: opcua", "type: " + given).getBytes(UTF_8)))
        .hasMessageEndingWith(
            meant.isEmpty() ? "not \"" + given + "\"." : "Did you mean " + meant + "?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          opcua-handshake, request: N, sequence: N                      | needs either sequence
          opcua-handshake, request: N, ack: N                           | reset: true
          opcua-handshake, request: N, ack: M, reset: true              | in place of ack
          opcua-handshake, request: N, fields: {serial: M}, id: '{serail}' | Did you mean serial?
          opcua-handshake, request: N, transform: '{"a": b'             | transform is wrong: it is not valid JSONata
          opcua-change, node: N, fields: {to: M}                        | to is a field that this source has by itself
          opcua-counter, node: N, max-rate: 1/s, resets: shift          | Add balance.shifts
          opcua-counter, node: N, max-rate: 1/s, resets: [6h]           | times of day
          opcua-counter, node: N, max-rate: 1/s, resets: [never, "06:00"] | is never, which does not go
          opcua-counter, node: N, max-rate: 1/s, fields: {order: M}, reset-with: ordre | Did you mean order?
          opcua-counter, node: N, max-rate: 20/s, modulus: 100          | go all the way round
          opcua-change, node: N, total: {modulus: 100}                  | node
          opcua-change, node: N, total: {connection: broker, node: M}   | needs a connection to a PLC
          opcua-change, node: N, total: {node: M, per: part}            | record
          opcua-change, node: N, idle: [nights]                         | 22:00-06:00
          opcua-counter, node: 'ns=3;s=A', max-rate: 1/s                | print the id to paste
          """)
  void aWrongSourceIsRefusedAtTheStart(String settings, String cause) {
    String source =
        "sources: [{name: s, event-type: t, connection: plc, type: "
            + settings.replaceAll("\\b[NM]\\b", "'nsu=u;s=$0'")
            + "}]";
    assertThatThrownBy(() -> load((GOOD + source).getBytes(UTF_8))).hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
"""
{name: a, target: LIVE, store: none}                                     | only with also
{name: a, also: true, target: LIVE, store: none}                         | needs a route without also
{name: a, target: {SQL}}, {name: b, also: true, target: LIVE}            | needs a store
{name: a, target: {SQL}}, {name: b, also: true, target: {SQL}}           | the same guard table
{name: a, target: {SQL}}, {name: b, target: {SQL, guard: other}}         | set also: true
{name: a, target: LIVE, store: {RING, confidence: ordered}}              | can only be presence
{name: a, target: LIVE, store: {KEY, confidence: bounded}}               | proves presence only
{name: a, target: {SQL, guard: none, deduplicates: forever}, store: {KEY}} | proves presence only
{name: a, target: {SQL, guard: none}}                                    | needs a store
{name: a, target: {SQL, guard: 'x; DROP'}}                               | must be a name
{name: a, target: {SQL, deduplicates: 1h}}                               | is not needed
{name: a, target: {SQL}, store: none}                                    | cannot be none beside a guard
{name: a, target: {SQL, rows: some}}                                     | must be a number, or any
{name: a, target: {SQL, booked-when: 'rc ='}}                            | not valid JSONata
{name: a, target: LIVE, STORE}, {name: b, also: true, target: LIVE, STORE} | the same store
{name: a, target: {SQL}, match: {where: 'a ='}}                          | not valid JSONata
{name: a, target: {SQL}, match: {where: 'a = 1'}}                        | without a where
""")
  void routesThatCannotKeepThePromiseAreRefused(String routes, String cause) {
    String yaml =
        GOOD.substring(0, GOOD.indexOf("routes:"))
            + "sources: [{name: s, type: folder, path: in, event-type: t, id: '{a}'}]\nroutes: ["
            + routes
                .replace("LIVE", "{type: mqtt, connection: broker, topic: t}")
                .replace(
                    "RING",
                    "type: opcua-array, connection: plc, node: 'nsu=urn:plant;s=Ring', sync-delay:"
                        + " 1s")
                .replace(
                    "KEY",
                    "type: sql, connection: mes, sync-delay: 1s, key: [a], query: 'SELECT id AS"
                        + " entry_id, a FROM e WHERE a = :a'")
                .replace("SQL", "type: sql, connection: mes, statement: CALL book()")
                .replace(
                    "STORE",
                    "store: {type: sql, connection: mes, sync-delay: 1s, query: 'SELECT action_id"
                        + " FROM e WHERE action_id IN (:action_ids)'}")
            + "]";
    assertThatThrownBy(() -> load(yaml.getBytes(UTF_8))).hasMessageContaining(cause);
  }
}
