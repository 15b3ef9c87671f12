package linetally.agent.ledger.derby;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import linetally.agent.Events;
import linetally.agent.Ledgers;
import linetally.agent.OfflineAgent;
import linetally.agent.event.Json;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.RecordResult;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.review.PartNames;
import linetally.agent.review.balance.BalanceSettings;
import linetally.agent.review.balance.Balances;
import linetally.agent.review.balance.Period;
import linetally.agent.rules.Decision;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.State;
import linetally.agent.source.Intake;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage is called damage, and one command mends it. The plant cannot be reached here. */
class SalvageLongRun {
  private static final int EVENTS = 2_000;

  @TempDir static Path templates;
  @TempDir Path folder;
  private OfflineAgent site;

  private Path data() {
    return folder.resolve("data");
  }

  private static String actionId(int number) {
    return Events.part(number).event().actionId().text();
  }

  /**
   * Leaves the ledger as a kill or an orderly stop would. Its first hundred events are cancelled.
   */
  private void fill(boolean killed) throws IOException {
    site = new OfflineAgent(folder);
    Path template = templates.resolve("" + killed);
    if (Files.notExists(template)) {
      build(killed);
      FileUtils.copyDirectory(data().toFile(), template.toFile());
    }
    FileUtils.deleteDirectory(data().toFile());
    FileUtils.copyDirectory(template.toFile(), data().toFile());
  }

  private void build(boolean killed) throws IOException {
    Path copy = folder.resolve("killed");
    try (DerbyLedger ledger = DerbyLedger.open(data(), "ulm")) {
      ledger.route("parts");
      for (int first = 0; first < EVENTS; first += 100) {
        ledger.record(Events.parts("parts", first, 100));
        if (first == 0) {
          cancel(ledger.route("parts"), 1, 100);
        }
      }
      if (killed) {
        FileUtils.copyDirectory(data().toFile(), copy.toFile());
      }
    }
    if (killed) {
      FileUtils.deleteDirectory(data().toFile());
      Files.move(copy, data());
    }
  }

  private static void cancel(RouteLedger route, long first, long last) {
    var decided =
        new HistoryEvent.Decided(
            Decision.CANCEL,
            "lead",
            false,
            HistoryEvent.Decided.Channel.API,
            "a test run",
            null,
            "e",
            null);
    for (long position = first; position <= last; position++) {
      var checkpoint =
          Ledgers.checkpoint(
              position,
              position + 1,
              position + 1,
              position + 1,
              Map.of(State.CANCELLED, position));
      route.commit(
          checkpoint,
          List.of(
              new DeliveryChange(
                  position,
                  List.of(new HistoryEntry(new RouteTime(1, position, 0), decided)),
                  null,
                  null)));
    }
  }

  /** The file of a table or, with true, of its first index. */
  private Path fileOf(String table, boolean index) {
    Database database = new Database(data());
    try {
      String query =
          "SELECT conglomeratenumber FROM sys.sysconglomerates c JOIN sys.systables t ON c.tableid"
              + " = t.tableid WHERE isindex = ? AND CAST(tablename AS VARCHAR(128)) = ?";
      long number =
          database
              .open("ulm")
              .first(query, row -> row.getLong(1), index, Ascii.toUpperCase(table))
              .orElseThrow();
      return data().resolve("ledger/seg0/c" + Long.toHexString(number) + ".dat");
    } catch (SQLException e) {
      throw new AssertionError(e);
    } finally {
      database.shutDown();
    }
  }

  private Path newestLog() {
    return Collections.max(
            FileUtils.listFiles(data().resolve("ledger/log").toFile(), new String[] {"dat"}, false))
        .toPath();
  }

