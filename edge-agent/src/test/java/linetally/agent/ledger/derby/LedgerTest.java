package linetally.agent.ledger.derby;

import static linetally.agent.Events.parts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.Ledgers;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.DeliveryPage;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.ListingRow;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.RecordResult;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.ledger.SourceChange;
import linetally.agent.ledger.SourceState;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LedgerTest {
  @TempDir Path folder;

  private Path data() {
    return folder.resolve("data");
  }

  private DerbyLedger fresh() throws IOException {
    Ledgers.create(data());
    return DerbyLedger.open(data(), "ulm");
  }

  private static RouteCheckpoint touched(long upTo) {
    return Ledgers.checkpoint(5, upTo + 1, 1, 1, Map.of());
  }

  @Test
  void offersAtOnceRecordEachEventOnceAndLeaveNoGaps() throws IOException {
    try (DerbyLedger ledger = fresh()) {
      ledger.route("other");
      ledger.route("parts");
      List<CompletableFuture<List<RecordResult>>> offers =
          IntStream.range(0, 16)
              .mapToObj(
                  i ->
                      CompletableFuture.supplyAsync(
                          () -> ledger.record(parts("parts", i * 50, 100)),
                          work -> new Thread(work).start()))
              .toList();
      assertThat(
              offers.stream()
                  .flatMap(offer -> offer.join().stream())
                  .filter(RecordResult.RECORDED::equals))
          .hasSize(850);
    }
    try (DerbyLedger ledger = DerbyLedger.open(data(), "ulm")) {
      assertThat(ledger.route("other").recorded()).isZero();
      assertThat(ledger.route("parts").range(1, 2_000))
          .extracting(Delivery::position)
          .isEqualTo(LongStream.rangeClosed(1, 850).boxed().toList());
    }
  }

  @Test
  void historiesAndListingsComeBackWholeAcrossBlocksAndRestarts() throws IOException {
    Map<Long, List<HistoryEntry>> notes = new TreeMap<>();
    Map<Long, ListingRow> listings = new TreeMap<>();
    SplittableRandom random = new SplittableRandom(1);
    try (DerbyLedger ledger = fresh()) {
      RouteLedger route = ledger.route("parts");
      ledger.record(parts("parts", 0, 600));
      for (int commit = 1; commit <= 40; commit++) {
        List<DeliveryChange> changes = new ArrayList<>();
        for (long position :
            random.longs(random.nextInt(1, 90), 1, 601).distinct().sorted().toArray()) {
          HistoryEntry entry =
              new HistoryEntry(
                  new RouteTime(1, commit, position),
                  new HistoryEvent.StatusChanged(DeliveryStatus.held(Reason.NOT_SEEN), null));
          notes.computeIfAbsent(position, key -> new ArrayList<>()).add(entry);
          long due = random.nextLong(3) * 100;
          ListingRow.Awaits awaits = due == 0 ? ListingRow.Awaits.START : ListingRow.Awaits.TIME;
          ListingRow after =
              random.nextInt(4) == 0
                  ? null
                  : random.nextBoolean()
                      ? new ListingRow(false, Reason.NOT_SEEN, "parts-silent-1", awaits, due)
                      : new ListingRow(true, null, null, awaits, due);
          changes.add(new DeliveryChange(position, List.of(entry), listings.get(position), after));
          listings.compute(position, (same, before) -> after);
        }
        route.commit(touched(600), changes);
      }
    }
    try (DerbyLedger ledger = DerbyLedger.open(data(), "ulm")) {
      RouteLedger route = ledger.route("parts");
      assertThat(route.checkpoint()).isEqualTo(touched(600));
      for (Delivery delivery :
          Iterables.concat(
              route.range(1, 600),
              route.range(255, 3),
              route.awaiting(ListingRow.Awaits.START, 0, 600),
              List.of(ledger.find(Events.part(511).event().actionId()).orElseThrow()))) {
        assertThat(delivery.history().entries())
            .isEqualTo(notes.getOrDefault(delivery.position(), List.of()));
        assertThat(delivery.row()).isEqualTo(listings.get(delivery.position()));
      }
      assertThat(route.nextDue()).isEqualTo(100);
      assertThat(route.awaiting(ListingRow.Awaits.START, 300, 600))
          .extracting(Delivery::position)
          .isEqualTo(
              listings.keySet().stream()
                  .filter(position -> position > 300 && listings.get(position).due() == 0)
                  .toList());
      assertThat(route.due(150, 600))
          .extracting(Delivery::position)
          .isEqualTo(
              listings.keySet().stream()
                  .filter(position -> listings.get(position).due() == 100)
                  .toList());
      List<Long> cases = new ArrayList<>();
      for (OptionalLong cursor = OptionalLong.of(0); cursor.isPresent(); ) {
        DeliveryPage page = ledger.cases().page(cursor.getAsLong(), 70);
        page.deliveries().forEach(delivery -> cases.add(delivery.position()));
        cursor = page.next();
      }
      assertThat(cases)
          .isEqualTo(
              listings.keySet().stream()
                  .filter(position -> listings.get(position).isCase())
                  .toList());
    }
  }

  @Test
  void aSourceWaitsBehindAnyAmountOfWork() throws Exception {
    try (DerbyLedger ledger = fresh()) {
      ledger.route("parts");
      StoredSource source = ledger.source("s");
      // Its visitor runs on the ledger's thread, and so holds that up.
      source.commit(
          new SourceChange(
              SourceState.NONE, List.of(), List.of(), Map.of("a", "b"), Map.of(), null));
      CompletableFuture<Boolean> held = new CompletableFuture<>();
      CompletableFuture<Boolean> free = new CompletableFuture<>();
      List<NewEvent> many = parts("parts", 2, 50_000);
      Thread flood = new Thread(() -> ledger.record(many));
      Thread commit =
          new Thread(
              () ->
                  source.commit(
                      new SourceChange(
                          SourceState.NONE,
                          parts("parts", 1, 1),
                          List.of(),
                          Map.of(),
                          Map.of(),
                          null)));
      new Thread(
              () ->
                  source.eachMark(
                      "",
                      (name, mark) -> {
                        held.complete(true);
                        free.join();
                      }))
          .start();
      held.join();
      for (Thread next : List.of(flood, commit)) {
        next.start();
        await().until(() -> next.getState() == Thread.State.WAITING || !next.isAlive());
      }
      free.complete(true);
      commit.join();
      assertThat(ledger.route("parts").recorded()).isEqualTo(50_001);
      assertThat(ledger.failure()).isNotDone();
    }
  }

  @Test
  void aPageIsBoundedInBytes() throws IOException {
    try (DerbyLedger ledger = fresh()) {
      RouteLedger route = ledger.route("parts");
      for (int i = 0; i < 20; i++) {
        ledger.record(
            List.of(
                Events.onRoute(
                    "parts",
                    Events.read(
                        "{'source':'s','id':'%d','type':'t','data':'%s'}"
                            .formatted(i, "x".repeat(262_000))))));
      }
      assertThat(route.range(1, 256))
          .hasSize(5)
          .allMatch(delivery -> delivery.event().json().length > 262_000);
    }
  }

  @Test
  void aFailedCommitStopsTheLedgerAndKeepsNothingOfIt() throws IOException {
    try (DerbyLedger ledger = fresh()) {
      RouteLedger route = ledger.route("parts");
      ledger.record(parts("parts", 0, 1));
      DeliveryChange insert = new DeliveryChange(1, List.of(), null, ListingRow.HELD);
      assertThatThrownBy(() -> route.commit(touched(1), List.of(insert, insert)))
          .isInstanceOf(LedgerFault.class);
      assertThat(ledger.failure()).succeedsWithin(Duration.ofSeconds(10));
      assertThatThrownBy(() -> ledger.record(parts("parts", 1, 1)))
          .hasMessageContaining("cannot be written");
    }
    try (DerbyLedger ledger = DerbyLedger.open(data(), "ulm")) {
      RouteCheckpoint kept = ledger.route("parts").checkpoint();
      assertThat(kept).isEqualTo(RouteCheckpoint.first(kept.past()));
      assertThat(ledger.route("parts").recorded()).isEqualTo(1);
      assertThat(ledger.route("parts").nextDue()).isEqualTo(RouteTime.NEVER);
    }
  }

  @Test
  void aMissingLedgerIsNotCreated() {
    assertThatThrownBy(() -> DerbyLedger.open(data(), "ulm"))
        .hasMessageContainingAll("no ledger", "mounted", "edge-agent init");
    assertThat(data()).doesNotExist();
  }

  @Test
  void aNewLedgerIsPrivateAndIsNeverReplaced() throws IOException {
    DerbyLedger.create(data(), "ulm");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data())))
        .isEqualTo("rwx------");
    assertThatThrownBy(() -> DerbyLedger.create(data(), "ulm")).hasMessageContaining("already");
    assertThatThrownBy(() -> DerbyLedger.open(data(), "graz"))
        .hasMessageContainingAll("site ulm", "graz");
  }

  @ParameterizedTest
  @CsvSource({
    "overwrite, seg0, damaged",
    "overwrite, service.properties, damaged",
    "remove, log, damaged",
    "overwrite, log, damaged",
    "block, db.lck, read-only"
  })
  void aLedgerThatCannotBeUsedStopsTheStartAndLosesNoFile(String harm, String part, String message)
      throws IOException {
    try (DerbyLedger ledger = fresh()) {
      ledger.route("parts");
      ledger.record(parts("parts", 0, 10));
    }
    Path target = data().resolve("ledger").resolve(part);
    if (harm.equals("block")) {
      // File modes do not stop root, but a lock file that cannot be written does what a read-only
      // disk does.
      Files.createFile(Files.createDirectory(target).resolve("file"));
    }
    for (Path file : harm.equals("block") ? List.<Path>of() : files(target)) {
      if (harm.equals("remove")) {
        Files.delete(file);
      } else {
        Files.writeString(file, "?".repeat((int) Files.size(file)));
      }
    }
    List<Path> before = files(data());
    assertThatThrownBy(() -> DerbyLedger.open(data(), "ulm").close())
        .isInstanceOf(LedgerFault.class)
        .hasMessageContainingAll(message, data().toString(), "Do not delete");
    assertThat(files(data())).containsAll(before);
  }

  @Test
  void aLedgerOfANewerFormatIsRefused() throws Exception {
    Ledgers.create(data());
    try (Connection connection =
            DriverManager.getConnection("jdbc:derby:" + data().resolve("ledger"));
        Statement statement = connection.createStatement()) {
      statement.execute("UPDATE \"migration\" SET \"version\" = '" + (Database.FORMAT + 1) + "'");
    }
    assertThatThrownBy(() -> DerbyLedger.open(data(), "ulm"))
        .hasMessageContaining("Install the release that wrote it");
  }

  @Test
  void aLedgerThatSaysItIsNewerIsRefusedWithEveryByteUntouched() throws IOException {
    Ledgers.create(data());
    Files.writeString(data().resolve("ledger/format"), (Database.FORMAT + 1) + "\n");
    Map<Path, HashCode> before = digests();
    assertThatThrownBy(() -> DerbyLedger.open(data(), "ulm"))
        .hasMessageContaining("Install the release that wrote it");
    assertThat(digests()).isEqualTo(before);
  }

  private Map<Path, HashCode> digests() throws IOException {
    Map<Path, HashCode> all = new HashMap<>();
    for (Path file : files(data())) {
      all.put(file, Hashing.sha256().hashBytes(Files.readAllBytes(file)));
    }
    return all;
  }

  @Test
  void aDataFolderThatWasOpenedToOthersIsMadePrivateAgain() throws IOException {
    Ledgers.create(data());
    Files.setPosixFilePermissions(data(), PosixFilePermissions.fromString("rwxr-xr-x"));
    DerbyLedger.open(data(), "ulm").close();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data())))
        .isEqualTo("rwx------");
  }

  @Test
  void syncingCannotBeSwitchedOff() throws IOException {
    Ledgers.create(data());
    System.setProperty("derby.system.durability", "test");
    try {
      assertThatThrownBy(() -> DerbyLedger.open(data(), "ulm"))
          .hasMessageContaining("derby.system.durability");
    } finally {
      System.setProperty("derby.system.durability", "");
    }
  }

  private static List<Path> files(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  @Test
  void aSourcesChangeWithOneConflictRecordsNoneOfItsEvents() throws IOException {
    try (DerbyLedger ledger = fresh()) {
      ledger.route("parts");
      ledger.record(List.of(Events.onRoute("parts", Events.part(2, 99))));

      assertThat(
              ledger
                  .source("s")
                  .commit(
                      new SourceChange(
                          SourceState.NONE,
                          parts("parts", 1, 3),
                          List.of(),
                          Map.of(),
                          Map.of(),
                          null)))
          .isFalse();
      assertThat(ledger.route("parts").recorded()).isEqualTo(1);
    }
  }

  @Test
  void aQueryThroughAnIndexOfFormat5IsHeldAgainstThatIndex() {
    for (String index : List.of("audit_by_number", "revision_by_period")) {
      assertThat(
              CheckedQuery.of(
                  "SELECT a FROM t --DERBY-PROPERTIES constraint=" + index + "\n WHERE b = ?"))
          .isPresent();
    }
  }
}
