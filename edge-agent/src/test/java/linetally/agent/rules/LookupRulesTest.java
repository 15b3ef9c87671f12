package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookupRulesTest {
  @ParameterizedTest(name = "{0}: {1} -> {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          presence | 0                                          | never
          presence | sending                                    | never
          no-store | unknown                                    | never
          presence | accepted                                   | 0.002
          presence | accepted 4                                 | 4
          presence | accepted 20                                | 10
          presence | accepted 30                                | 30
          presence | accepted 100 missing                       | 100
          presence | accepted 9999 missing                      | 600
          presence | accepted 100 restart 4                     | 4
          presence | 50 rejected 10                             | 30
          presence | 50 rejected 100                            | 100
          presence | accepted 7 once 100                        | 200
          presence | accepted 7 once 300                        | 30
          presence | accepted 7 once 400 unreliable             | 100
          presence | accepted 7 once 299.999 once               | 0.001
          presence | accepted 7 once 300 once                   | never
          ring     | accepted 7 once 300 missing                | never
          presence | rejected cancel 100 missing                | 100
          presence | rejected cancel 99999 missing              | 21600
          presence | rejected cancel 604000 missing             | 800
          presence | rejected cancel 604800 missing             | never
          roomy    | accepted 40 missing accepted once 1000 once | 1000
          """)
  void theNextLookupIsDueInSeconds(String route, String words, String due) {
    Story story = new Story(route, words);
    assertThat(LookupRules.next(story.history, story.policy, story.now()))
        .isEqualTo(
            due.equals("never")
                ? RouteTime.NEVER
                : story.millis + Math.round(1_000 * Double.parseDouble(due)));
  }

  @ParameterizedTest
  @CsvSource({
    "accepted 30, 1, true",
    "accepted 30, 0, false",
    "accepted 29.999, 9, false",
    "once 300, 1, true",
    "once 301, 1000, false",
    "rejected 30, 1, false"
  })
  void aLookupThatBeganJustBeforeADeadlineIsRepeatedAtOnce(
      String words, long took, boolean atOnce) {
    Story story = new Story("presence", words);
    assertThat(LookupRules.next(story.history, story.policy, story.millis - took, story.now()))
        .isEqualTo(
            atOnce ? story.millis : LookupRules.next(story.history, story.policy, story.now()));
  }

  @ParameterizedTest(name = "{0}: {1} -> {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          presence | unknown 30 unreliable 9 unreliable 9 missing 9 missing 9 unreliable | 2
          presence | unknown 29 unreliable                                 | 0
          presence | named 30 unreliable                                   | 0
          presence | accepted several 9 several 9 more                     | 2
          presence | accepted once 9 once 9 missing 9 missing              | 2
          presence | unknown 30 missing restart 30 missing                 | 1
          presence | unknown 90 missing cancel 9 missing                   | 1
          forever  | unknown 30 missing missing restart 30 missing         | 2
          bounded  | unknown 30 missing missing anchored anchored anchored | 3
          """)
  void onlyNewsIsRecorded(String route, String words, int lookups) {
    assertThat(new Story(route, words).history.lookups()).hasSize(lookups);
  }

  @Test
  void aCaseThatStaysOpenForAYearKeepsAShortHistory() {
    assertThat(
            new Story("presence", "unknown" + " 43200 missing 43200 unreliable".repeat(365))
                .history.entries())
        .hasSize(4);
  }

  @Test
  void thePausesBetweenLookupsDoubleFromTheSyncDelayUpToTenMinutes() {
    Story story = new Story("presence", "unknown 30");
    List<Long> pauses = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      story.then("missing");
      pauses.add(
          (LookupRules.next(story.history, story.policy, story.now()) - story.millis) / 1000);
      story.then(pauses.get(i).toString());
    }
    assertThat(pauses).containsExactly(30L, 60L, 120L, 240L, 480L, 600L, 600L);
  }

  @ParameterizedTest
  @CsvSource({
    "ordered, accepted 30, true",
    "bounded, accepted 30, true",
    "bounded, accepted 29, false",
    "bounded, accepted once 30, false",
    "forever, accepted 30, false"
  })
  void theAnchorIsAskedForOnlyWhereItCanHelpAProof(String route, String words, boolean asked) {
    Story story = new Story(route, words);
    LookupRound round = new LookupRound(story.route, story.now());
    assertThat(round.anchorToCheck(story.history, story.now()).isPresent()).isEqualTo(asked);
    assertThat(round.begun()).isEqualTo(story.millis);
  }

  @Test
  void aWitnessThatIsSeenAfterTheLookupBeganIsNoPartOfItsProof() {
    Story story = new Story("ordered", "accepted 40");
    LookupRound round = new LookupRound(story.route, story.now());
    story.then("witness");
    List<StoreEntry> anchor = List.of(new StoreEntry(Story.ANCHOR.text(), "1", Map.of()));
    assertThat(round.miss(anchor).witness()).isNull();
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
}
