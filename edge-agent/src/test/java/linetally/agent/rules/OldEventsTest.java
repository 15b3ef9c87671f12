package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import linetally.agent.Events;
import linetally.agent.event.Event;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ledger was made at minute 100, and it is now minute 101. The event stands at position 5. */
class OldEventsTest {
  private static final RouteTime NOW = new RouteTime(1, 1, minute(101).toEpochMilli());
  private static final LostPast PAST = LostPast.until(minute(100).toEpochMilli() + 999);

  private static Instant minute(double number) {
    return Instant.parse("2026-09-28T00:00:00Z").plusMillis(Math.round(number * 60_000));
  }

  /** A short store keeps ten minutes, and a guard was born at minute 50. */
  private static RouteEvidence route(String words, LostPast past) {
    Policy.Guarding guarding =
        !words.contains("guard")
            ? Policy.Guarding.NONE
            : words.contains("store") ? Policy.Guarding.WITH_STORE : Policy.Guarding.ALONE;
    Policy policy =
        new Policy(
            words.matches(".*(guard|forever).*") ? Policy.FOREVER : 0,
            false,
            words.matches(".*(guard|store).*")
                ? Policy.Confidence.PRESENCE
                : Policy.Confidence.NONE,
            30_000,
            words.contains("short") ? 600_000 : Policy.FOREVER,
            3,
            500,
            90_000,
            300_000,
            guarding,
            false);
    var kept =
        new RouteEvidence.Kept(new SendLog(0, 0, null, null), false, false, null, 0, past, 0);
    return RouteEvidence.atStart(policy, "here", new StoreInUse("store", 0, null), kept)
        .withGuard("one", minute(50).toEpochMilli());
  }

  private static Candidate candidate(Event.Arrival arrival, Double minute, History history) {
    Event event =
        Events.arrived(Story.EVENT, arrival, minute(101), minute == null ? null : minute(minute));
    return new Candidate(5, event, history, LastLookup.NONE);
  }

  private static RouteEvidence searched(RouteEvidence route, long lastKnown, long through) {
    OldEvents old = route.oldEvents();
    for (Event.Arrival arrival : List.of(Event.Arrival.FOUND, Event.Arrival.POSTED)) {
      old = old.found(lastKnown, candidate(arrival, null, History.EMPTY).event());
    }
    return route.with(old.searched(Set.of("FOUND line3/st40", "POSTED line3/st40"), through));
  }

  @ParameterizedTest(name = "{0}: {1} at {2}, last known {3}, asked through {4} -> {5}")
  @CsvSource({
    "reply, FOUND, , , , HOLD",
    "reply, POSTED, 99.999, , , HOLD",
    "reply, POSTED, 100, , , SEND",
    "reply, POSTED, , , , SEND",
    "reply, WAITING, 1, , , SEND",
    "reply, APPEARED, 1, , , SEND",
    "reply forever, FOUND, , , , SEND",
    "store, FOUND, , , , SEARCH",
    "store, FOUND, , 0, 4, SEARCH",
    "store, POSTED, 1, 0, 4, SEND",
    "store, POSTED, 1, 3, 4, SEARCH",
    "store, FOUND, , 0, 5, SEND",
    "store, FOUND, , 4, 9, SEND",
    "store, FOUND, , 5, 9, HOLD",
    "short store, FOUND, 91.001, 0, 9, SEND",
    "short store, FOUND, 91, 4, 9, HOLD",
    "short store, FOUND, , 4, 9, HOLD",
    "short store forever, FOUND, , 0, 9, SEND",
    "guard, FOUND, 50, 0, 9, SEND",
    "guard, FOUND, 49.999, 0, 9, HOLD",
    "guard, FOUND, , 0, 9, HOLD",
    "guard, FOUND, , 1, 9, SEND",
    "guard, FOUND, 60, 6, 9, HOLD",
    "guard store, FOUND, 1, 0, 9, SEND",
    "guard short store, FOUND, 1, 0, 9, HOLD",
    "guard short store, FOUND, 60, 0, 9, SEND"
  })
  void anOldEventGoesOnlyIfTheFarEndVouchesForIt(
      String words,
      Event.Arrival arrival,
      Double minute,
      Long lastKnown,
      Long through,
      OldEvents.Verdict verdict) {
    RouteEvidence route =
        lastKnown == null ? route(words, PAST) : searched(route(words, PAST), lastKnown, through);
    Candidate candidate = candidate(arrival, minute, History.EMPTY);

    assertThat(OldEvents.verdict(candidate, route, NOW)).isEqualTo(verdict);
    assertThat(OldEvents.verdict(candidate, route.withPast(null), NOW))
        .as("with no lost past, only a hole is held")
        .isEqualTo(
            lastKnown != null && (lastKnown >= 5 || (lastKnown > 0 && through < 5))
                ? verdict
                : OldEvents.Verdict.SEND);
    if (verdict != OldEvents.Verdict.SEND) {
      assertThat(SendGate.turn(candidate, route, NOW)).isEqualTo(RepeatRule.Turn.LATER);
    }
  }

