package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The transition table, as {@link Story stories}. */
class RulesTest {
  @ParameterizedTest(name = "{0}: {1} -> {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          presence | 0                                              | ready no-effect
          presence | sending 500                                    | sending
          presence | once                                           | confirmed store
          presence | accepted                                       | accepted
          presence | unknown once                                   | confirmed store
          presence | accepted several                               | review duplicate
          presence | accepted once 300 several                      | review duplicate
          presence | accepted several 60 once                       | confirmed store
          presence | accepted different                             | review mismatch
          presence | accepted different 60 missing                  | review vanished
          presence | altered once                                   | review mismatch
          presence | accepted once 300 missing                      | review vanished
          presence | accepted once 300 missing 60 once              | confirmed store
          presence | accepted once 300 unreliable                   | confirmed store
          ring     | accepted once 300 missing                      | confirmed store
          ring     | accepted once 30 missing                       | review vanished
          ring     | accepted several 300 missing                   | review duplicate
          presence | not-sent refused not-sent                      | ready no-effect
          presence | rejected                                       | failed rejected
          presence | rejected 60 once                               | review late-arrival
          presence | unknown 30 missing 59                          | unknown
          presence | unknown 30 missing 60                          | review not-seen
          presence | unknown 29 missing 100                         | unknown
          presence | unknown 30 unreliable 60                       | review store-unreachable
          presence | unknown 30 unreliable 60 missing               | review not-seen
          presence | unknown 90 missing 9999 once                   | confirmed store
          presence | unknown 30 missing 50 restart 89               | unknown
          presence | unknown 90 missing restart                     | review not-seen
          presence | named                                          | confirmed reply
          presence | named 300 missing                              | review vanished
          no-store | unknown                                        | review no-lookup
          no-store | accepted                                       | review no-lookup
          forever  | accepted 29 missing 20                         | accepted
          forever  | accepted 30 unreliable 20                      | accepted
          forever  | accepted 30 missing 8                          | ready deduplicates
          forever  | accepted 40 missing suspend 60                 | review not-seen
          forever  | accepted 40 missing retarget 60                | review route-changed
          forever  | unknown 40 missing refused                     | ready deduplicates
          forever  | unknown 40 missing rejected                    | unknown
          forever  | unknown 40 missing rejected 60                 | review attempts-exhausted
          forever  | unknown 40 missing unknown 40 missing unknown 40 missing | ready deduplicates
          forever  | unknown 40 missing passed unknown 90 missing passed | review attempts-exhausted
          forever  | unknown 40 missing other-probes unknown last-but-one-shows 40 missing unknown 90 missing passed | review attempts-exhausted
          1h       | unknown 1799 missing                           | ready deduplicates
          1h       | unknown 1800 missing                           | review not-seen
          1h       | unknown restart 90 missing                     | review not-seen
          ordered  | accepted 1 witness 40 anchored                 | ready ordered
          ordered-ring | accepted 1 witness 58.999 anchored         | ready ordered
          ordered-ring | accepted 1 witness 59 anchored 30          | review not-seen
          ordered  | accepted 1 witness 90 missing                  | review not-seen
          ordered  | accepted 90 anchored                           | review not-seen
          ordered  | witness accepted 90 anchored                   | review not-seen
          ordered  | unknown witness 90 anchored                    | review not-seen
          ordered  | unknown 1 witness 40 anchored                  | ready ordered
          ordered-opcua | unknown 1 witness 90 anchored             | review not-seen
          ordered  | accepted 1 witness 40 anchored restart 90      | review not-seen
          ordered  | accepted 1 witness 40 anchored accepted 90 anchored | review attempts-exhausted
          bounded  | unknown 40 anchored                            | unknown
          bounded  | unknown 29 anchored 11 anchored                | unknown
          bounded  | unknown 30 anchored 30 anchored                | ready bounded
          bounded  | unknown 30 anchored 60 missing                 | review not-seen
          bounded  | unknown 30 anchored restart 30 anchored 10     | unknown
          presence | unknown 90 missing confirm 999 missing         | confirmed person
          presence | unknown 90 missing confirm 60 once             | review late-arrival
          presence | unknown 90 unreliable confirm 60 once          | confirmed store
          presence | unknown 90 missing confirm 60 once 60 missing  | review vanished
          presence | unknown 90 missing confirm 60 several          | review duplicate
          presence | unknown 90 missing cancel 999 missing          | cancelled
          presence | unknown 90 missing cancel 60 once              | review late-arrival
          presence | unknown 90 missing cancel 60 once confirm 60 once | confirmed person
          presence | unknown 90 missing cancel 60 once 60 missing   | cancelled
          presence | unknown 90 missing remediate 60 once           | review late-arrival
          presence | accepted several remediate 60 several          | remediated
          presence | accepted more remediate 60 several 60 once     | remediated
          presence | accepted several remediate 60 more             | review duplicate
          presence | accepted several remediate 60 once 60 several  | review duplicate
          presence | accepted several remediate 60 missing          | review vanished
          presence | accepted different confirm 60 different        | confirmed person
          presence | accepted different 60 missing                  | review vanished
          presence | altered once confirm 60 once                   | confirmed person
          presence | unknown 90 missing retry                       | ready person
          presence | unknown 90 missing retry once                  | confirmed store
          presence | unknown 90 missing retry not-sent refused      | ready person
          presence | unknown 90 missing retry accepted 90 missing   | review not-seen
          presence | unknown 90 missing retry rejected              | review not-seen
          presence | unknown 90 missing retry 86399                 | ready person
          presence | unknown 90 missing retry 86400                 | review not-seen
          presence | rejected retry accepted once                   | confirmed store
          presence | rejected retry not-sent 86400                  | failed rejected
          presence | once 300 missing retry 86400                   | review vanished
          presence | accepted once 300 missing retry accepted       | accepted
          presence | accepted once 300 missing retry accepted once  | confirmed store
          forever  | accepted once 300 missing retry accepted 99 missing | review not-seen
          forever  | accepted 40 missing suspend 60 cancel 999 missing | cancelled
          presence | accepted several remediate 60 others           | review duplicate
          presence | accepted once 300 missing cancel 60 different  | review mismatch
          presence | accepted different confirm 60 once 60 different | confirmed person
          presence | unknown 90 missing retry restart 86399         | ready person
          presence | unknown 90 missing retry two-days-off          | ready person
          presence | unknown 90 missing retry two-days-off restart  | unknown
          ring     | accepted once 59.999 missing                   | review vanished
          ring     | accepted once 60 missing                       | confirmed store
          ring     | accepted once two-days-off 30 missing          | review vanished
          ring     | accepted once two-days-off restart 30 missing  | confirmed store
          ring     | once 30 missing                                | confirmed store
          ring     | went-back missing once 30 missing              | confirmed store
          presence | named 29 missing                               | confirmed reply
          presence | conflict                                       | review conflict
          presence | conflict retry                                 | ready person
          presence | conflict retry accepted once                   | confirmed store
          presence | conflict once                                  | confirmed store
          presence | ambiguous once                                 | review overlap
          presence | overlap                                        | ready no-effect
          presence | overlap once                                   | review overlap
          presence | overlap accepted once                          | confirmed store
          presence | sending restart                                | unknown
          presence | went-back                                      | ready no-effect
          presence | went-back 90 missing                           | review not-seen
          presence | went-back once                                 | confirmed store
          presence | overlap went-back missing                      | review ambiguous
          presence | conflict went-back missing                     | review conflict
          presence | conflict retry went-back 90 missing            | review not-seen
          presence | went-back 90 missing retry missing             | ready person
          presence | conflict went-back restart retry missing       | ready person
          presence | conflict went-back retry 90 missing            | review not-seen
          presence | unknown 90 missing cancel went-back missing    | cancelled
          presence | restore 90 missing                             | review not-seen
          presence | restore 90 missing retry missing               | ready person
          presence | conflict restore                               | review conflict
          presence | accepted once 300 missing retry restore        | review vanished
          presence | accepted several restore                       | review duplicate
          bounded  | conflict went-back 999 retry accepted 1 anchored 1 anchored | unknown
          bounded  | went-back 40 anchored 30 anchored              | ready bounded
          forever  | restore 90 missing                             | review not-seen
          forever  | restore 90 missing resume                      | ready deduplicates
          1h       | restore resume 90 missing                      | review not-seen
          ordered  | accepted witness 90 anchored                   | review not-seen
          ordered  | accepted 1 witness 40 anchored suspend 60      | review not-seen
          ring     | accepted once restart 30 missing               | review vanished
          presence | unknown 90 unreliable confirm 604800 missing   | confirmed person
          presence | accepted more remediate 60 several             | remediated
          1h       | 1000 unknown 1799 missing                      | ready deduplicates
          no-store | unknown retarget                               | review route-changed
          """)
  void aStoryEndsAsTheRulesSay(String route, String story, String expected) {
    assertThat(new Story(route, story).verdict()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "accepted 1 missing 29 missing, 30",
    "accepted 40 missing passed accepted 30 missing, 60"
  })
  void aResendWaitsItsPauseAndUpToAQuarterMore(String words, long pause) {
    Story story = new Story("roomy", words);
    long waits = story.next.askAgainAt() - story.history.lastEffective().ended().millis();
    assertThat(waits).isBetween(1_000 * pause + 1, 1_250 * pause);
    story.millis = story.next.askAgainAt() - 1;
    assertThat(story.then("0").verdict()).isEqualTo("accepted");
    assertThat(story.then("0.001").verdict()).isEqualTo("ready deduplicates");
  }

  @ParameterizedTest(name = "{0}: {1}, then {2} -> {3}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          forever  | accepted                                   | several | true
          forever  | accepted once                              | several | true
          forever  | accepted several                           | several | false
          forever  | accepted several                           | more    | true
          forever  | accepted 40 missing                        | once    | false
          presence | accepted                                   | several | false
          ordered  | accepted                                   | several | true
          ordered  | accepted 90 missing retry accepted         | several | false
          forever  | suspend accepted 90 missing retry accepted | several | true
          ordered  | accepted 40 anchored                       | once    | false
          bounded  | accepted 40 anchored                       | once    | true
          bounded  | accepted 40 anchored                       | missing | false
          bounded  | accepted 40 missing                        | once    | false
          bounded  | accepted 40 anchored once                  | once    | false
          """)
  void aNewDuplicateOrALateEntryContradictsADeclaration(
      String route, String words, String answer, boolean contradicts) {
    Story story = new Story(route, words);
    assertThat(Rules.contradicts(story.history, Story.result(answer), story.policy))
        .isEqualTo(contradicts);
  }

  @Test
  void aCaseNamesItsIncidentAndWhenItBegan() {
    Story story = new Story("presence", "unknown 30 missing 5");
    story.add(new HistoryEvent.StatusChanged(DeliveryStatus.held(Reason.NOT_SEEN), "i-1"));
    story.then("30 missing");
    assertThat(story.history.incident()).isEqualTo("i-1");
    assertThat(story.history.since().millis()).isEqualTo(35_001);
    assertThat(story.history.decidedSinceAttempt()).isFalse();
    assertThat(story.then("retry").history.incident()).isNull();
    assertThat(story.history.decidedSinceAttempt()).isTrue();
    assertThat(story.next.askAgainAt())
        .as("when the retry lapses")
        .isEqualTo(story.millis + 86_400_000);
    assertThat(story.then("accepted").history.decidedSinceAttempt()).isFalse();
  }
}
