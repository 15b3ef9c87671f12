package linetally.agent.ledger.derby;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.Ledgers;
import linetally.agent.event.ActionId;
import linetally.agent.event.Fields;
import linetally.agent.ledger.EventSearch;
import linetally.agent.ledger.SearchTerms;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventSearchTest {
  private static final Instant START = Instant.parse("2026-09-28T00:00:00Z");

  @TempDir Path data;

  private static Fields event(int number) {
    String curve = number == 300 ? IntStream.range(5_000, 7_000).boxed().toList().toString() : "[]";
    // Now and then one comes late, so the blocks' times overlap.
    return Events.read(
        "{'source':'s','id':'id%d','type':'t','time':'%s','data':{'serial':'Größe %d','lot':%d,'torque':1.50,'curve':%s}}"
            .formatted(
                number,
                START.plusSeconds(number % 97 == 0 ? 10 : number),
                number,
                number % 400,
                curve));
  }

  @Test
  void everyEventIsFoundByItsValuesAndItsTimeAcrossBlocksRoutesAndRestarts() throws IOException {
    Ledgers.create(data);
    for (int[] span : new int[][] {{0, 100}, {100, 510}, {510, 1_500}}) {
      try (DerbyLedger ledger = DerbyLedger.open(data, "ulm")) {
        List.of("even", "odd").forEach(ledger::route);
        ledger.record(
            IntStream.range(span[0], span[1])
                .mapToObj(number -> Events.onRoute(number % 2 == 0 ? "even" : "odd", event(number)))
                .toList());
      }
    }
    try (DerbyLedger ledger = DerbyLedger.open(data, "ulm")) {
      for (int number = 0; number < 1_500; number += 7) {
        assertThat(all(ledger, number % 3 == 0 ? "id" + number : "Größe " + number, 100))
            .containsExactly(event(number).event().actionId());
      }
      assertThat(all(ledger, "6999", 100)).containsExactly(event(300).event().actionId());
      assertThat(all(ledger, "399", 2)).hasSize(3);
      assertThat(all(ledger, "1.50", 128)).doesNotHaveDuplicates().hasSize(1_500);
      assertThat(all(ledger, "Größe", 100)).isEmpty();

      List<ActionId> newestFirst = new ArrayList<>();
      for (String cursor = ""; !cursor.equals("0.0"); ) {
        NewestRows events = ledger.newest(cursor);
        IntStream.range(0, 333)
            .forEach(i -> events.next().ifPresent(one -> newestFirst.add(one.actionId())));
        cursor = events.cursor();
      }
      assertThat(newestFirst).doesNotHaveDuplicates().hasSize(1_500);
      assertThat(newestFirst)
          .containsSubsequence(
              Stream.of(1_498, 512, 300, 0)
                  .map(number -> event(number).event().actionId())
                  .toList());
      List<String> ids = new ArrayList<>();
      ledger
          .search()
          .between(
              "even",
              START.plusSeconds(10),
              START.plusSeconds(14),
              START.plusSeconds(10),
              page -> page.forEach(delivery -> ids.add(delivery.event().fields().id())));
      assertThat(ids)
          .containsExactly(
              "id0", "id10", "id12", "id194", "id388", "id582", "id776", "id970", "id1164",
              "id1358");
    }
  }

  private static List<ActionId> all(DerbyLedger ledger, String text, int limit) {
    List<ActionId> all = new ArrayList<>();
    for (OptionalLong cursor = OptionalLong.of(0); cursor.isPresent(); ) {
      EventSearch.Found found = ledger.search().find(text, cursor.getAsLong(), limit);
      all.addAll(found.events());
      cursor = found.next();
    }
    return all;
  }

  @Test
  void theStoredHashOfAWordNeverChanges() {
    assertThat(SearchTerms.hash("0601994566")).isEqualTo(9084759534780732645L);
  }
}
