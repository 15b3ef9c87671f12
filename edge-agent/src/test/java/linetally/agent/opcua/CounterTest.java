package linetally.agent.opcua;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import linetally.agent.intake.Batch;
import linetally.agent.rules.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CounterTest {
  /**
   * A story is readings a second apart. {@code +N} lets N seconds pass unwatched, and {@code
   * restart} restarts the agent. What comes out is each quantity, with {@code ?} if it is held.
   */
  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          100 103 +5 103                 | 3
          100 103 restart 103 105        | 3 2
          32760 32767 4                  | 7 5
          32766 0 0 1                    | 3
          32766 +60 4                    | 6
          500 0 501                      | 1
          500 0 0 0 500 501              | 1
          500 0 1 2                      | 1 gap 1
          500 2                          | 2 gap
          500 480 481                    | gap 1
          500 9000 9001                  | 8500? 1
          500 +600 2000                  | 1500
          500 +90000 2000                | 1500 gap
          500 +600 480                   | 480? gap
          500 restart 20 21              | 20? gap 1
          2 0 3                          | 1 gap
          """)
  void readingsBecomeIncrements(String story, String expected) {
    assertThat(
            tell(story).stream()
                .flatMap(
                    batch ->
                        Stream.concat(
                            batch.items().stream()
                                .map(
                                    item ->
                                        item.data().path("quantity")
                                            + (item.reservation() == Reason.AMBIGUOUS ? "?" : "")),
                            batch.gaps().stream().map(gap -> "gap"))))
        .containsExactlyElementsOf(Splitter.on(' ').split(expected));
  }

  @Test
  void anIdNamesWhereItsIncrementStartsAlsoAcrossAReset() {
    assertThat(
            tell("100 103 110 0 2 3").stream()
                .flatMap(batch -> batch.items().stream())
                .map(item -> item.id().replaceFirst("g\\w+-", "") + " " + item.data()))
        .containsExactly(
            "0 {\"quantity\":3,\"from\":100,\"to\":103}",
            "3 {\"quantity\":7,\"from\":103,\"to\":110}",
            "10 {\"quantity\":2,\"from\":0,\"to\":2}",
            "12 {\"quantity\":1,\"from\":2,\"to\":3}");
  }

  private static List<Batch> tell(String story) {
    Supplier<Counter> start = () -> new Counter(32_768, new Counter.Rate(5, 1_000));
    Counter counter = start.get();
    Counter.Cursor cursor = null;
    List<Batch> batches = new ArrayList<>();
    long now = 0;
    for (String word : Splitter.on(' ').split(story)) {
      now += word.startsWith("+") ? 1_000 * Long.parseLong(word) : 1_000;
      if (word.equals("restart")) {
        counter = start.get();
      } else if (!word.startsWith("+")) {
        counter.next(cursor, Long.parseLong(word), now, now).ifPresent(batches::add);
        cursor = (Counter.Cursor) Iterables.getLast(batches).cursor();
      }
    }
    return batches;
  }

  @Test
  void onlyARunsFirstIncrementKeepsTheGenerationThatItInherited() {
    List<String> generations =
        tell("100 101 102 103 restart 104 105").stream()
            .flatMap(batch -> batch.items().stream())
            .map(item -> item.id().replaceFirst("-.*", ""))
            .toList();
    assertThat(generations.stream().map(generations::indexOf)).containsExactly(0, 1, 1, 1, 4);
  }
}
