package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import linetally.agent.Events;
import linetally.agent.event.ActionId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EntryMatcherTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          1                    | 1.0                         | true
          1.50                 | '1.5  '                     | true
          9007199254740993     | 9007199254740993            | true
          9007199254740993     | 9007199254740992            | false
          18446744073709551615 | '18446744073709551615'      | true
          18446744073709551615 | 1.8446744073709552E19       | false
          0.1                  | 0.10000000149               | false
          1                    | 'one'                       | false
          '000123'             | '000123    '                | true
          '000123'             | 123                         | false
          '000123'             | '123'                       | false
          '123'                | 123.0                       | true
          'OK'                 | 'ok'                        | false
          'Größe 🔩'           | 'Größe ?'                   | false
          true                 | 1                           | true
          false                | 1                           | false
          null                 | null                        | true
          0                    | null                        | false
          {'a':1,'b':2}        | {'b':2.0,'a':1}             | true
          '2026-09-28T06:00:01+02:00' | '2026-09-28T04:00:01Z' | true
          """)
  void aStoredValueAgreesOnlyIfNothingWasLost(String sent, String stored, boolean agrees) {
    assertThat(EntryMatcher.agree(Events.json(sent), Events.json(stored))).isEqualTo(agrees);
  }

  @Test
  void aRowThatNobodyAskedForSpoilsTheAnswer() {
    ActionId asked = Events.part(1).event().actionId();
    for (String returned :
        List.of(Events.part(2).event().actionId().text(), asked.text().substring(0, 20), "")) {
      assertThatThrownBy(
              () ->
                  EntryMatcher.group(
                      List.of(asked), List.of(new StoreEntry(returned, null, Map.of()))))
          .isInstanceOf(StoreFault.class);
    }
  }
}
