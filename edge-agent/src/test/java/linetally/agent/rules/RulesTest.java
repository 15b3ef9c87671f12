package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.rules.Policy.Confidence;
import linetally.agent.support.Words;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The rules as a table. A story is a list of words: an outcome is an attempt that ends so, a
 * finding is a lookup that answers so, and a number lets that many seconds pass. The sync delay is
 * 30 s.
 */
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
          1h       | unknown 1799 missing                           | ready deduplicates
          1h       | unknown 1800 missing                           | review not-seen
          1h       | unknown restart 90 missing                     | review not-seen
          ordered  | accepted 1 witness 40 anchored                 | ready ordered
          ordered  | accepted 1 witness 90 missing                  | review not-seen
          ordered  | accepted 90 anchored                           | review not-seen
          ordered  | witness accepted 90 anchored                   | review not-seen
          ordered  | unknown 1 witness 90 anchored                  | review not-seen
          ordered  | unknown 1 reconnect witness 40 anchored        | ready ordered
          ordered-opcua | unknown 1 reconnect witness 90 anchored   | review not-seen
          ordered  | accepted 1 witness 40 anchored restart 90      | review not-seen
          ordered  | accepted 1 witness 40 anchored accepted 90 anchored | review attempts-exhausted
          bounded  | unknown 40 anchored                            | unknown
          bounded  | unknown 29 anchored 11 anchored                | unknown
          bounded  | unknown 30 anchored 30 anchored                | ready bounded
          bounded  | unknown 30 anchored 60 missing                 | review not-seen
          bounded  | unknown 30 anchored restart 30 anchored 10     | unknown
          presence | unknown 90 missing confirm 999 missing         | confirmed person
          presence | unknown 90 missing confirm 60 once             | confirmed store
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
          """)
  void aStoryEndsAsTheRulesSay(String route, String story, String expected) {
    Story told = new Story(policy(route));
    Splitter.on(' ').split(story).forEach(told::then);
    assertThat(told.verdict()).isEqualTo(expected);
  }

  @Test
  void aCaseThatStaysOpenForAYearKeepsAShortHistory() {
    Story story = new Story(policy("presence"));
    story.then("unknown");
    for (int day = 0; day < 365; day++) {
      List.of("43200", "missing", "43200", "unreliable").forEach(story::then);
    }
    assertThat(story.history.entries()).hasSize(4);
  }

  @Test
  void thePausesBetweenLookupsDoubleFromTheSyncDelayUpToTenMinutes() {
    Story story = new Story(policy("presence"));
    List.of("unknown", "30").forEach(story::then);
    List<Long> pauses = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      story.then("missing");
      pauses.add(
          (LookupRules.next(story.history, story.policy, story.now()) - story.millis) / 1000);
      story.then(pauses.get(i).toString());
    }
    assertThat(pauses).containsExactly(30L, 60L, 120L, 240L, 480L, 600L, 600L);
  }

  private static Policy policy(String route) {
    Confidence confidence =
        route.equals("no-store")
            ? Confidence.NONE
            : route.startsWith("ordered")
                ? Confidence.ORDERED
                : route.equals("bounded") ? Confidence.BOUNDED : Confidence.PRESENCE;
    long deduplicates =
        route.equals("forever") ? Policy.FOREVER : route.equals("1h") ? 3_600_000 : 0;
    return new Policy(
        deduplicates,
        !route.endsWith("opcua"),
        confidence,
        30_000,
        route.equals("ring") ? 60_000 : Policy.FOREVER,
        2,
        500,
        90_000,
        300_000);
  }

  private static final class Story {
    final Policy policy;
    History history = History.EMPTY;
    long run = 1;
    long millis = 1;
    long connected = 1;
    long sends;
    long lastSeenSend;
    Witness witness;
    boolean suspended;
    String destination = "here";
    NextAction next;

    Story(Policy policy) {
      this.policy = policy;
      decide();
    }

    RouteTime now() {
      return new RouteTime(run, millis, millis);
    }

    void then(String word) {
      switch (word) {
        case "sending" -> start();
        case "named" -> end(new SendResult(SendResult.Kind.ACCEPTED, "", "7"));
        case "once" ->
            look(new LookupResult(LookupResult.Kind.ONCE, 1, List.of("7"), "", null), false);
        case "several" ->
            look(
                new LookupResult(LookupResult.Kind.SEVERAL, 2, List.of("7", "8"), "", null), false);
        case "different" ->
            look(
                new LookupResult(LookupResult.Kind.DIFFERENT, 1, List.of("7"), "quantity", null),
                false);
        case "missing" -> look(LookupResult.NOT_SEEN, false);
        case "anchored" -> look(LookupResult.NOT_SEEN, true);
        case "unreliable" -> look(LookupResult.unreliable("down"), false);
        case "witness" -> witness = new Witness("W", millis, connected);
        case "passed" -> lastSeenSend = ++sends;
        case "reconnect" -> connected = millis;
        case "restart" -> run = ++millis;
        case "confirm", "retry", "cancel", "remediate" -> {
          assertThat(history.status().reason()).as("the case to decide").isNotNull();
          note(
              new HistoryEvent.Decided(
                  Words.parse(Decision.class, word).orElseThrow(),
                  "lead",
                  false,
                  HistoryEvent.Decided.Channel.API,
                  "why",
                  null,
                  "E"));
        }
        case "more" ->
            look(
                new LookupResult(LookupResult.Kind.SEVERAL, 3, List.of("7", "8", "9"), "", null),
                false);
        case "refused" -> end(SendResult.routeRejected(""));
        case "rejected" -> end(SendResult.eventRejected(""));
        case "suspend" -> suspended = true;
        case "retarget" -> destination = "there";
        default ->
            Words.parse(SendResult.Kind.class, word)
                .ifPresentOrElse(
                    kind -> end(new SendResult(kind, "")),
                    () -> millis += 1000 * Long.parseLong(word));
      }
      decide();
    }

    private void start() {
      assertThat(next.send()).as("what allows this attempt").isNotNull();
      note(new HistoryEvent.AttemptStarted(++sends, destination, "ANCHOR", next.send()));
    }

    private void end(SendResult result) {
      start();
      note(new HistoryEvent.AttemptEnded(result));
    }

    private void look(LookupResult result, boolean anchored) {
      Optional.ofNullable(
              LookupRules.toRecord(
                  history,
                  new HistoryEvent.LookedUp(result, millis, witness, anchored),
                  policy,
                  now()))
          .ifPresent(this::note);
    }

    private void decide() {
      next =
          Rules.next(
              history,
              RouteEvidence.atStart(
                  policy,
                  destination,
                  new SendLog(sends, lastSeenSend, null, null),
                  false,
                  suspended,
                  null),
              now());
      if (!next.status().equals(history.status())) {
        note(new HistoryEvent.StatusChanged(next.status(), null));
      }
    }

    private void note(HistoryEvent event) {
      history = history.with(new HistoryEntry(now(), event));
    }

    String verdict() {
      DeliveryStatus status = next.status();
      return Stream.of(
              status.state(),
              status.reason(),
              status.confirmedBy(),
              next.send() == null ? null : next.send().basis())
          .filter(Objects::nonNull)
          .map(Words::of)
          .collect(Collectors.joining(" "));
    }
  }
}
