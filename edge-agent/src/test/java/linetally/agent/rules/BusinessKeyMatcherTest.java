package linetally.agent.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import linetally.agent.Events;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Template;
import linetally.agent.support.Words;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BusinessKeyMatcherTest {
  private static final Duration SKEW = Duration.ofSeconds(1);
  private static final BusinessKey KEY =
      new BusinessKey(Map.of("serial", new Template("{data.serial}", ZoneOffset.UTC)), SKEW);

  private static HashCode hash(String entryId) {
    return HashCode.fromInt(Integer.parseInt(entryId));
  }

  /**
   * A matcher for an event with its story.
   *
   * @param entries each is its id, and then: b if it was there before this event's send, c if
   *     before the other's, m or o if it is claimed by this event or the other
   * @param other the story of another event with the key, if there is one
   */
  private static BusinessKeyMatcher matcher(
      History history, String entries, String other, Map<String, JsonNode> values) {
    List<String> all =
        Splitter.on(' ').omitEmptyStrings().splitToList(Strings.nullToEmpty(entries));
    Function<String, List<HashCode>> marked =
        mark ->
            all.stream()
                .filter(entry -> entry.contains(mark))
                .map(entry -> hash(entry.substring(0, 1)))
                .toList();
    Map<HashCode, StoreEntry> found = new LinkedHashMap<>();
    all.forEach(
        entry ->
            found.put(
                hash(entry.substring(0, 1)), new StoreEntry("", entry.substring(0, 1), values)));
    Map<HashCode, ActionId> claims =
        new HashMap<>(Maps.toMap(marked.apply("m"), entry -> Story.ID));
    claims.putAll(Maps.toMap(marked.apply("o"), entry -> Story.OTHER));
    List<KeyedEvent> noted = new ArrayList<>(List.of(new KeyedEvent(Story.ID, marked.apply("b"))));
    if (other != null) {
      noted.add(new KeyedEvent(Story.OTHER, marked.apply("c")));
    }
    return new BusinessKeyMatcher(
        Story.ID,
        history,
        "serial 5",
        found,
        claims,
        noted,
        other == null || other.equals("purged") ? Map.of() : Map.of(Story.OTHER, history(other)));
  }

  private static History history(String words) {
    return new Story("presence", words).history;
  }

  private static String told(BusinessKeyMatcher.Answer answer) {
    return answer.entries().stream()
            .map(
                entry ->
                    entry.entryId()
                        + (entry.doubt() == null ? "" : " " + Words.of(entry.doubt().code())))
            .collect(Collectors.joining(" "))
        + (answer.claim() == null ? "" : " claimed");
  }

  @ParameterizedTest(name = "{0}, {1}, other: {2} -> {3}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          accepted                    |        |          | ''
          accepted                    | 7      |          | 7 claimed
          accepted                    | 7b     |          | ''
          accepted                    | 7b 8   |          | 8 claimed
          accepted                    | 7 8    |          | 7 8
          accepted once               | 7m     |          | 7
          accepted once               | 7m 8   |          | 7 8
          accepted once               | 7m 8   | accepted | 7
          accepted                    | 7      | accepted | 7 owner-unknown
          accepted                    | 7c     | accepted | 7 claimed
          accepted                    | 7o 8   | accepted | 8 claimed
          accepted                    | 7      | conflict | 7 claimed
          accepted                    | 7      | purged   | 7 claimed
          went-back missing           | 7      |          | 7 age-unknown
          went-back missing           | 7b     |          | 7 age-unknown
          went-back missing           | 7 8    |          | 7 8
          went-back 90 missing confirm | 8     |          | 8 claimed
          accepted different confirm  | 8 7    | accepted | 7 claimed
          accepted                    | 7 8    | accepted | 7 owner-unknown
          accepted                    | 7 8 9  | accepted | 8 9
          accepted once               | 7m 8c 9 | accepted | 7 8
          conflict cancel             | 7      |          | 7 not-committed
          conflict cancel different   | 7      |          | 7 not-committed
          conflict cancel             | 7      | accepted | ''
          conflict remediate          | 7      |          | ''
          rejected cancel             | 7b     |          | ''
          conflict confirm            | 7b     |          | 7 claimed
          conflict confirm            | 7      |          | ''
          conflict confirm            | 7b     | accepted | ''
          accepted 90 missing confirm | 7b     |          | ''
          """)
  void anEntryIsTheEventsOnlyIfItCanBeNoOthers(
      String words, String entries, String other, String answer) {
    BusinessKeyMatcher matcher = matcher(history(words), entries, other, Map.of());
    assertThat(matcher.isBeforeSend()).isFalse();
    assertThat(told(matcher.answer(SKEW))).isEqualTo(answer);
  }

  @Test
  void aPersonCanNameTheEntry() {
    Story story = new Story("presence", "accepted 90 missing");
    story.add(story.decided(Decision.CONFIRM, "8"));
    assertThat(told(matcher(story.history, "7b 8b", null, Map.of()).answer(SKEW)))
        .isEqualTo("8 claimed");
  }

  /** The send began at 00:16:40.001. */
  @ParameterizedTest
  @CsvSource({
    "1970-01-01T00:16:39.001Z, 7 claimed",
    "1970-01-01T00:16:39Z, 7 made-before-send",
    "yesterday, 7 time-unreadable"
  })
  void anEntryThatIsOlderThanTheSendIsPutToAPerson(String time, String answer) {
    assertThat(
            told(
                matcher(
                        history("accepted"),
                        "7",
                        null,
                        Map.of("entry_time", TextNode.valueOf(time)))
                    .answer(SKEW)))
        .isEqualTo(answer);
  }

  @Test
  void anEventThatWasNeverNotedCannotTellAnEntrysAge() {
    BusinessKeyMatcher matcher =
        new BusinessKeyMatcher(
            Story.ID,
            history("accepted"),
            "",
            Map.of(hash("7"), new StoreEntry("", "7", Map.of())),
            Map.of(),
            List.of(new KeyedEvent(Story.OTHER, List.of())),
            Map.of());
    assertThat(told(matcher.answer(SKEW))).isEqualTo("7 age-unknown");
  }

  @ParameterizedTest
  @CsvSource({
    ",,",
    ", conflict,",
    ", 0, OTHER 0",
    ", purged, OTHER 0",
    "7, accepted, OTHER 0",
    "7o 8, accepted, OTHER 1 8",
    "'8 7',, '2 7, 8'"
  })
  void anEventWhoseKeyIsTakenIsNotSent(String entries, String other, String cause) {
    BusinessKeyMatcher matcher = matcher(History.EMPTY, entries, other, Map.of());
    assertThat(matcher.isBeforeSend()).isTrue();
    assertThat(
            matcher
                .reservation()
                .map(
                    entry ->
                        String.join(" ", entry.doubt().values().subList(1, 4))
                            .strip()
                            .replace(Story.OTHER.text(), "OTHER"))
                .orElse(null))
        .isEqualTo(cause);
  }

  @ParameterizedTest
  @CsvSource({
    "0, SAME_KEY",
    "overlap, SAME_KEY",
    "conflict, CONFLICT",
    "accepted,",
    "rejected cancel,"
  })
  void aHoldKeepsTheSourcesReasonAndIsRecordedOnceForEachCause(String words, Reason reason) {
    Story story = new Story("presence", words);
    List<StoreEntry> taken =
        List.of(matcher(History.EMPTY, "7", null, Map.of()).reservation().orElseThrow());
    Optional<HistoryEvent.Held> hold = BusinessKeyMatcher.hold(story.history, taken);
    assertThat(hold.map(HistoryEvent.Held::reason).orElse(null)).isEqualTo(reason);
    hold.ifPresent(story::add);
    assertThat(BusinessKeyMatcher.hold(story.history, taken)).isEmpty();
    assertThat(BusinessKeyMatcher.hold(story.history, List.of(new StoreEntry("", "7", Map.of()))))
        .isEmpty();
    assertThat(
            BusinessKeyMatcher.hold(
                    story.history, List.of(BusinessKeyMatcher.unusableKey(Story.ID, "too long")))
                .map(HistoryEvent.Held::reason)
                .orElse(null))
        .isEqualTo(reason);
  }

  @ParameterizedTest
  @CsvSource({"0, NOT_SEEN", "accepted, UNRELIABLE"})
  void aKeyThatCannotBeLookedUpConfirmsNothing(String words, LookupResult.Kind kind) {
    StoreEntry entry = BusinessKeyMatcher.unusableKey(Story.ID, "too long");
    assertThat(entry.doubt().text()).endsWith(": too long");
    assertThat(
            new EntryMatcher(List.of(), null, any -> Optional.empty(), "")
                .match(Events.part(1).event(), history(words), List.of(entry.of(Story.ID)))
                .result()
                .kind())
        .isEqualTo(kind);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", "{'serial':null}", "{'serial':' '}", "{'serial':[1]}"})
  void aKeyNeedsASingleValue(String data) {
    assertThatThrownBy(() -> KEY.of(Events.withData(data))).isInstanceOf(BadEvent.class);
  }

  @Test
  void aKeyHasAtMost256CharactersAndFitsARowInAnyLetterCase() throws BadEvent {
    Map<String, JsonNode> key = KEY.of(Events.withData("{'serial':'" + "a".repeat(256) + "'}"));
    assertThatThrownBy(() -> KEY.of(Events.withData("{'serial':'" + "a".repeat(257) + "'}")))
        .isInstanceOf(BadEvent.class);
    assertThat(BusinessKey.words(key)).isEqualTo("serial " + "a".repeat(256));
    assertThat(KEY.fits(key, new StoreEntry("", "1", key))).isTrue();
    assertThat(
            KEY.fits(
                key, new StoreEntry("", "1", Map.of("serial", TextNode.valueOf("A".repeat(256))))))
        .isTrue();
    assertThat(KEY.fits(key, new StoreEntry("", "1", Map.of("serial", TextNode.valueOf("a")))))
        .isFalse();
    assertThat(KEY.fits(key, new StoreEntry("", "1", Map.of()))).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "1.50 | '1.5 ' | true",
        "true | 1 | true",
        "'FALSE' | 0 | true",
        "'2026-09-28T06:00:00+02:00' | '2026-09-28T04:00:00Z' | true",
        "'2026-09-28Tx' | '2026-09-28Ty' | false",
        "'a' | 'b' | false"
      })
  void valuesThatOneEntryCouldAgreeWithHaveOneHash(String one, String other, boolean same) {
    assertThat(
            KEY.hash("r", Map.of("serial", Events.json(one)))
                .equals(KEY.hash("r", Map.of("serial", Events.json(other)))))
        .isEqualTo(same);
  }
}
