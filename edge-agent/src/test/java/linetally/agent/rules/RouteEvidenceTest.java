package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import linetally.agent.Events;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouteEvidenceTest {
  @ParameterizedTest
  @CsvSource({
    "accepted once, true, 1",
    "named, true, 1",
    "once, true, 0",
    "accepted several, false, 1",
    "accepted 90 missing confirm, false, 0",
    "accepted passed once, true, 2"
  })
  void onlyWhatTheStoreOrAReplyHasConfirmedBecomesTheAnchor(
      String words, boolean isAnchor, long lastSeen) {
    SendLog sends = new Story("presence", words).route.sends();
    assertThat(sends.anchor()).isEqualTo((isAnchor ? Story.ID : Story.ANCHOR).text());
    assertThat(sends.lastSeen()).isEqualTo(lastSeen);
  }

  @ParameterizedTest
  @CsvSource({
    "1 witness 1 accepted once, true",
    "1 witness 1 not-sent 1 unknown once, true",
    "1 witness accepted 1 once, false",
    "1 witness 1 named, false",
    "accepted restart 1 witness once, false",
    "unknown 40 witness missing 40 accepted once, false"
  })
  void theWitnessIsTheLatestFirstSendOfThisRunThatTheStoreHasShown(String words, boolean isOwn) {
    assertThat(new Story("forever", words).route.sends().witness().actionId())
        .isEqualTo((isOwn ? Story.ID.text() : Events.part(3).event().actionId().text()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"accepted restart once", "rebuilt accepted 90 missing retry accepted once"})
  void anEntryThatMayStemFromAnEarlierRunOrALostLedgerIsNoWitness(String words) {
    assertThat(new Story("ordered", words).route.sends().witness()).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "presence, 0, 0",
    "presence, went-back, 1",
    "presence, went-back checked resume, 1",
    "presence, restore, 1152921504606846976",
    "presence, restore resume, 1",
    "forever, restore, 0"
  })
  void whatARollbackCovers(String route, String words, long through) {
    assertThat(new Story(route, words).route.suspectThrough()).isEqualTo(through);
  }

  @Test
  void aCopyCoversWhatItInheritedAndNeverLessThanARestore() {
    Story story = new Story("presence", "0");
    RouteEvidence copy = story.route.copied(5, story.now());
    assertThat(copy.resumed(9).restrictions().rollback())
        .isEqualTo(new Rollback(1, 5, Story.ANCHOR.text()));
    assertThat(RecoveryRules.isSuspect(5, History.EMPTY, copy)).isTrue();
    assertThat(RecoveryRules.isSuspect(6, History.EMPTY, copy)).isFalse();
    assertThat(RecoveryRules.isSuspect(5, History.EMPTY, story.route)).isFalse();
    assertThat(story.then("restore").route.copied(5, story.now()).suspectThrough())
        .isEqualTo(Rollback.UNTIL_RESUMED);
  }

  @Test
  void theCheckAfterAStartWaitsOneSyncDelay() {
    Story story = new Story("presence", "2");
    assertThat(RecoveryRules.checkAt(story.policy, story.now())).isEqualTo(32_001);
  }
}
