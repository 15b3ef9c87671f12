package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import linetally.agent.Events;
import linetally.agent.event.Event;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathRulesTest {
  private static final String CASE = "accepted 90 missing ";

  @ParameterizedTest(name = "{0}: {1} -> {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          presence | 0                                                          | NOW
          presence | rebuilt                                                    | AS_PROBE
          ordered  | rebuilt                                                    | AS_PROBE
          bounded  | rebuilt                                                    | NOW
          forever  | rebuilt                                                    | NOW
          1h       | rebuilt                                                    | NOW
          no-store | rebuilt                                                    | NOW
          presence | rebuilt not-sent                                           | AS_PROBE
          presence | rebuilt other-probes 9000                                  | LATER
          presence | rebuilt other-probes give-up                               | AS_PROBE
          presence | rebuilt other-probes-and-shows 0.999                       | LATER
          presence | rebuilt other-probes-and-shows 1                           | NOW
          presence | rebuilt other-probes passed 1                              | NOW
          presence | rebuilt other-probes-and-shows 1 unsent-found              | NOW
          presence | rebuilt other-probes-and-shows 1 unsent-landed 29.999      | LATER
          presence | rebuilt other-probes-and-shows 1 unsent-landed 30          | NOW
          presence | rebuilt other-probes 99 recorded 99                        | LATER
          presence | rebuilt other-probes recorded 29.999 recorded              | LATER
          presence | rebuilt other-probes recorded 30 recorded                  | NOW
          presence | rebuilt recorded 99 other-probes 29 recorded               | LATER
          presence | rebuilt other-probes recorded 20 unsent-found 20 recorded  | LATER
          presence | rebuilt other-probes recorded 30 conflict retry recorded   | LATER
          """)
  void afterAStartOneEventGoesFirst(String route, String words, PathRules.Turn turn) {
    assertThat(turn(new Story(route, words))).isEqualTo(turn);
  }

  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          retry                                | AS_PROBE
          other-probes retry                   | LATER
          retry accepted 90 missing retry      | AS_PROBE
          passed 29.999 retry                  | LATER
          passed 30 retry                      | NOW
          passed 30 unsent-landed retry 29     | LATER
          once missing other-probes retry      | NOW
          """)
  void aRetryWaitsUntilALaterSendHasBeenSeenForASyncDelay(String words, PathRules.Turn turn) {
    assertThat(turn(new Story("presence", "passed 1 30 " + CASE + words))).isEqualTo(turn);
  }

  @Test
  void aBurstThatNeverPausesEndsAfterFiveSyncDelays() {
    Story story = new Story("presence", "rebuilt other-probes recorded" + " 25 recorded".repeat(5));
    assertThat(turn(story.then("24.999 recorded"))).isEqualTo(PathRules.Turn.LATER);
    assertThat(turn(story.then("0.001 recorded"))).isEqualTo(PathRules.Turn.NOW);
  }

  @Test
  void aResumeAfterARestoreExpectsAnotherBurst() {
    Story story = new Story("presence", "rebuilt other-probes recorded 30 recorded");
    RouteEvidence resumed = story.route.restored(story.now()).resumed(story.recorded);
    assertThat(PathRules.turn(story.candidate(), resumed, story.now()))
        .isEqualTo(PathRules.Turn.LATER);
  }

  @ParameterizedTest
  @CsvSource({"03:59:59, LATER", "04:00:00.5, NOW"})
  void anEventThatIsDatedBeforeTheProbeIsNeverNew(String time, PathRules.Turn turn) {
    Story story = new Story("presence", "rebuilt other-probes recorded 30 recorded");
    Event dated =
        Events.read("{'source':'s','id':'1','type':'t','time':'2026-09-28T" + time + "Z'}").event();
    assertThat(
            PathRules.turn(
                new Candidate(3, dated, History.EMPTY, Clearance.NONE), story.route, story.now()))
        .isEqualTo(turn);
  }

  @ParameterizedTest
  @CsvSource({
    "accepted 2 once, 1, false",
    "accepted 40 missing once, 30, true",
    "accepted 90 missing retry accepted once, 30, true"
  })
  void aProbeThatComesLateIsFollowedByAWholeSyncDelayAndIsWatched(
      String words, int pause, boolean watched) {
    Story story = new Story("presence", "rebuilt " + words);
    Candidate next = new Candidate(2, Story.EVENT, History.EMPTY, Clearance.NONE);
    assertThat(LookupRules.watched(story.history)).isEqualTo(watched);
    story.then(Double.toString(pause - 0.001));
    assertThat(story.route.path().pauses(story.now())).isTrue();
    assertThat(PathRules.turn(next, story.route, story.now())).isEqualTo(PathRules.Turn.LATER);
    story.then("0.001");
    assertThat(story.route.path().pauses(story.now())).isFalse();
    assertThat(PathRules.turn(next, story.route, story.now())).isEqualTo(PathRules.Turn.NOW);
  }

  @ParameterizedTest
  @CsvSource({"missing 1, false", "1 missing, true"})
  void theRestAreLookedUpAgainAfterThePause(String words, boolean goes) {
    Story story = new Story("presence", "rebuilt other-probes-and-shows " + words);
    assertThat(SendGate.attempt(story.candidate(), story.route, story.now()).isPresent())
        .isEqualTo(goes);
    assertThat(story.then("accepted").route.path().trusted()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "accepted once 300 missing, review vanished",
    "accepted once other-store 300 missing, confirmed store",
    "named other-store 300 missing, confirmed reply",
    "other-store 1 accepted once 300 missing, review vanished",
    "accepted other-store 90 missing, review route-changed",
    "other-store accepted 90 missing, review not-seen"
  })
  void aChangedStoreNeedNotShowWhatTheEarlierOneDid(String words, String status) {
    assertThat(new Story("presence", words).verdict()).isEqualTo(status);
  }

  private static PathRules.Turn turn(Story story) {
    return PathRules.turn(story.candidate(), story.route, story.now());
  }
}
