package linetally.agent.ledger.derby;

import static linetally.agent.Events.id;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import linetally.agent.Events;
import linetally.agent.Ledgers;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.PurgedEvent;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.operation.maintenance.Retention;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.State;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Events with deliveries on several routes. */
class AlsoDeliveriesTest {
  private static final List<NewEvent.OnRoute> BOTH =
      List.of(new NewEvent.OnRoute("mes", null), new NewEvent.OnRoute("live", null));

  @TempDir Path folder;
  private Path data;
  private DerbyLedger ledger;

  @BeforeEach
  void open() throws IOException {
    data = folder.resolve("data");
    Ledgers.create(data);
    ledger = DerbyLedger.open(data, "ulm");
    BOTH.forEach(one -> ledger.route(one.route()));
  }

  @AfterEach
  void close() {
    ledger.close();
  }

  /** Each third goes to the first route only. */
  private void record(int count) {
    ledger.record(
        IntStream.range(0, count)
            .mapToObj(
                number ->
                    new NewEvent(BOTH.subList(0, number % 3 == 2 ? 1 : 2), Events.part(number)))
            .toList());
  }

  /** Settles all of a route but one position, and is past their rechecks. */
  private void settle(String name, DeliveryStatus status, long except) {
    RouteLedger route = ledger.route(name);
    long end = route.recorded() + 1;
    HistoryEntry settled =
        new HistoryEntry(new RouteTime(1, 1, 1), new HistoryEvent.StatusChanged(status, null));
    route.commit(
        Ledgers.checkpoint(2, end, end, end, Map.of()),
        LongStream.range(1, end)
            .filter(position -> position != except)
            .mapToObj(position -> new DeliveryChange(position, List.of(settled), null, null))
            .toList());
  }

  private void settleAndPurge() {
    settle("mes", DeliveryStatus.confirmed(DeliveryStatus.Confirmer.STORE), 301);
    settle("live", DeliveryStatus.of(State.DELIVERED), 2);
    assertThat(new Retention(ledger, 1, () -> 0).run(() -> true)).isEqualTo(600 + 400 - 4);
  }

  private void assertTwoEventsAreLeft() {
    for (int number : List.of(1, 300)) {
      assertThat(ledger.deliveries(id(number)))
          .extracting(Delivery::route)
          .containsExactly("mes", "live");
      assertThat(
              ledger.find("live", List.of(id(number)), one -> one.event().json()).get(id(number)))
          .isEqualTo(Events.part(number).event().json());
    }
    assertThat(ledger.deliveries(id(0))).isEmpty();
    assertThat(ledger.purged().deliveries(id(0)))
        .extracting(PurgedEvent::state)
        .containsExactly(State.CONFIRMED, State.DELIVERED);
    assertThat(ledger.verify(progress -> {})).isEqualTo(600);
  }

  @Test
  void anEventIsPurgedOnlyWhenAllItsDeliveriesAreSettled() {
    record(600);
    settleAndPurge();
    assertTwoEventsAreLeft();
  }

  @Test
  void aSalvageKeepsEachDeliveryWithItsOwnHistory() throws IOException {
    record(600);
    settleAndPurge();
    ledger.close();
    Path draft = Files.createDirectory(folder.resolve("draft"));
    Salvager.Result result =
        new Salvager("ulm", draft, event -> "mes", event -> List.of("live"), progress -> {})
            .run(data, none -> false, lost -> {});
    assertThat(List.of(result.events(), result.lost(), result.withoutHistory()))
        .containsExactly(600L, 0L, 0L);
    ledger = DerbyLedger.open(draft, "ulm");
    assertTwoEventsAreLeft();
    assertThat(ledger.deliveries(id(1)))
        .extracting(one -> one.history().status().state())
        .containsExactly(State.CONFIRMED, State.READY);
  }

  @Test
  void aSecondRouteStoresNoSecondCopyOfTheEvent() throws IOException {
    Random random = new Random(1);
    List<NewEvent> large =
        IntStream.range(0, 200)
            .mapToObj(
                number ->
                    new NewEvent(
                        BOTH,
                        Events.read(
                            "{'source':'s','id':'%d','type':'t','data':'%s'}"
                                .formatted(number, new BigInteger(200_000, random).toString(32)))))
            .toList();
    File tables = data.resolve("ledger/seg0").toFile();
    long before = FileUtils.sizeOfDirectory(tables);
    ledger.record(large);
    ledger.close();
    assertThat(FileUtils.sizeOfDirectory(tables) - before)
        .isBetween(200 * 40_000L, 2 * 200 * 40_000L - 1);
    ledger = DerbyLedger.open(data, "ulm");
    List<Delivery> page = ledger.route("live").range(1, 256);
    assertThat(page).hasSizeBetween(1, 30).allMatch(Delivery::also);
    assertThat(page.get(page.size() - 1).event().json())
        .isEqualTo(large.get(page.size() - 1).event().json());
  }
}
