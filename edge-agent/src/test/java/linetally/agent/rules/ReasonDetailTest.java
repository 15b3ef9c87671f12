package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The wording of a message is never state or evidence. */
class ReasonDetailTest {
  private static LookupResult different(String detail, ReasonDetail cause) {
    return new LookupResult(LookupResult.Kind.DIFFERENT, 1, List.of("7"), detail, cause);
  }

  private static ReasonDetail quantity(String stored) {
    return ReasonDetail.of(ReasonDetail.Code.FIELDS_DIFFER, "quantity", "1", stored);
  }

  private static Story closedOn(LookupResult result) {
    Story story = new Story("presence", "accepted");
    story.look(result, false);
    return story.then("0 confirm 60");
  }

  private static String token(HistoryEvent.Held hold, LookupResult result) {
    Story story = new Story("presence", "0");
    story.add(hold);
    story.look(result, false);
    return DecisionRules.evidence(Story.ID, story.then("0").history);
  }

  @Test
  void rewordingReopensNoCaseAndANewValueDoes() {
    Story story = closedOn(different("quantity differs", quantity("2")));
    story.look(different("Die Menge weicht ab", quantity("2")), false);
    assertThat(story.then("0").verdict()).isEqualTo("confirmed person");
    story.look(different("quantity differs", quantity("3")), false);
    assertThat(story.then("0").verdict()).isEqualTo("review mismatch");
  }

  @Test
  void aTokenFollowsTheCauseAndNotItsWords() {
    HistoryEvent.Held hold = HistoryEvent.Held.bySource(Reason.CONFLICT, "one wording", null);
    assertThat(token(hold, different("one wording", quantity("2"))))
        .isEqualTo(
            token(
                HistoryEvent.Held.bySource(Reason.CONFLICT, "another", null),
                different("another", quantity("2"))))
        .isNotEqualTo(token(hold, different("one wording", quantity("3"))));
  }

  /** Exports hold tokens. Format 1's release gives the first of these for the same history. */
  @Test
  void tokensNeverChange() {
    assertThat(
            token(
                new HistoryEvent.Held(Reason.CONFLICT, "why", null, null),
                different("quantity is 1 in the event and 2 in the store", null)))
        .isEqualTo("TXALLZBDVUDQQATR");
    assertThat(
            token(
                HistoryEvent.Held.bySource(Reason.CONFLICT, "why", null),
                different("", quantity("2"))))
        .isEqualTo("NVPPJJGUTMHZANGC");
  }

  /** Each text is as format 1 stored it. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          FIELDS_DIFFER    | a/1/2/b/"x"/nothing | a is 1 in the event and 2 in the store; b is "x" in the event and nothing in the store
          OWNER_UNKNOWN    | E/serial 5          | it may be the entry of event E, which has the same key (serial 5)
          AGE_UNKNOWN      |                     | the ledger cannot tell whether it was there before the event was sent
          MADE_BEFORE_SEND | 2026-01-01T00:00:00Z | it was made at 2026-01-01T00:00:00Z, before the event was sent
          TIME_UNREADABLE  | 17                  | its entry_time is 17, which is no time with an offset
          KEY_UNUSABLE     | too long            | 'It cannot be looked up by its key: too long'
          KEY_TAKEN        | serial 5/E/0/       | Event E has the same key. The key is serial 5.
          KEY_TAKEN        | serial 5//1/8       | The store has entry 8 with its key, from before it was sent. The key is serial 5.
          KEY_TAKEN        | serial 5/E/2/8, 9   | Event E has the same key. The store has 2 entries, 8, 9 with its key, from before it was sent. The key is serial 5.
          """)
  void aCaseThatWasClosedUnderFormat1StaysClosed(
      ReasonDetail.Code code, String values, String stored) {
    ReasonDetail cause =
        new ReasonDetail(code, values == null ? List.of() : Splitter.on('/').splitToList(values));
    assertThat(cause.text()).isNotBlank().contains(Iterables.getFirst(cause.values(), " "));
    Story story = closedOn(different(stored, null));
    story.look(different("any words", cause), false);
    assertThat(story.then("0").verdict()).isEqualTo("confirmed person");
    story.look(different("any words", quantity("9")), false);
    assertThat(story.then("0").verdict()).isEqualTo("review mismatch");
    assertThat(StoredDetails.same(null, "It was something else.", cause)).isFalse();
  }

  @Test
  void aTextThatFormat1CutShortIsStillTheSameCause() {
    List<String> values =
        IntStream.range(0, 40)
            .mapToObj(i -> List.of("field" + i, "1", "2"))
            .flatMap(List::stream)
            .toList();
    String whole =
        IntStream.range(0, 40)
            .mapToObj(i -> "field" + i + " is 1 in the event and 2 in the store")
            .collect(Collectors.joining("; "));
    LookupResult stored = different(whole.substring(0, 499) + "...", null);
    assertThat(different(whole, null).detail()).isEqualTo(whole.substring(0, 499) + "...");
    assertThat(
            stored.isRepeatedBy(
                different("", new ReasonDetail(ReasonDetail.Code.FIELDS_DIFFER, values))))
        .isTrue();
  }
}
