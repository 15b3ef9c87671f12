package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.HashCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import linetally.agent.event.ActionId;
import linetally.agent.support.Words;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuardedKeyMatcherTest {
  /** One other event has the key. The rows have come since both were noted, and are nobody's. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
accepted | true  | older | 0        | 1 | 1
accepted | true  | older | accepted | 1 | 1
accepted | true  | newer | accepted | 1 |
accepted | true  | newer | accepted | 2 | 1
          accepted | true  | newer | unknown  | 1 | 1
accepted | true  | newer | 0        | 2 | 1 2
unknown  | false | older | accepted | 1 |
unknown  | false | older | sending  | 1 |
rejected | false | older | accepted | 1 |
unknown  | false | older | 0        | 1 | 1 not-committed
rejected | false | older | 0        | 1 | 1
unknown  | false | older | 0        | 0 |
""")
  void onlyACommittedEventTakesARowThatAnotherMayHaveMade(
      String own, boolean committed, String age, String other, int rows, String shown) {
    Map<HashCode, StoreEntry> entries = new LinkedHashMap<>();
    for (int row = 1; row <= rows; row++) {
      entries.put(HashCode.fromInt(row), new StoreEntry("", Integer.toString(row), Map.of()));
    }
    List<ActionId> newestFirst =
        age.equals("older") ? List.of(Story.ID, Story.OTHER) : List.of(Story.OTHER, Story.ID);
    BusinessKeyMatcher found =
        new BusinessKeyMatcher(
            Story.ID,
            new Story("forever", own).history,
            "serial A",
            entries,
            Map.of(),
            newestFirst.stream().map(id -> new KeyedEvent(id, List.of())).toList(),
            Map.of(Story.OTHER, new Story("forever", other).history));

    GuardedKeyMatcher.Answer answer =
        new GuardedKeyMatcher(found, committed, entry -> true, true).answer();

    assertThat(
            answer.entries().stream()
                .map(
                    entry ->
                        entry.entryId()
                            + (entry.doubt() == null ? "" : " " + Words.of(entry.doubt().code())))
                .collect(Collectors.joining(" ")))
        .isEqualTo(shown == null ? "" : shown);
    assertThat(answer.claim() != null).isEqualTo(shown != null && !shown.contains("not"));
  }
}
