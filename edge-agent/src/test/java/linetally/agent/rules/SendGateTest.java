package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SendGateTest {
  @ParameterizedTest
  @CsvSource({"no-store, 7", "presence,", "forever,"})
  void aReplyNamesTheEntryOnlyWhereNoStoreCan(String route, String named) {
    SendResult reply = new SendResult(SendResult.Kind.ACCEPTED, "OK", "7");
    assertThat(reply.under(Story.policy(route)).entryId()).isEqualTo(named);
    assertThat(SendResult.accepted("OK").under(Story.policy(route)).detail()).isEqualTo("OK");
  }

  @ParameterizedTest
  @CsvSource({
    "'', false",
    "unknown, false",
    "unknown 40 missing 40 unknown, true",
    "accepted 40 missing 40 unknown, false",
    "unknown 40 missing 40 accepted, false"
  })
  void anEventGoesAloneAfterTwoSendsWithNoAnswer(String words, boolean alone) {
    assertThat(new Story("roomy", words).history.mayBreakConnections()).isEqualTo(alone);
  }

  @ParameterizedTest
  @CsvSource({
    "guard, unknown, true",
    "guard, unknown 100 unreliable, true",
    "guard, unknown 40 missing, true",
    "forever, unknown, false",
    "guard, accepted, false",
    "guard, unknown once, false",
    "guard, unknown 40 missing 40 unknown, false",
    "guard, unknown 40 missing 40 unknown restart, true"
  })
  void behindAGuardASendWithNoAnswerHoldsUpLaterEvents(String route, String words, boolean holds) {
    Story story = new Story(route, words);
    assertThat(story.history.holdsUpLaterEvents(story.policy, story.now())).isEqualTo(holds);
  }

  @ParameterizedTest(name = "{0}: {1} -> {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          presence | 0                              | false
          presence | missing                        | true
          presence | missing 5                      | true
          presence | missing 5.001                  | false
          presence | missing unreliable             | false
          presence | missing asking                 | false
          presence | missing store-down             | false
          presence | missing not-sent               | false
          presence | missing pause                  | false
          presence | missing pause resume           | true
          presence | missing unchecked              | false
          presence | unchecked missing checked      | false
          presence | unchecked checked missing      | true
          presence | accepted 40 missing            | false
          presence | conflict missing               | false
          forever  | 0                              | true
          forever  | unchecked store-down           | true
          forever  | asking                         | false
          forever  | overlap                        | false
          forever  | overlap missing                | true
          forever  | rejected retry                 | false
          forever  | rejected retry missing         | true
          forever  | rejected retry missing 86400   | false
          forever  | no-fields                      | false
          forever  | no-fields missing              | true
          forever  | no-fields store-down           | true
          forever  | no-fields accepted 40 missing 9 | true
          presence | missing went-back              | false
          no-store | rejected retry                 | true
          """)
  void anAttemptNeedsEveryPoint(String route, String words, boolean goes) {
    Story story = new Story(route, words);
    assertThat(SendGate.attempt(story.candidate(), story.route, story.now()).isPresent())
        .isEqualTo(goes);
  }

  @Test
  void anAttemptRecordsItsNumberItsDestinationAndTheAnchor() {
    Story story = new Story("presence", "passed not-sent sending");
    assertThat(story.history.lastAttempt().start())
        .isEqualTo(
            new HistoryEvent.AttemptStarted(
                3, "here", Story.ANCHOR.text(), Permission.NO_EFFECT, false, false));
    assertThat(story.history.lastAttempt().mayHaveActed()).isTrue();
  }
}
