package linetally.agent.source.plc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.Events;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Reason;
import linetally.agent.stations.MemorySourceLedger;
import linetally.agent.stations.SimulatedClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CounterTest {
  private final SimulatedClock clock = new SimulatedClock();
  private MemorySourceLedger ledger = new MemorySourceLedger();
  private PlannedResets resets = new PlannedResets(List.of(), ZoneOffset.UTC, null, false);
  private final List<String> told = new ArrayList<>();
  private String order = "";
  private String tag = "";

  /**
   * A story is readings a second apart, and {@code VxN} is N of them. {@code +N} lets N seconds
   * pass unwatched. What comes out is each quantity, with {@code ?} if it is held, and each gap.
   * Unless a story starts with {@code new}, the gap of its first reading is left out.
   */
  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          new 0 2                        | 2
          new 20 30                      | gap 10
          new 0 10 rebuild 20 30         | 10 gap 10
          100 103 +5 103                 | 3
          100 103 restart 103 105        | 3 2
          32760 32767 4                  | 7 5
          32766 0 0 1                    | 3
          32766 0x20 1                   | 2 1
          32766 +60 4                    | 6? gap
          500 0 501                      | 1
          500 0 0 0 500 501              | 1
          500 0x60 501                   | gap 1
          500 restart 0x60 501           | gap 1?
          500 0 1 2                      | 1 gap 1
          500 2                          | 2 gap
          500 480 481                    | gap 1
          500 480 500 501                | gap 20? 1
          500 9000 9001                  | 8500? 1
          5000 +600 6500                 | 1500
          500 +600 2000                  | 1500 gap
          500 +90000 2000                | 1500 gap
          500 +600 500                   | gap
          500 +600 480                   | 480? gap
          500 restart 20 21              | 20? gap 1
          500 asleep 510                 | 10 gap
          5000 +240 restart 5020 5021    | 20 1
          5000 +360 restart 5020 5021    | 20? 1
          5000 +360 restart 5000 5001    | 1
          5000 restore 5010 5011         | 10? 1
          5000 restore 5000 5001         | 1
          tagA 500 restart tagA 502      | 2
          tagA 500 restart tagB 520 521  | gap 1
          500 restart tagB 502           | 2
          500 restart back 501           | 1 gap
          2 0 3                          | 1 gap
          1 0 1                          | gap
          1 0x20 1 2 3                   | gap 1 1 1
          8 0x20 8                       | gap 8?
          40 0 restart +10 45            | 5 gap
          40 0x20 restart +10 45         | gap 45? gap
          """)
  void readingsBecomeIncrements(String story, String expected) {
    tell(story);
    assertThat(String.join(" ", told.subList(story.startsWith("new") ? 0 : 1, told.size())))
        .isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0} {1} -> {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          06:10 | 500 0 1 2      | 1 1
          06:10 | 500 2          | 2 gap
          06:10 | 32760 0x20     | 8?
          06:10 | 500 1          | 1
          06:10 | 20 19          | gap
          06:10 | 20 19 20       | gap 1
          06:10 | 48 49 50 0 1   | 1 1 1 gap
          06:10 | 49 50x9 0 1    | 1 1
          06:10 | 8x9 16x9 24x9 0 8 | 8 8 8 gap
          06:10 | 500 0x20 3     | 3
          05:50 | 500 0x20 3     | 3
          06:20 | 500 0x20 3     | gap 3
          06:10 | 500 0 501      | 1
          06:10 | 500 480        | gap
          06:10 | 500 restart 20 | 20? gap
          """)
  void aResetThatIsSeenNearItsPlannedTimeIsNoGap(LocalTime planned, String story, String expected) {
    resets = new PlannedResets(List.of(planned), ZoneId.of("Europe/Berlin"), null, true);
    readingsBecomeIncrements(story, expected);
  }

  @ParameterizedTest(name = "{0}: {1} -> {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          never | 2 restart +60 2                              | ''      | false
          never | 20 +600 30                                   | 10      | false
          never | 20 0 0 20 21                                 | 1       | false
          never | 20 19                                        | gap     | false
          never | 20 0x20 restart +60 0                        | gap gap | true
          never | 20 +60 5                                     | 5? gap  | true
          order | old-order 20 +60 5                           | 5? gap  | true
          order | old-order 3 new-order 4 restart +30 6        | 1 2 gap | false
          order | old-order 20 new-order 21 restart 21x700 0x20 1 | 1 gap 1 | false
          never | 500 0 1                                      | 1 gap   | true
          12:00 | 2 restart +60 2                              | ''      | false
          06:10 | 2 restart +60 2                              | gap     | false
          06:10 | 500 +300 0 1                                 | 1 gap   | false
          12:00 | 500 0x20                                     | gap     | true
          order | old-order 20 new-order 0x20 1                | 1       | false
          order | old-order 20 0x20 +3 new-order 0x5 1         | 1       | false
          order | old-order 20 new-order 20x300 0x20 1         | 1       | false
          order | old-order 20 new-order 21 21x600 0x20 1      | 1 1     | false
          order | old-order 20 0x20 1                          | 1 gap   | true
          order | old-order 48 49 50 new-order 0 1             | 1 1 1 gap | false
          order | old-order 2 restart +60 2                    | ''      | false
          order | old-order 2 restart +60 new-order 2          | gap     | false
          order | old-order 20 new-order 0x20 restart +60 0    | gap     | false
          order | old-order 20 new-order 0x990 restart +60 0   | ''      | false
          order | old-order 20 new-order 0x20 1 1x700 0x20 1   | 1 1     | false
          """)
  void aCounterThatDeclaresItsResetsHasNoOthers(
      String declared, String story, String expected, boolean contradicted) {
    resets =
        new PlannedResets(
            declared.contains(":") ? List.of(LocalTime.parse(declared)) : List.of(),
            ZoneId.of("Europe/Berlin"),
            declared.equals("order") ? declared : null,
            true);

    readingsBecomeIncrements(story, expected);

    assertThat(ledger.state().has(Incident.Kind.DECLARATION_CONTRADICTED)).isEqualTo(contradicted);
  }

  /** The third reading is the first after the planned time. */
  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 2 4 5     | 1 2 gap 1
          1 2 2 3     | 1 gap 1
          1 2 1 2     | 1 gap 1
          20 21 23 1  | 1 2 gap
          new 0 0 2 3 | 2 1
          """)
  void aPlannedResetThatTheCounterMayHaveMadeUpIsAGap(String story, String expected) {
    resets = new PlannedResets(List.of(LocalTime.of(4, 0, 3)), ZoneOffset.UTC, null, true);
    readingsBecomeIncrements(story, expected);
  }

  @Test
  void anIdNamesWhereItsIncrementStartsAlsoAcrossAReset() {
    tell("100 103 110 0 2 3");
    assertThat(
            ledger
                .recorded()
                .map(event -> event.id().replaceFirst("g\\w+-", "") + " " + event.value("data")))
        .containsExactly(
            "0 {\"quantity\":3,\"from\":100,\"to\":103}",
            "3 {\"quantity\":7,\"from\":103,\"to\":110}",
            "10 {\"quantity\":2,\"from\":0,\"to\":2}",
            "12 {\"quantity\":1,\"from\":2,\"to\":3}");
  }

  @Test
  void partsThatWereCountedAcrossAnUnseenChangeOfTheOrderAreHeldWithBoth() {
    tell("old-order 100 101 restart +10 103 restart +10 new-order 125 126");
    assertThat(told).containsExactly("gap", "1", "2", "22?", "1");
    assertThat(ledger.details()).last().asString().contains("old-order", "new-order");
  }

  @Test
  void onlyARunsFirstIncrementKeepsTheGenerationThatItInherited() {
    tell("100 101 restart 102 103 104 restart 105 106");
    List<String> generations =
        ledger.recorded().map(event -> event.id().replaceFirst("-.*", "")).toList();
    assertThat(generations.stream().map(generations::indexOf)).containsExactly(0, 0, 2, 2, 2, 5);
  }

  @Test
  void aGapReachesFromTheLastReadingToTheNextAndBoundsWhatWasMissed() {
    tell("new 0 20 +100 30");
    assertThat(ledger.gaps)
        .singleElement()
        .extracting(Gap::start, Gap::end, Gap::least, Gap::most)
        .containsExactly(
            SimulatedClock.START + 2_000, SimulatedClock.START + 103_000, 0L, 25 + 5 * 101 - 10L);
  }

  private void tell(String story) {
    Counter counter = null;
    for (String word : Splitter.on(' ').split(story)) {
      switch (word) {
        case "new", "restart" -> counter = null;
        case "old-order", "new-order" -> order = word;
        case "tagA", "tagB" -> tag = word;
        case "asleep" -> clock.step(8 * 3_600_000);
        case "back" -> clock.step(-3_600_000);
        case "restore" -> {
          counter = null;
          ledger.restored(clock.wall());
        }
        case "rebuild" -> {
          counter = null;
          ledger = new MemorySourceLedger();
        }
        default -> {
          if (word.startsWith("+")) {
            clock.pass(1_000 * Long.parseLong(word));
            continue;
          }
          counter =
              counter != null
                  ? counter
                  : new Counter(
                      ledger.context(null, clock),
                      32_768,
                      new Counter.Rate(5, 1_000),
                      1_000,
                      resets,
                      Events.AS_READ);
          if (!tag.isEmpty()) {
            counter.reads(tag);
          }
          List<String> times = Splitter.on('x').splitToList(word + "x1");
          for (int i = 0; i < Integer.parseInt(times.get(1)); i++) {
            read(counter, Long.parseLong(times.get(0)));
          }
        }
      }
    }
  }

  private void read(Counter counter, long value) {
    int events = ledger.events.size();
    int gaps = ledger.gaps.size();
    clock.pass(1_000);
    counter.take(
        value,
        new FieldValues(order.isEmpty() ? Json.object() : Json.object().put("order", order), ""),
        clock.wall());
    ledger.events.values().stream()
        .skip(events)
        .forEach(
            newEvent ->
                told.add(
                    newEvent.event().fields().value("data.quantity")
                        + (newEvent.hold() != null && newEvent.hold().reason() == Reason.AMBIGUOUS
                            ? "?"
                            : "")));
    ledger.gaps.stream().skip(gaps).forEach(gap -> told.add("gap"));
  }
}
