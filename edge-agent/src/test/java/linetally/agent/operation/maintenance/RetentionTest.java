package linetally.agent.operation.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.Ledgers;
import linetally.agent.event.ActionId;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.ListingRow;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.review.EventJson;
import linetally.agent.review.PartNames;
import linetally.agent.review.balance.Balance;
import linetally.agent.review.balance.BalanceSettings;
import linetally.agent.review.balance.Balances;
import linetally.agent.review.balance.Period;
import linetally.agent.review.balance.Verdict;
import linetally.agent.rules.Decision;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.State;
import linetally.agent.source.Declarations;
import linetally.agent.source.Intake;
import linetally.agent.source.Receipt;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.SourceEvents;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.support.Clocks;
import linetally.agent.support.text.Language;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionTest {
  private static final long DAY = 86_400_000;
  private static final HistoryEvent SETTLED =
      new HistoryEvent.StatusChanged(
          DeliveryStatus.confirmed(DeliveryStatus.Confirmer.STORE), null);

  @TempDir Path data;
  private Ledger ledger;
  private RouteLedger route;
  private Retention retention;
  private long now;

  @BeforeEach
  void open() throws IOException {
    Ledgers.create(data);
    ledger = DerbyLedger.open(data, "ulm");
    route = ledger.route("parts");
    retention = new Retention(ledger, DAY, () -> now);
  }

  @AfterEach
  void close() {
    ledger.close();
  }

  private static String text(int number, String note) {
    return "{'source':'s','id':'%d','type':'t','data':{'note':'%s'}}".formatted(number, note);
  }

  private static Fields event(int number) {
    return Events.read(text(number, "x".repeat(2_000)));
  }

  /**
   * Records events, and gives each its one note, as a route's loop would. Its wall clock is years
   * ahead.
   */
  private void fill(int count, LongFunction<HistoryEvent> fact) {
    for (int done = 0; done < count; done += 100) {
      int first = (int) route.recorded() + 1;
      ledger.record(
          IntStream.range(first, first + 100)
              .mapToObj(number -> Events.onRoute("parts", event(number)))
              .toList());
      commit(
          LongStream.range(first, first + 100)
              .mapToObj(position -> change(position, fact.apply(position), null))
              .toList());
    }
  }

  private DeliveryChange change(long position, HistoryEvent event, ListingRow before) {
    List<HistoryEntry> notes =
        List.of(new HistoryEntry(new RouteTime(0, now, 4_000_000_000_000L), event));
    History history = new History(notes);
    return new DeliveryChange(
        position, notes, before, history.status().settled() ? null : ListingRow.due(history, 1));
  }

  private void commit(List<DeliveryChange> changes) {
    long end = route.recorded() + 1;
    route.commit(Ledgers.checkpoint(now, end, end, end, Map.of()), changes);
  }

  private Receipt offer(String text) {
    return new Intake("ulm", ledger, Events.allTo("parts"), InstantSource.system(), fault -> {})
        .record(List.of(new Intake.Offer(text.length(), () -> Events.json(text))))
        .get(0);
  }

  @Test
  void twentyCyclesLevelOffAndKeepEveryIdAndEveryOpenEvent() {
    List<Long> sizes = new ArrayList<>();
    for (int cycle = 0; cycle < 20; cycle++) {
      fill(
          1_000,
          position ->
              position % 500 == 7
                  ? new HistoryEvent.StatusChanged(DeliveryStatus.held(Reason.NOT_SEEN), null)
                  : SETTLED);
      now += DAY;
      assertThat(retention.run(() -> true)).isEqualTo(998);
      sizes.add(FileUtils.sizeOfDirectory(data.resolve("ledger/seg0").toFile()));
    }
    // Without purging, the last fifteen cycles would add 30 MB. What they do add is their ids.
    assertThat(sizes.get(19) - sizes.get(4)).as(sizes.toString()).isLessThan(3_000_000);

    List<Delivery> cases = new ArrayList<>();
    ledger.cases().each(cases::add);
    assertThat(cases)
        .hasSize(40)
        .allSatisfy(
            held ->
                assertThat(held.event().json())
                    .isEqualTo(event((int) held.position()).event().json()));
    assertThat(offer(text(1, "x".repeat(2_000))))
        .isEqualTo(new Receipt.Taken(event(1).event().actionId(), State.CONFIRMED, true));
    assertThat(offer(text(1, "other")))
        .isInstanceOfSatisfying(
            Receipt.Conflict.class, conflict -> assertThat(conflict.detail()).contains("purged"));
    ledger.close();
    ledger = DerbyLedger.open(data, "ulm");
    assertThat(ledger.route("parts").recorded()).isEqualTo(20_000);
  }

  @Test
  void ageCountsFromTheSettlingAndADecisionOutlivesItsPayload() {
    HistoryEvent held = new HistoryEvent.StatusChanged(DeliveryStatus.held(Reason.NOT_SEEN), null);
    fill(100, position -> position == 5 ? held : SETTLED);
    now += DAY - 1;
    assertThat(retention.run(() -> true)).isZero();
    now += 1;
    assertThat(retention.run(() -> true)).isEqualTo(99);

    commit(
        List.of(
            change(
                5,
                new HistoryEvent.Decided(
                    Decision.CANCEL,
                    "lead",
                    false,
                    HistoryEvent.Decided.Channel.API,
                    "scrapped",
                    null,
                    "e",
                    null),
                change(5, held, null).after())));
    assertThat(retention.run(() -> true)).isZero();
    now += DAY;
    assertThat(retention.run(() -> true)).isEqualTo(1);

    ActionId cancelled = event(5).event().actionId();
    assertThat(ledger.find(cancelled)).isEmpty();
    assertThat(EventJson.of(ledger.purged().find(cancelled).orElseThrow()).toString())
        .contains("\"state\":\"cancelled\"", "scrapped");
    List<String> kinds = new ArrayList<>();
    new Dump("ulm", new EventJson("pc1", new PartNames(List.of()), Language.ENGLISH), ledger)
        .write(line -> kinds.add(line.path("kind").asText()));
    assertThat(kinds).filteredOn("purged"::equals).hasSize(100);
  }

  @Test
  void aSourceFindsItsPurgedRecordsKnownAndKeepsAConflictWithOne() {
    fill(100, position -> SETTLED);
    now += DAY;
    retention.run(() -> true);
    SourceContext context =
        new SourceContext(
            new SourceEvents("ulm", "s", "t", Events.allTo("parts")),
            null,
            Declarations.NONE,
            ledger.source("s"),
            Clocks.SYSTEM);
    assertThat(
            context.commit(
                new SourceBatch()
                    .add(SourceRecord.of("1", null, event(1).content().path("data")))
                    .add(SourceRecord.of("2", null, Events.json("{'note':'other'}")))))
        .isEqualTo(new SourceContext.Counts(0, 1, 1, 0, 0));
    assertThat(route.recorded()).isEqualTo(101);
  }

  @Test
  void aPurgedPeriodIsNotCalledBalanced() throws IOException {
    fill(300, position -> SETTLED);
    now += DAY;
    retention.run(() -> true);
    try (Balances balances =
        new Balances(
            ledger,
            new BalanceSettings(
                ZoneOffset.UTC, "quantity", Map.of(), false, new PartNames(List.of())),
            Map.of(),
            Set.of(),
            List.of())) {
      Balance purged =
          balances
              .start(Period.between("2026-09-28", "2026-09-29", ZoneOffset.UTC), "")
              .follow(progress -> {});
      assertThat(purged.verdict().result()).isEqualTo(Verdict.Result.NOT_CHECKED);
      assertThat(purged.notes()).anyMatch(note -> note.english().contains("about 300 events"));
      assertThat(
              balances
                  .start(Period.between("2026-09-27", "2026-09-28T04:00", ZoneOffset.UTC), "")
                  .follow(progress -> {})
                  .verdict()
                  .result())
          .isEqualTo(Verdict.Result.BALANCED);
    }
  }

  @Test
  void mergingSmallHistoryRowsKeepsEveryNoteInOrderAndLaterOnesComeLast() {
    fill(600, position -> new HistoryEvent.StatusChanged(DeliveryStatus.of(State.UNKNOWN), null));
    for (Delivery delivery : Iterables.concat(route.range(1, 300), route.range(301, 300))) {
      now++;
      commit(List.of(change(delivery.position(), SETTLED, delivery.row())));
    }
    List<List<HistoryEntry>> before =
        route.range(200, 400).stream().map(delivery -> delivery.history().entries()).toList();
    assertThat(Stream.generate(() -> ledger.merger().mergeNext("parts")).limit(3))
        .containsExactly(true, true, false);

    assertThat(route.range(200, 400).stream().map(delivery -> delivery.history().entries()))
        .containsExactlyElementsOf(before)
        .allMatch(notes -> notes.size() == 2);
    commit(
        List.of(
            change(
                1,
                new HistoryEvent.StatusChanged(DeliveryStatus.held(Reason.VANISHED), null),
                null)));
    assertThat(route.range(1, 1).get(0).history().status().reason()).isEqualTo(Reason.VANISHED);
  }

  @Test
  void anEventThatAwaitsItsRecheckStays() {
    fill(100, position -> SETTLED);
    route.commit(Ledgers.checkpoint(now, 101, 101, 41, Map.of()), List.of());
    now += DAY;
    assertThat(retention.run(() -> true)).isEqualTo(40);
  }
}
