package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.support.Words;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecisionRulesTest {
  @ParameterizedTest
  @CsvSource({
    "0, cancel remediate",
    "not-sent, cancel remediate",
    "sending,",
    "accepted, cancel remediate",
    "unknown, cancel remediate",
    "once,",
    "unknown 90 missing retry,"
  })
  void whatIsNoCaseCanOnlyBeClosedWhileItWaits(String words, String allowed) {
    Story story = new Story("presence", words);
    assertThat(
            Stream.of(Decision.values())
                .filter(
                    one -> DecisionRules.applies(story.decided(one, null), Story.ID, story.history))
                .map(Words::of)
                .collect(Collectors.joining(" ")))
        .isEqualTo(allowed == null ? "" : allowed);
  }

  @Test
  void aFormerCaseThatWaitsAgainIsClosedOnlyByWhoeverKnowsThat() {
    Story story = new Story("presence", "unknown 90 missing");
    HistoryEvent.Decided seenAsCase = story.decided(Decision.REMEDIATE, null);
    History waits = story.then("retry").history;
    HistoryEvent.Decided knowing = story.decided(Decision.REMEDIATE, null, DecisionRules.NO_CASE);

    assertThat(DecisionRules.applies(seenAsCase, Story.ID, waits)).isFalse();
    assertThat(DecisionRules.applies(knowing, Story.ID, waits)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "true, once, remediated",
    "true, once missing, review vanished",
    "false, once, review late-arrival"
  })
  void aRowBesideAGuardThatHasNoBookingIsThePersons(boolean guarded, String shown, String verdict) {
    Story story = new Story("forever", "0");
    story.add(story.decided(Decision.REMEDIATE, null));
    History history = story.then(shown).history;
    Policy policy =
        new Policy(
            Policy.FOREVER,
            false,
            Policy.Confidence.PRESENCE,
            1,
            Policy.FOREVER,
            3,
            500,
            9,
            9,
            guarded ? Policy.Guarding.WITH_STORE : Policy.Guarding.NONE,
            true);
    DeliveryStatus status = history.closure().statusNow(history, policy);

    assertThat(
            Words.of(status.state())
                + (status.reason() == null ? "" : " " + Words.of(status.reason())))
        .isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({"7, confirmed store", "H4, review late-arrival"})
  void anEntryThatShowsAfterAConfirmationMustBeTheOneThatWasNamed(String named, String verdict) {
    Story story = new Story("presence", "unknown 90 missing");
    story.add(story.decided(Decision.CONFIRM, named));
    assertThat(story.then("60 once").verdict()).isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({
    "unknown 90 missing, confirm retry cancel remediate",
    "rejected, retry cancel remediate",
    "conflict, retry cancel remediate",
    "accepted different, confirm remediate",
    "overlap once, confirm remediate",
    "accepted several, remediate",
    "accepted once, ''"
  })
  void onlyASafeDecisionOnACaseApplies(String words, String safe) {
    Story story = new Story("presence", words);
    assertThat(
            Stream.of(Decision.values())
                .filter(
                    decision ->
                        DecisionRules.applies(
                            story.decided(decision, null), Story.ID, story.history))
                .map(Words::of)
                .collect(Collectors.joining(" ")))
        .isEqualTo(safe);
  }

  @Test
  void whatCouldNotBeReadIsNeverSentOrConfirmed() {
    assertThat(DecisionRules.safeFor(Reason.UNREADABLE))
        .containsExactly(Decision.CANCEL, Decision.REMEDIATE);
  }

  @ParameterizedTest
  @CsvSource({
    "unknown 90 unreliable, missing, true",
    "unknown 90 missing, 999 missing restart, true",
    "unknown 90 missing, retry 86400, false",
    "accepted several, more, false",
    "accepted several, others, false",
    "accepted different, missing, false",
    "conflict, 999 missing, true"
  })
  void aDecisionLapsesWhenTheEvidenceChanges(String before, String since, boolean stillApplies) {
    Story story = new Story("presence", before);
    HistoryEvent.Decided decided = story.decided(Decision.REMEDIATE, null);
    assertThat(DecisionRules.applies(decided, Story.ID, story.then(since).history))
        .isEqualTo(stillApplies);
  }

  @ParameterizedTest
  @CsvSource({
    "presence, 9, false, true",
    "presence, 10, false, false",
    "presence, 9, true, false",
    "no-store, 9, false, false"
  })
  void aDecisionWaitsForALookupThatBeganAfterItCame(
      String route, long begun, boolean storeIsDown, boolean waits) {
    assertThat(DecisionRules.awaitsLookup(10, begun, Story.policy(route), storeIsDown))
        .isEqualTo(waits);
  }
}