  @ParameterizedTest(name = "{0}: at {1}, last known {2} -> {3}")
  @CsvSource({
    "reply, 95, , HOLD",
    "reply forever, 95, , SEND",
    "store forever, 95, , SEARCH",
    "store, , 0, SEND",
    "store forever, , 6, HOLD",
    "short store, 95, 0, SEND",
    "short store, 90, 0, HOLD",
    "guard, , 0, SEND",
    "guard, , 6, HOLD"
  })
  void afterALongStopAnotherPcMayHaveHadAnEvent(
      String words, Double minute, Long lastKnown, OldEvents.Verdict verdict) {
    Candidate candidate = candidate(Event.Arrival.AFTER_LONG_STOP, minute, History.EMPTY);
    RouteEvidence route = route(words, null);
    if (lastKnown != null) {
      OldEvents old = route.oldEvents().found(lastKnown, candidate.event());
      route = route.with(old.searched(Set.of(OldEvents.series(candidate.event())), 9));
    }
    assertThat(OldEvents.verdict(candidate, route, NOW)).isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({"0, 5, HOLD", "0, 4, SEND", "conflict retry, 5, SEND", "unknown, 5, SEND"})
  void aPersonsAnswerOrAnOwnSendEndsTheQuestion(
      String story, long lastPost, OldEvents.Verdict verdict) {
    Candidate candidate =
        candidate(Event.Arrival.POSTED, 1.0, new Story("presence", story).history);

    assertThat(
            OldEvents.verdict(candidate, route("reply", new LostPast(PAST.until(), lastPost)), NOW))
        .isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({"4, OUT_OF_REACH", "5, LEFT_OUT"})
  void aCaseSaysWhyAndALaterSearchForgetsNothing(long lastKnown, ReasonDetail.Code code) {
    OldEvents old = searched(searched(route("guard", PAST), lastKnown, 6), 0, 9).oldEvents();
    HistoryEvent.Held held = old.hold(candidate(Event.Arrival.FOUND, null, History.EMPTY), "i-1");

    assertThat(held.cause().code()).isEqualTo(code);
    assertThat(held.reason()).isEqualTo(Reason.OLDER_THAN_LEDGER);
    assertThat(old.searched()).containsValue(new OldEvents.Search(lastKnown, 9));
  }

  @Test
  void anEntryOrARefusalIsKnownAndAReservationIsNot() {
    StoreEntry entry = new StoreEntry("A", "1", Map.of());
    RouteEvidence route = route("store", PAST);
    assertThat(isKnown(route, entry)).isTrue();
    assertThat(isKnown(route, StoreEntry.refusal("A", "closed", "1"))).isTrue();
    assertThat(isKnown(route, BusinessKeyMatcher.unusableKey(Story.ID, ""))).isFalse();
    assertThat(isKnown(route.withPast(null), entry)).as("another PC has sent it").isTrue();
    assertThat(isKnown(searched(route, 0, 4), entry)).isTrue();
    assertThat(isKnown(searched(route, 0, 5), entry)).as("it has landed late").isTrue();
  }

  private static boolean isKnown(RouteEvidence route, StoreEntry entry) {
    Candidate old = candidate(Event.Arrival.FOUND, null, History.EMPTY);
    return route
        .withEntries(old, List.of(entry))
        .oldEvents()
        .isLeftOut(old.position(), old.event());
  }

  @Test
  void aRestoreAndAGuardThatIsGivenUpVouchForNothingBeforeThem() {
    RouteEvidence route = searched(route("guard", null), 4, 9);
    Candidate candidate = candidate(Event.Arrival.POSTED, 100.5, History.EMPTY);

    assertThat(OldEvents.verdict(candidate, route.restored(NOW), NOW))
        .isEqualTo(OldEvents.Verdict.SEND);
    assertThat(
            OldEvents.verdict(
                candidate, searched(route.restored(NOW).guardGivenUp(NOW), 0, 9), NOW))
        .isEqualTo(OldEvents.Verdict.HOLD);
  }
}
