package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import linetally.agent.Events;
import linetally.agent.event.Event;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepeatRuleTest {
  private static final String CASE = "accepted 90 missing ";

  @ParameterizedTest(name = "{0}: {1} -> {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          presence | 0                                                               | NOW
          presence | rebuilt                                                         | WITH_TOKEN
          ordered  | rebuilt                                                         | WITH_TOKEN
          bounded  | rebuilt                                                         | NOW
          forever  | rebuilt                                                         | NOW
          1h       | rebuilt                                                         | NOW
          no-store | rebuilt                                                         | NOW
          presence | rebuilt not-sent                                                | WITH_TOKEN
          presence | rebuilt other-probes 9000                                       | LATER
          presence | rebuilt other-probes give-up                                    | WITH_TOKEN
          presence | rebuilt other-probes-and-shows 29.999                           | LATER
          presence | rebuilt other-probes-and-shows 30                               | NOW
          presence | rebuilt other-probes passed 30                                  | NOW
          presence | rebuilt other-probes passed 20 passed 10                        | NOW
          presence | rebuilt other-probes-and-shows 30 unsent-found                  | LATER
          presence | rebuilt other-probes-and-shows 30 unsent-found 0 30             | NOW
          presence | rebuilt other-probes-and-shows 30 unsent-landed 9000            | LATER
          presence | rebuilt other-probes-and-shows 30 unsent-landed passed 30       | NOW
          presence | rebuilt other-probes recorded 149.999 recorded                  | LATER
          presence | rebuilt other-probes recorded 150 recorded                      | NOW
          presence | rebuilt other-probes 9000 recorded                              | LATER
          presence | rebuilt other-probes recorded 100 unsent-found 149 recorded     | LATER
          presence | rebuilt other-probes recorded 100 unsent-found 150 recorded     | NOW
          """)
  void aFirstSendThatIsNotProvablyNewWaitsForAProofOrSpendsTheToken(
      String route, String words, RepeatRule.Turn turn) {
    assertThat(turn(new Story(route, words))).isEqualTo(turn);
  }

  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          retry                                        | WITH_TOKEN
          other-probes retry                           | LATER
          retry accepted 90 missing retry              | WITH_TOKEN
          other-probes retry give-up                   | WITH_TOKEN
          passed 29.999 retry                          | LATER
          passed 30 retry                              | NOW
          passed 30 unsent-landed retry                | WITH_TOKEN
          once missing other-probes retry              | NOW
          restart passed 30 retry                      | NOW
          went-back missing 90 missing retry           | LATER
          went-back missing passed 29 missing retry    | LATER
          went-back missing 90 missing retry give-up   | WITH_TOKEN
          went-back missing 90 passed 30 missing retry | NOW
          went-back give-up went-back missing 90 retry | LATER
          passed 30 restart retry                      | WITH_TOKEN
          """)
  void aRetryWaitsUntilALaterSendHasBeenProvenForASyncDelay(String words, RepeatRule.Turn turn) {
    assertThat(turn(new Story("presence", "passed 1 30 " + CASE + words))).isEqualTo(turn);
  }

  @ParameterizedTest(name = "{0} -> proven {1}, token free {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          accepted once                                     | 1 | true
          accepted several                                  | 1 | true
          rebuilt accepted once                             | 1 | true
          accepted 40 missing once                          | 1 | true
          rebuilt accepted 40 missing once                  | 1 | true
          accepted different                                | 0 | true
          accepted 90 missing once                          | 0 | true
          rebuilt accepted 90 missing once                  | 0 | false
          accepted 90 missing retry accepted once           | 1 | false
          accepted 90 missing passed 30 retry accepted once | 3 | true
          rebuilt accepted restart-with-token               | 0 | false
          rebuilt accepted restart-with-token once          | 1 | true
          rebuilt rejected                                  | 0 | true
          rebuilt accepted 90 missing retry refused         | 0 | false
          """)
  void anEntryProvesTheEarliestSendThatItCanStemFrom(String words, long proven, boolean free) {
    PathProof path = new Story("presence", words).route.path();

    assertThat(path.latest()).isEqualTo(proven);
    assertThat(path.unprovenToken() == 0).isEqualTo(free);
  }

  @ParameterizedTest
  @CsvSource({
    "accepted 40 missing once, 1",
    "accepted 90 missing retry accepted once, 0",
    "conflict retry accepted once, 0"
  })
  void byAKeyAPartThatHasBeenACaseProvesNothing(String words, long proven) {
    assertThat(new Story("key", words).route.path().latest()).isEqualTo(proven);
    assertThat(new Story("presence", words).route.path().latest()).isOne();
  }

  @Test
  void aResumeAfterARestoreExpectsAnotherBurst() {
    Story story = new Story("presence", "rebuilt other-probes recorded 150 recorded");
    RouteEvidence resumed = story.route.restored(story.now()).resumed(story.recorded);

    assertThat(RepeatRule.turn(story.candidate(), resumed)).isEqualTo(RepeatRule.Turn.LATER);
  }

  /** The run began at 04:00, and the event is recorded at 05:00. */
  @ParameterizedTest
  @CsvSource({
    "POSTED, 04:00:00, false",
    "POSTED, 04:00:00.001, true",
    "WAITING, 04:05:00, false",
    "WAITING, 05:05:00, true",
    "WAITING, 05:05:00.001, false",
    "POSTED, 05:05:00.001, true",
    "WAITING, 04:05:00.001, true",
    "APPEARED, 03:55:00, false",
    "APPEARED, 03:55:00.001, true",
    "APPEARED, , true",
    "POSTED, , true",
    "GIVEN, , true",
    "GIVEN, 04:00:00, false",
    "GIVEN, 04:00:00.001, true",
    "WAITING, , false",
    "FOUND, , false"
  })
  void anEventIsNewByItsSourceOrByItsTime(Event.Arrival arrival, String time, boolean isNew) {
    Instant recorded = Instant.parse("2026-09-28T05:00:00Z");
    Event event =
        Events.arrived(
            Story.EVENT,
            arrival,
            recorded,
            time == null ? null : Instant.parse("2026-09-28T" + time + "Z"));
    RouteTime now = new RouteTime(7, 7 + 3_600_000, recorded.toEpochMilli());
    NewEvents afterBurst = NewEvents.after(1, 0).at(now, 1);

    assertThat(afterBurst.contains(candidate(2, event))).isEqualTo(isNew);
    assertThat(afterBurst.contains(candidate(1, event))).as("inherited").isFalse();
    NewEvents inBurst = afterBurst.meeting(candidate(2, event), 2, now, Story.policy("presence"));
    assertThat(inBurst.contains(candidate(2, event)))
        .as("in the first burst")
        .isEqualTo(isNew && !arrival.isHandedOver());
  }

  @ParameterizedTest
  @CsvSource({"10000, true", "10001, false"})
  void aClockThatIsSetBackIsLikeAnotherStart(long back, boolean isNew) {
    NewEvents events =
        NewEvents.after(1, 0)
            .at(new RouteTime(1, 1, 50_000), 2)
            .at(new RouteTime(1, 2, 50_001 - back), 2);

    assertThat(events.contains(candidate(2, Story.EVENT))).isEqualTo(isNew);
  }

  @Test
  void onlyTheFirstEventOfEachSourceSinceTheStartBeginsABurst() {
    Policy policy = Story.policy("presence");
    RouteTime now = new RouteTime(1, 1_000, 0);
    RouteTime later = new RouteTime(1, 900_000, 0);
    Event other = Events.read("{'source':'other','id':'1','type':'t'}").event();
    NewEvents start = NewEvents.after(1, 0);
    NewEvents first = start.meeting(candidate(2, Story.EVENT), 5, now, policy);

    assertThat(start.meeting(candidate(1, Story.EVENT), 5, now, policy)).isEqualTo(start);
    assertThat(first.meeting(candidate(6, Story.EVENT), 9, later, policy)).isEqualTo(first);
    assertThat(first.meeting(candidate(6, other), 9, later, policy))
        .extracting(NewEvents::burstThrough, NewEvents::burstEnds)
        .containsExactly(9L, 900_000 + 5 * policy.syncDelay());
  }

  /** The ledger was made at 04:00. */
  @ParameterizedTest
  @CsvSource({
    "WAITING, 05:00:00, , true",
    "APPEARED, 04:05:00.001, , true",
    "APPEARED, 04:05:00, , false",
    "POSTED, 05:00:00, 04:05:00.001, true",
    "POSTED, 05:00:00, 04:05:00, false",
    "POSTED, 04:01:00, 05:00:00, false",
    "POSTED, 05:00:00, , false",
    "GIVEN, 05:00:00, , false",
    "FOUND, 05:00:00, 05:00:00, false"
  })
  void onlyAnEntryThatTheLedgerBeforeCannotHaveMadeShowsAnother(
      Event.Arrival arrival, String recorded, String time, boolean shows) {
    Function<String, Instant> at =
        text -> text == null ? null : Instant.parse("2026-09-28T" + text + "Z");
    Candidate one =
        candidate(2, Events.arrived(Story.EVENT, arrival, at.apply(recorded), at.apply(time)));
    RouteEvidence route =
        new Story("presence", "0")
            .route.withPast(LostPast.until(at.apply("04:00:00").toEpochMilli()));
    LookupResult once = new LookupResult(LookupResult.Kind.ONCE, 1, List.of(), "", null);
    LookupResult other = new LookupResult(LookupResult.Kind.DIFFERENT, 1, List.of(), "", null);

    assertThat(RecoveryRules.showsAnotherLedger(one, new EntryMatcher.Match(once, true), route))
        .isEqualTo(shows);
    assertThat(RecoveryRules.showsAnotherLedger(one, new EntryMatcher.Match(once, false), route))
        .isFalse();
    assertThat(RecoveryRules.showsAnotherLedger(one, new EntryMatcher.Match(other, true), route))
        .isFalse();
    RouteEvidence known = route.wentBack(new Rollback(1, 2, null), 2);
    assertThat(RecoveryRules.showsAnotherLedger(one, new EntryMatcher.Match(once, true), known))
        .isFalse();
  }

  @Test
  void theTokenGoesToTheNewestFirstSendAndNoCorrectionPassesAnother() {
    Event correction =
        Events.read("{'source':'s','id':'1','type':'t','corrects':'" + Story.ID.text() + "'}")
            .event();
    List<Candidate> leastFirst =
        List.of(
            new Story("presence", CASE + "retry").candidate(),
            new Story("presence", "passed " + CASE + "retry").candidate(),
            candidate(9, correction),
            candidate(8, correction),
            candidate(2, Story.EVENT),
            candidate(3, Story.EVENT));

    assertThat(Lists.reverse(leastFirst).stream().sorted(RepeatRule.PROVES_MOST))
        .containsExactlyElementsOf(leastFirst);
    assertThat(NewEvents.after(0, 0).contains(leastFirst.get(2))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "accepted once, false",
    "rebuilt accepted once, true",
    "rebuilt other-probes-and-shows 30 accepted once, true"
  })
  void whatMayRepeatALostSendIsWatched(String words, boolean watched) {
    assertThat(LookupRules.watched(new Story("presence", words).history)).isEqualTo(watched);
  }

  @ParameterizedTest
  @CsvSource({"29 missing 1, false", "30 missing, true"})
  void theRestAreLookedUpAgainAfterThePause(String words, boolean goes) {
    Story story = new Story("presence", "rebuilt other-probes-and-shows " + words);

    assertThat(SendGate.attempt(story.candidate(), story.route, story.now()).isPresent())
        .isEqualTo(goes);
    assertThat(story.route.path().pauses()).isFalse();
    assertThat(story.route.awaitsProof()).isFalse();
  }

  private static Candidate candidate(long position, Event event) {
    return new Candidate(position, event, History.EMPTY, LastLookup.NONE);
  }

  private static RepeatRule.Turn turn(Story story) {
    return RepeatRule.turn(story.candidate(), story.route);
  }
}