  private static void harm(Path file, String how, long at, int length) throws IOException {
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
      bytes.seek(at);
      int before = bytes.read();
      bytes.seek(at);
      switch (how) {
        case "flip" -> bytes.write(before ^ 16);
        case "zero" -> bytes.write(new byte[length]);
        case "cut" -> bytes.setLength(at);
        default -> Files.delete(file);
      }
    }
  }

  private JsonNode salvage(String... more) {
    var result =
        site.command(
            ObjectArrays.concat(new String[] {"ledger", "salvage", "--json"}, more, String.class));
    assertThat(result.status()).as(result.err()).isZero();
    assertThat(site.command("ledger", "verify").out()).contains("is sound");
    return Json.tree(result.out().getBytes(UTF_8));
  }

  private List<JsonNode> dump(String kind) {
    return site.command("dump")
        .out()
        .lines()
        .map(line -> Json.tree(line.getBytes(UTF_8)))
        .filter(line -> line.path("kind").asText().equals(kind))
        .toList();
  }

  /** Each acknowledged event is in the ledger as it was, or is counted in its gap. */
  private void assertAccountedFor(JsonNode salvaged) {
    List<JsonNode> events = dump("event");
    assertThat(events)
        .allSatisfy(
            event ->
                assertThat(event.path("event"))
                    .isEqualTo(
                        Events.part(Integer.parseInt(event.path("id").asText().substring(4)))
                            .content()));
    assertThat(events.size() + salvaged.path("lost").asInt()).isEqualTo(EVENTS);
    assertThat(events).noneMatch(event -> event.path("state").asText().matches("ready|confirmed"));
    assertThat(dump("gap"))
        .singleElement()
        .satisfies(
            gap ->
                assertThat(gap.path("at_least").asInt()).isEqualTo(salvaged.path("lost").asInt()));
    assertThat(Path.of(salvaged.path("damaged_ledger").asText(), "ledger")).isNotEmptyDirectory();
  }

  @AfterEach
  void stop() {
    site.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"flip", "zero", "cut", "delete"})
  void aDamagedLogStopsEachStartAndSaysHowManyEventsAreGone(String how) throws IOException {
    fill(true);
    harm(newestLog(), how, 400_000, 4096);
    for (int start = 0; start < 2; start++) {
      assertThatThrownBy(site::start)
          .isInstanceOf(LedgerFault.Damaged.class)
          .hasMessageContainingAll("is damaged", "acknowledged 2000 events", "ledger salvage");
    }
    String refusal = site.command("show", actionId(5)).err();

    JsonNode salvaged = salvage();
    assertThat(salvaged.path("lost").asInt()).isGreaterThan(500);
    assertThat(
            how.equals("delete")
                || refusal.contains(
                    salvaged.path("lost") + " events that it has acknowledged are missing"))
        .as(refusal)
        .isTrue();
    assertAccountedFor(salvaged);
    assertThat(salvaged.path("holding").toString()).contains("parts");
  }

  @ParameterizedTest
  @ValueSource(strings = {"show", "dump", "check", "backup", "verify", "repeat", "balance"})
  void aZeroedPageIsDamageToEveryReader(String reader) throws IOException {
    fill(false);
    // The first of these pages has the cancelled events, which no route reads by itself.
    harm(fileOf("event", false), "zero", 2 * 16_384, 16_384);
    OfflineAgent.Result result =
        switch (reader) {
          case "show" -> site.command("show", actionId(130));
          case "backup" -> site.command("backup", "--to", folder.resolve("backups").toString());
          case "verify" -> site.command("ledger", "verify");
          case "repeat", "balance" -> inProcess(reader);
          default -> site.command(reader);
        };
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out() + result.err())
        .contains("is damaged")
        .doesNotContain("\"confirmed\"", "\"purged\"");
    assertThat(Optional.of(folder.resolve("backups")).filter(Files::exists))
        .satisfiesAnyOf(
            none -> assertThat(none).isEmpty(), some -> assertThat(some.get()).isEmptyDirectory());
  }

  private OfflineAgent.Result inProcess(String reader) {
    try (DerbyLedger ledger = DerbyLedger.open(data(), "ulm");
        Balances balances =
            new Balances(
                ledger,
                new BalanceSettings(
                    ZoneOffset.UTC, "quantity", Map.of(), false, new PartNames(List.of())),
                Map.of(),
                Set.of(),
                List.of())) {
      if (reader.equals("repeat")) {
        new Intake("ulm", ledger, Events.allTo("parts"), InstantSource.system(), fault -> {})
            .record(List.of(new Intake.Offer(100, () -> Events.part(130).content())));
      } else {
        balances
            .start(Period.between("2026-09-28", "2026-09-29", ZoneOffset.UTC), "")
            .follow(progress -> {});
      }
      return new OfflineAgent.Result(0, "", "");
    } catch (IOException | LedgerFault e) {
      return new OfflineAgent.Result(1, "", e.getMessage());
    }
  }

  @ParameterizedTest(name = "{2} in {0}, index {1}")
  @CsvSource({
    "event, false, flip, 40000, 0",
    "event, false, flip, 120, 0",
    "history, false, flip, 9000, 0",
    "sysconglomerates, false, flip, 5000, 0",
    "systables, false, zero, 4096, 0",
    "event, true, zero, 16384, 0",
    "event_id, true, delete, 0, 0",
    "event_id, false, zero, 12288, 0",
    "route, false, zero, 4096, 0",
    "event, false, zero, 16384, 110",
    "event, false, cut, 163840, 1300"
  })
  void aSalvageLosesOnlyWhatCannotBeRead(
      String table, boolean index, String how, long at, int mostLost) throws IOException {
    fill(false);
    harm(fileOf(table, index), how, at, 4096);
    assertThat(site.command("ledger", "verify").err()).contains("is damaged");

    JsonNode salvaged = salvage();
    assertThat(salvaged.path("lost").asInt()).isBetween(Math.min(1, mostLost), mostLost);
    assertAccountedFor(salvaged);
    assertThat(dump("event")).allMatch(event -> event.path("route").asText().equals("parts"));
    if (mostLost > 0) {
      assertThat(
              Files.readAllLines(
                  Path.of(salvaged.path("damaged_ledger").asText(), "lost-action-ids.txt")))
          .hasSize(salvaged.path("lost").asInt());
    }
    if (how.equals("flip")) {
      assertThat(salvaged.path("holding")).as("new events flow, since nothing is lost").isEmpty();
    }
    site.start();
    assertThat(site.command("status").out()).contains("has been salvaged");
  }

  @Test
  void aBackupGivesWhatIsLostAndAnEventWithoutItsHistoryIsACase() throws IOException {
    fill(false);
    assertThat(site.command("backup", "--to", folder.resolve("backups").toString()).status())
        .isZero();
    Path history = fileOf("history", false);
    harm(fileOf("event", false), "zero", 5 * 16_384, 16_384);
    harm(history, "zero", 2 * 4096, 4096);

    JsonNode salvaged = salvage("--backup", folder.resolve("backups").toString());
    assertThat(salvaged.path("lost").asInt()).isZero();
    assertThat(salvaged.path("from_backup").asInt()).isPositive();
    assertAccountedFor(salvaged);
    assertThat(dump("event").subList(0, 100))
        .extracting(event -> event.path("reason").asText(event.path("state").asText()))
        .containsOnly("cancelled", "history-lost");
  }

  @Test
  void purgedEventsStayKnownWithTheirDecisionsAndOnlyAPurgeExplainsAnAbsence() throws Exception {
    fill(false);
    Database database = new Database(data());
    try (DerbyLedger ledger = DerbyLedger.open(data(), "ulm")) {
      assertThat(ledger.purger().purge("parts", 1, 50).purged()).isEqualTo(50);
    }
    Sql sql = database.open("ulm");
    assertThat(sql.update("DELETE FROM event WHERE last_key = ?", EventKeys.of(1, 511)))
        .isEqualTo(1);
    sql.commit();
    database.shutDown();
    assertThat(site.command("show", actionId(510)).err())
        .contains("event 511 of route parts is missing, and was not purged");

    int lost = salvage().path("lost").asInt();
    assertThat(dump("purged"))
        .hasSize(50)
        .allMatch(purged -> purged.path("state").asText().equals("cancelled"));
    assertThat(dump("event")).hasSize(EVENTS - 50 - lost);
    try (DerbyLedger ledger = DerbyLedger.open(data(), "ulm")) {
      assertThat(
              ledger.record(
                  List.of(
                      Events.parts("parts", 7, 1).get(0), Events.parts("parts", 510, 1).get(0))))
          .containsExactly(RecordResult.REPEAT, RecordResult.RECORDED);
    }
  }

  @ParameterizedTest
  @CsvSource({"flip, 8", "zero, 4096"})
  void aTornMarkIsNoDamageAndASoundLedgerIsNotSalvaged(String how, long at) throws IOException {
    fill(false);
    harm(data().resolve("ledger/high-water"), how, at, 4096);
    assertThat(salvage().path("salvaged").asBoolean()).isFalse();
    assertThat(dump("event")).hasSize(EVENTS);
  }

  @Test
  void anEventFromTheBackupKeepsItsLaterDecision() throws IOException {
    fill(false);
    site.command("backup", "--to", folder.resolve("backups").toString());
    try (DerbyLedger ledger = DerbyLedger.open(data(), "ulm")) {
      cancel(ledger.route("parts"), 101, 200);
    }
    harm(fileOf("event", false), "zero", 2 * 16_384, 16_384);

    assertThat(
            salvage("--backup", folder.resolve("backups").toString()).path("from_backup").asInt())
        .isPositive();
    assertThat(dump("event"))
        .filteredOn(event -> event.path("state").asText().equals("cancelled"))
        .hasSize(200);
  }

  @Test
  void theBackupOfAnEarlierLedgerHidesNoLoss() throws IOException {
    site = new OfflineAgent(folder);
    try (DerbyLedger ledger = DerbyLedger.open(data(), "ulm")) {
      ledger.route("parts");
      ledger.record(Events.parts("parts", EVENTS, EVENTS));
    }
    site.command("backup", "--to", folder.resolve("backups").toString());
    FileUtils.deleteDirectory(data().toFile());
    fill(true);
    harm(newestLog(), "zero", 400_000, 4096);

    JsonNode salvaged = salvage("--backup", folder.resolve("backups").toString());
    assertThat(salvaged.path("lost").asInt())
        .isPositive()
        .isEqualTo(2 * EVENTS - dump("event").size());
  }

  @Test
  void withoutItsMarkALedgerCannotTellThatItIsWhole() throws IOException {
    fill(false);
    Files.delete(data().resolve("ledger/high-water"));
    assertThatThrownBy(site::start).hasMessageContainingAll("is damaged", "high-water");
    JsonNode salvaged = salvage();
    assertThat(salvaged.path("more_may_be_lost").asBoolean()).isTrue();
    assertAccountedFor(salvaged);
  }
}
