package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
  @CsvSource({"once, 2002, true", "once, 2001, false", "named, 2002, false"})
  void theWitnessIsTheLatestFirstSendThatTheStoreHasShown(
      String seenBy, long sent, boolean replaces) {
    Story story = new Story("ordered", "1 witness 1 witness sending");
    History before =
        seenBy.equals("once")
            ? story.history.with(
                new HistoryEntry(
                    story.now(), new HistoryEvent.AttemptEnded(SendResult.accepted(""))))
            : story.history;
    HistoryEvent seen =
        seenBy.equals("once")
            ? new LookupRound(story.route, story.now()).answer(Story.result("once"))
            : new HistoryEvent.AttemptEnded(new SendResult(SendResult.Kind.ACCEPTED, "", "7"));
    Witness own = new Witness(Story.ID.text(), sent, 1);
    assertThat(
            story
                .route
                .after(Story.EVENT, before, before.with(new HistoryEntry(story.now(), seen)), own)
                .sends()
                .witness())
        .isEqualTo(replaces ? own : new Witness(Story.OTHER.text(), 2_001, 1));
  }

  @Test
  void onlyAFirstAttemptThatMayHaveActedCanBeAWitness() {
    assertThat(
            Witness.canBe(new Story("forever", "not-sent sending").history, SendResult.unknown("")))
        .isTrue();
    assertThat(Witness.canBe(new Story("forever", "sending").history, SendResult.notSent("")))
        .isFalse();
    assertThat(
            Witness.canBe(
                new Story("forever", "accepted 40 missing sending").history,
                SendResult.accepted("")))
        .isFalse();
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
