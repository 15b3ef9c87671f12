package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryLostTest {
  @ParameterizedTest
  @CsvSource({
    "NOT_SEEN, missing 999, review history-lost",
    "NOT_SEEN, once, confirmed store",
    "NOT_SEEN, missing retry, ready person",
    "OVERLAP, once, review overlap",
    "AMBIGUOUS, once, review overlap",
    "UNREADABLE, missing, review unreadable"
  })
  void onlyAPersonSendsItAndAHoldThatIsKnownStays(Reason was, String words, String verdict) {
    Story story = new Story("forever", "");
    story.history = RecoveryRules.historyLost(Story.EVENT, was);
    assertThat(story.then(words).verdict()).isEqualTo(verdict);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEntryConfirmsItOnlyIfSomethingWasCompared(boolean compared) {
    assertThat(
            RecoveryRules.mayBeAnothers(
                RecoveryRules.historyLost(Story.EVENT, null),
                new EntryMatcher.Match(Story.result("once"), compared)))
        .isEqualTo(!compared);
  }
}
