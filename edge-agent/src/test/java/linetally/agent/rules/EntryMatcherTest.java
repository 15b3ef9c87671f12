package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.IntNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import linetally.agent.Events;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.event.ValueComparison;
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
          '+012.50'            | 12.50                       | true
          '06:00:00'           | '06:00:00.000'              | true
          '06:00:00.10'        | '06:00:00.100'              | true
          '06:00:00.1'         | '06:00:00.01'               | false
          '06:00:10'           | '06:00:01'                  | false
          '2027-01-03'         | '2027-01-03T00:00:00Z'      | true
          '2027-01-03'         | '2027-01-03T00:00:01Z'      | false
          '3F2504E0-4F89-11D3-9A0C-0305E82C3301' | '3f2504e0-4f89-11d3-9a0c-0305e82c3301' | true
          '3F2504E0-4F89-11D3-9A0C-0305E82C3301' | '3f2504e0-4f89-11d3-9a0c-0305e82c3302' | false
          'OK'                 | 'ok'                        | false
          'Größe 🔩'           | 'Größe ?'                   | false
          true                 | 1                           | true
          false                | 1                           | false
          null                 | null                        | true
          0                    | null                        | false
          {'a':1,'b':2}        | {'b':2.0,'a':1}             | true
          '2026-09-28T06:00:01+02:00' | '2026-09-28T04:00:01Z' | true
          '2026-09-28T06:00:01+02:00' | '2026-09-28T06:00:01Z' | false
          null                 | 0                           | false
          {'a':1}              | {'a':2}                     | false
          {'a':1}              | 'not JSON'                  | false
          '124'                | 123                         | false
          """)
  void aStoredValueAgreesOnlyIfNothingWasLost(String sent, String stored, boolean agrees) {
    assertThat(ValueComparison.agree(Events.json(sent), Events.json(stored))).isEqualTo(agrees);
  }

  @Test
  void aRowThatNobodyAskedForSpoilsTheAnswer() {
    ActionId asked = Events.part(1).event().actionId();
    for (String returned :
        List.of(Events.part(2).event().actionId().text(), asked.text().substring(0, 20), "")) {
      assertThatThrownBy(
              () -> Store.group(List.of(asked), List.of(new StoreEntry(returned, null, Map.of()))))
          .isInstanceOf(StoreFault.class);
    }
  }

  @Test
  void anEventHasNoEntryOneThatAgreesOneThatDiffersOrSeveral() {
    Event event = Events.part(1).event();
    Function<Integer, StoreEntry> entry =
        quantity ->
            new StoreEntry(
                event.actionId().text(),
                "e" + quantity,
                Map.of("quantity", IntNode.valueOf(quantity)));
    Function<List<StoreEntry>, LookupResult> result =
        entries ->
            new EntryMatcher(List.of("quantity"), null, any -> Optional.empty(), "")
                .match(
                    event,
                    History.EMPTY,
                    Store.group(List.of(event.actionId()), entries).get(event.actionId()))
                .result();

    assertThat(result.apply(List.of())).isEqualTo(LookupResult.NOT_SEEN);
    assertThat(result.apply(List.of(entry.apply(1))))
        .isEqualTo(new LookupResult(LookupResult.Kind.ONCE, 1, List.of("e1"), "", null));
    assertThat(result.apply(List.of(entry.apply(2))))
        .isEqualTo(
            new LookupResult(
                LookupResult.Kind.DIFFERENT,
                1,
                List.of("e2"),
                "quantity is 1 in the event and 2 in the store",
                ReasonDetail.of(ReasonDetail.Code.FIELDS_DIFFER, "quantity", "1", "2")));
    assertThat(result.apply(List.of(entry.apply(2), entry.apply(1))))
        .isEqualTo(new LookupResult(LookupResult.Kind.SEVERAL, 2, List.of("e1", "e2"), "", null));
  }
}
