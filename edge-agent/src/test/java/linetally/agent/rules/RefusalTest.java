package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the receiver's notes, and a route that wants no confirmation, make of a delivery. */
class RefusalTest {
  private static final EntryMatcher MATCHER =
      new EntryMatcher(null, null, event -> Optional.empty(), "here");

  private static Story noted(Story story, StoreEntry note) {
    story.look(MATCHER.match(Story.EVENT, story.history, List.of(note)).result(), false);
    return story.then("1");
  }

  private static StoreEntry refusal(String note) {
    return StoreEntry.refusal(Story.ID.text(), "too long", note);
  }

  @Test
  void aRefusalEndsTheResendsOnceTheSyncDelayIsOver() {
    Story story = noted(new Story("roomy", "accepted"), refusal("a"));
    assertThat(story.history.status().state()).isEqualTo(State.ACCEPTED);
    noted(story.then("31 missing"), refusal("a")).then("600 missing");
    assertThat(story.history.status().reason()).isEqualTo(Reason.REJECTED);
    assertThat(story.next.send()).isNull();
    assertThat(story.history.inDoubt()).isFalse();
    int entries = story.history.entries().size();
    assertThat(noted(story, refusal("a")).history.entries()).hasSize(entries);
    assertThat(story.then("once").history.status().state()).isEqualTo(State.CONFIRMED);
  }

  @Test
  void onlyANewRefusalIsThatOfARetry() {
    Story story = noted(new Story("roomy", "accepted 31"), refusal("a")).then("retry accepted 31");
    assertThat(noted(story, refusal("a")).history.inDoubt()).isTrue();
    assertThat(noted(story, refusal("b")).history.status().reason()).isEqualTo(Reason.REJECTED);
  }

  @Test
  void aRefusalOfAnotherLedgersSendHoldsNothingBack() {
    Story story = new Story("roomy", "");
    assertThat(BusinessKeyMatcher.hold(story.history, List.of(refusal("a")))).isEmpty();
    assertThat(MATCHER.match(Story.EVENT, story.history, List.of(refusal("a"))).result())
        .isEqualTo(LookupResult.NOT_SEEN);
  }

  @Test
  void whatIsBookedInAnotherWayIsAMismatch() {
    assertThat(
            noted(new Story("roomy", "accepted"), StoreEntry.notAsSent(Story.ID.text(), "in part"))
                .history
                .status()
                .reason())
        .isEqualTo(Reason.MISMATCH);
  }

  @ParameterizedTest
  @CsvSource({
    "accepted, DELIVERED",
    "named 600 restart, DELIVERED",
    "accepted restore, DELIVERED",
    "unknown, REVIEW",
    "altered, REVIEW",
    "rejected, FAILED",
    "unknown retry accepted, DELIVERED",
    "sending restart, REVIEW"
  })
  void onlyAnAcknowledgementDeliversAndNothingConfirms(String words, State state) {
    Story story = new Story("none", words);
    assertThat(story.history.status().state()).isEqualTo(state);
    assertThat(story.history.status().settled()).isEqualTo(state == State.DELIVERED);
    assertThat(story.history.seen()).isEqualTo(state == State.DELIVERED);
    if (state == State.DELIVERED) {
      assertThat(LookupRules.next(story.history, Story.policy("roomy"), story.now()))
          .isEqualTo(RouteTime.NEVER);
    }
  }
}
