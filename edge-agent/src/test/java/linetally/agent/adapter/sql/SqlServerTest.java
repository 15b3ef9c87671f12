package linetally.agent.adapter.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.adapter.sql.MockSqlServer.Answer;
import linetally.agent.receiver.EventTable;
import linetally.agent.receiver.Message;
import linetally.agent.rules.StoreEntry;
import linetally.agent.rules.StoreFault;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real driver, against a mock of SQL Server's protocol. */
class SqlServerTest {
  @TempDir Path folder;
  private final MockSqlServer server = new MockSqlServer();

  SqlServerTest() throws IOException {}

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  private SqlDatabase database(String options) throws IOException {
    return SqlDatabase.read(
        "mes", Events.section(folder, "url: " + server.url() + options + "\nuser: reader"));
  }

  private List<StoreEntry> lookUp(String options, String serial) throws IOException {
    String settings =
        "key: [serial]\nquery: SELECT id AS entry_id, serial FROM part WHERE serial = :serial";
    try (SqlQuery query =
        new SqlQuery(
            SqlQuery.Settings.read(database(options), Events.section(folder, settings)),
            5_000,
            false)) {
      return query.withKey(Map.of("serial", serial));
    }
  }

  private void holds(String serial) {
    List<String> names = List.of("entry_id", "serial");
    server.answers =
        request ->
            !request.has("FROM part")
                ? Answer.DONE
                : new Answer(
                    0,
                    request.has(serial) || request.hasPlain(serial)
                        ? List.of(names, List.of("7", serial))
                        : List.of(names));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Łódź-7", "零件-7", "Größe"})
  void aKeyBeyondAsciiArrivesWhole(String serial) throws IOException {
    holds(serial);
    assertThat(lookUp("", serial))
        .extracting(entry -> entry.values().get("serial").asText())
        .containsExactly(serial);
    assertThat(server.requests).anyMatch(request -> request.has(serial));
  }

  @ParameterizedTest
  @CsvSource({"'', false", ";sendStringParametersAsUnicode=true, true"})
  void aPlainKeyGoesAsVarcharUnlessTheUrlSaysOtherwise(String options, boolean unicode)
      throws IOException {
    holds("A-7007");
    assertThat(lookUp(options, "A-7007")).hasSize(1);
    assertThat(server.requests.stream().anyMatch(request -> request.has("A-7007")))
        .isEqualTo(unicode);
  }

  @ParameterizedTest
  @CsvSource({"245, true", "241, true", "8114, true", "8115, true", "208, false", "1205, false"})
  void anErrorsNumberSaysWhetherItIsOneEventsFault(int number, boolean ofOneEvent) {
    server.answers =
        request -> request.has("FROM part") ? new Answer(number, List.of()) : Answer.DONE;
    assertThatThrownBy(() -> lookUp("", "x"))
        .isInstanceOfSatisfying(
            StoreFault.class, fault -> assertThat(fault.isOfOneEvent()).isEqualTo(ofOneEvent))
        .hasMessageContaining("Error " + number);
  }

  @ParameterizedTest
  @ValueSource(ints = {2628, 245, 8152, 547, 50_000})
  void aRowThatIsRefusedGoesToTheSideTable(int number) throws IOException {
    refuse(number);
    try (SqlEventTable table = table()) {
      assertThat(table.store(List.of(message(1, "too long"))))
          .containsExactly(EventTable.Result.UNREADABLE);
      assertThat(table.store(List.of(message(2, "Łódź-7"))))
          .containsExactly(EventTable.Result.STORED);
    }
    assertThat(server.requests)
        .filteredOn(request -> request.has("INSERT INTO production_event_rejected"))
        .singleElement()
        .matches(request -> request.hasPlain("Error " + number));
    assertThat(server.requests)
        .anyMatch(
            request -> request.has("INSERT INTO production_event (") && request.has("Łódź-7"));
  }

  @Test
  void aFullLogIsNoFaultOfTheRow() throws IOException {
    refuse(9002);
    try (SqlEventTable table = table()) {
      assertThatThrownBy(() -> table.store(List.of(message(1, "too long"))))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("Error 9002");
    }
    assertThat(server.requests)
        .noneMatch(request -> request.has("INSERT INTO production_event_rejected"));
  }

  private void refuse(int number) {
    List<String> columns =
        Stream.concat(EventSchema.COLUMNS.stream(), Stream.of("digest", "cause", "payload"))
            .toList();
    server.answers =
        request ->
            request.has("SELECT * FROM production_event")
                ? new Answer(0, List.of(columns))
                : request.has("OBJECT_ID")
                    ? new Answer(0, List.of(List.of("one"), List.of("1")))
                    : request.has("INSERT INTO production_event (") && request.has("too long")
                        ? new Answer(number, List.of())
                        : Answer.DONE;
  }

  private SqlEventTable table() throws IOException {
    return new SqlEventTable(
        new EventSchema(database(""), Events.section(folder, "topic: t")), statements -> {});
  }

  private static Message message(int part, String serial) {
    return Message.read(
        "t",
        "{\"action_id\":\"%s\",\"serial\":\"%s\"}"
            .formatted(Events.part(part).event().actionId(), serial)
            .getBytes(UTF_8));
  }
}
