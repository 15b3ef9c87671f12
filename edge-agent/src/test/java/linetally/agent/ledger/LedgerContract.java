package linetally.agent.ledger;

import static linetally.agent.Events.id;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import linetally.agent.Events;
import linetally.agent.event.Fields;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.KeyedEvent;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;
import org.junit.jupiter.api.Test;

/**
 * What {@link RouteLedger} and {@link KeyLedger} promise. Derby's ledger and the simulation's both
 * pass it.
 */
public abstract class LedgerContract {
  private static final RouteTime AT = new RouteTime(1, 2, 3);
  private static final HashCode KEY = hash(1);

  protected abstract RouteLedger route();

  protected abstract KeyLedger keys();

  /** Records the part, which its source has held if there is a reason. */
  protected abstract void record(Fields part, Reason held);

  private void record(int parts) {
    IntStream.rangeClosed(1, parts).forEach(number -> record(Events.part(number), null));
  }

  private static HashCode hash(int number) {
    return Hashing.murmur3_128().hashInt(number);
  }

  private static ListingRow row(long due) {
    return new ListingRow(false, null, null, ListingRow.Awaits.TIME, due);
  }

  private static ListingRow row(ListingRow.Awaits awaits) {
    return ListingRow.of(History.EMPTY, awaits);
  }

  /** Gives the positions from 1 on these rows. */
  private void list(ListingRow... rows) {
    record(rows.length);
    route()
        .commit(
            RouteCheckpoint.NONE,
            IntStream.range(0, rows.length)
                .mapToObj(i -> new DeliveryChange(i + 1, List.of(), null, rows[i]))
                .toList());
  }

  private static List<Integer> positions(List<Delivery> page) {
    return page.stream().map(delivery -> (int) delivery.position()).toList();
  }

  @Test
  public void eventsGetPositionsWithoutGapsAndARepeatGetsNone() {
    AtomicInteger told = new AtomicInteger();
    route().onRecorded(told::incrementAndGet);
    record(5);
    record(2);

    assertThat(route().recorded()).isEqualTo(5);
    await().until(() -> told.get() > 0);
    assertThat(positions(route().range(2, 3))).containsExactly(2, 3, 4);
    assertThat(positions(route().range(4, 9))).containsExactly(4, 5);
    assertThat(route().at(List.of(1L, 5L)))
        .extracting(delivery -> delivery.event().actionId())
        .containsExactly(id(1), id(5));
    assertThat(route().range(1, 9))
        .allMatch(delivery -> delivery.row() == null && delivery.history().entries().isEmpty());
    assertThat(route().nextDue()).isEqualTo(RouteTime.NEVER);
  }

  @Test
  public void aHeldEventIsDueFromTheStart() {
    record(1);
    long before = route().held();
    record(Events.part(2), Reason.CONFLICT);

    assertThat(route().held()).isGreaterThan(before);
    assertThat(route().due(1, 9))
        .singleElement()
        .satisfies(
            held -> {
              assertThat(held.row()).isEqualTo(ListingRow.HELD);
              assertThat(held.history().hold().reason()).isEqualTo(Reason.CONFLICT);
            });
  }

  @Test
  public void aCommitAppendsToHistoriesAndReplacesRowsAndTheCheckpoint() {
    record(2);
    HistoryEntry first = new HistoryEntry(AT, new HistoryEvent.PossiblySent("there", null));
    HistoryEntry second =
        new HistoryEntry(
            AT, new HistoryEvent.StatusChanged(DeliveryStatus.held(Reason.NOT_SEEN), "i-1"));
    ListingRow asCase = new ListingRow(false, Reason.NOT_SEEN, "i-1", ListingRow.Awaits.TIME, 70);
    RouteCheckpoint next =
        new RouteCheckpoint(
            9, 3, 1, 1, 0, 0, null, true, true, null, 0, null, null, Map.of(), List.of(), 0);

    route()
        .commit(
            RouteCheckpoint.NONE,
            List.of(
                new DeliveryChange(1, List.of(first), null, row(5)),
                new DeliveryChange(2, List.of(), null, row(6))));
    route()
        .commit(
            next,
            List.of(
                new DeliveryChange(1, List.of(second), row(5), asCase),
                new DeliveryChange(2, List.of(), row(6), null)));

    assertThat(route().checkpoint()).isEqualTo(next);
    assertThat(route().range(1, 2)).extracting(Delivery::row).containsExactly(asCase, null);
    assertThat(route().range(1, 1).get(0).history().entries()).containsExactly(first, second);
  }

  @Test
  public void aPageOfDueDeliveriesHasThoseDueFirstInOrderOfPosition() {
    list(
        row(40),
        row(30),
        row(ListingRow.Awaits.START),
        row(10),
        row(ListingRow.Awaits.ADDRESS),
        row(30),
        row(41));

    assertThat(positions(route().due(40, 9))).containsExactly(1, 2, 4, 6);
    assertThat(positions(route().due(40, 2))).containsExactly(2, 4);
    assertThat(route().due(9, 9)).isEmpty();
    assertThat(route().nextDue()).isEqualTo(10);
  }

  @Test
  public void listedDeliveriesArePagedByTheirMarkOrByBeingUnsettled() {
    ListingRow inMemory = row(ListingRow.Awaits.START);
    list(
        inMemory,
        row(ListingRow.Awaits.ADDRESS),
        inMemory,
        new ListingRow(true, null, null, ListingRow.Awaits.TIME, 5),
        null,
        inMemory,
        inMemory);

    assertThat(positions(route().awaiting(ListingRow.Awaits.START, 1, 2))).containsExactly(3, 6);
    assertThat(positions(route().awaiting(ListingRow.Awaits.ADDRESS, 0, 9))).containsExactly(2);
    assertThat(positions(route().unsettled(1, 7, 9))).containsExactly(2, 3, 6);
    assertThat(positions(route().unsettled(0, 9, 2))).containsExactly(1, 2);
  }

  @Test
  public void theEventsUnderAKeyComeNewestFirstAndAnEntryIsClaimedOnce() {
    record(3);
    keys().save(Map.of(new KeyedEvent(id(3), List.of()), KEY), Map.of());
    keys().save(Map.of(new KeyedEvent(id(1), List.of()), KEY), Map.of());
    keys().save(Map.of(new KeyedEvent(id(2), List.of()), hash(2)), Map.of());
    keys().save(Map.of(new KeyedEvent(id(1), List.of(hash(7))), KEY), Map.of());

    assertThat(keys().sharing(KEY))
        .containsExactly(new KeyedEvent(id(3), List.of()), new KeyedEvent(id(1), List.of(hash(7))));
    assertThat(List.of(keys().claim(hash(7), id(1)), keys().claim(hash(7), id(3))))
        .containsExactly(true, false);
    assertThat(keys().claims(List.of(hash(7), hash(8)))).isEqualTo(Map.of(hash(7), id(1)));
    assertThat(keys().find(List.of(id(2), id(9)), Delivery::position)).isEqualTo(Map.of(id(2), 2L));
  }
}
