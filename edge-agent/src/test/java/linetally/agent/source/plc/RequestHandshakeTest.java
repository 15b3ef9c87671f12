package linetally.agent.source.plc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.Events;
import linetally.agent.event.Json;
import linetally.agent.rules.Reason;
import linetally.agent.source.record.TagMapping;
import linetally.agent.stations.MemorySourceLedger;
import linetally.agent.stations.SimulatedClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestHandshakeTest {
  private static final Pattern READING =
      Pattern.compile("([01])([01-]):(\\w)(?:@(\\d))?(?:#(\\d))?");

  private final SimulatedClock clock = new SimulatedClock();
  private final MemorySourceLedger ledger = new MemorySourceLedger();
  private final List<String> told = new ArrayList<>();
  private boolean killedAtTheWrite;

  private final class Shown implements StationTags {
    private final Matcher parts;

    Shown(String word) {
      parts = READING.matcher(word);
      assertThat(parts.matches()).isTrue();
    }

    @Override
    public Range range() {
      return new Range(0, 1);
    }

    @Override
    public Numbers numbers() {
      return new Numbers(
          Long.parseLong(parts.group(1)),
          Longs.tryParse(parts.group(2)),
          Strings.nullToEmpty(parts.group(4)));
    }

    @Override
    public Reading part(Numbers numbers) {
      String minute = Strings.nullToEmpty(parts.group(5));
      return new Reading(
          numbers,
          minute,
          minute.isEmpty()
              ? null
              : Instant.parse(
                  (minute.equals("0") ? "1990" : "2026") + "-09-28T04:0" + minute + ":00Z"),
          Json.object().put("v", parts.group(3)),
          "");
    }

    @Override
    public void acknowledge(long bit) throws IOException {
      if (killedAtTheWrite) {
        throw new IOException("killed");
      }
      told.add(bit == 1 ? "+" : "-");
    }
  }

  /**
   * A story is readings a second apart: the request and the acknowledgement, which is {@code -} if
   * the agent lowers the request; the data; and an optional {@code @EPOCH} and {@code #MINUTE},
   * which is 0 if the time was never written. After one with {@code !} the agent is killed, before
   * it can write. What comes out is each event's data, with {@code ?} if it is held, each gap, each
   * write as {@code +} or {@code -}, and {@code fails}.
   */
  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          00:x 10:a 11:a 01:a 00:a 10:a 11:a 01:a             | a + - a + -
          00:x 10:a! 10:a 11:a 01:a                           | a + -
          00:x 10:a 11:a! 11:a 01:a                           | a + -
          00:x 10:a 11:a! 01:a 10:a                           | a + - a +
          00:x 10:a 01:a! 01:a 10:a                           | a + - a +
          00:x 10:a 01:a 00:a! 10:a                           | a + - a +
          10:a 01:a 10:b                                      | a? + - b +
          10:a#1 01:a#1                                       | a + -
          00:a#3 10:b#4                                       | gap b +
          11:a 01:a 10:b                                      | gap - b +
          00:x 11:a 01:a                                      | a? gap -
          00:x 00:x 01:x                                      | gap -
          00:x 10:a 11:a 10:a                                 | a + a? gap +
          00:x 10:a! 10:b                                     | a b? gap +
          00:x#0 10:a#1! 10:b#2                               | a b gap +
          00:x 10:a! 00:a                                     | a gap
          00:x 10:a 10:b 10:b 00:b 10:b                       | a + b + b? +
          00:x 10:a 10:b 00:b 10:b                            | a + b +
          00:x 10:a 10:a 11:a 01:a                            | a + -
          00:x 10:a 10:a 10:a                                 | a + a? +
          00:x@1 10:a@1 01:a@1 00:x@2 10:a@2                  | a + - gap a +
          00:x@1 10:a@1 01:a@1 10:a@2                         | a + - a? gap +
          00:x#0 10:a#1 10:b#1 11:c#1 01:c#1                  | a + -
          0-:x#0 1-:a#1 1-:b#1 0-:c#1                         | a -
          0-:x#0 1-:a#1 1-:b#1 1-:b#1                         | a - b? -
          00:x#0 10:a#1 01:a#1 10:b#2 01:b#2 10:c#1           | a + - b + - c? +
          00:x 10:a 10:b 11:c 01:c                            | a + -
          0-:x 1-:a 1-:b 0-:c                                 | a -
          00:x#0 10:a#1 11:a#1! 01:c#3                        | a + gap -
          00:x#0 10:a#1 11:a#1! 11:c#3 01:c#3                 | a + c? gap -
          00:x#0 10:a#1 01:a#1 10:a#1                         | a + - a? +
          00:x#0 00:x#0! 00:a#1 00:a#1! 00:a#1                | gap
          0-:x 1-:a 0-:a 1-:a 1-:b 1-:b                       | a - a - b -
          0-:x 1-:a! 1-:a                                     | a a? -
          0-:x 1-:a! 1-:b                                     | a b? -
          0-:x 1-:a! 0-:a 1-:a                                | a a -
          0-:x#0 1-:a#1! 1-:a#1                               | a a? -
          0-:x#0 1-:a#1! 1-:a#2                               | a a -
          00:x 10:a 11:a 00:a 10:a                            | a + a? +
          00:x 10:a 11:a 00:a 10:b                            | a + b +
          00:x@1 10:a@1 11:a@1 00:a@2 10:a@2                  | a + gap a? +
          0-:x#0 1-:a#1 1-:a#1 1-:a#1                         | a - a? -
          0-:x 1-:a 1-:a 1-:a                                 | a - a? -
          """)
  void readingsBecomeParts(String story, String expected) {
    tell(story, "{}");
    assertThat(String.join(" ", told)).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          10:a 01:a 10:b                 | a + - b +
          0-:x 1-:a! 1-:a 0-:a           | a a? -
          00:x 10:a 01:a 10:a 01:a 10:a  | a + - a? + - a? +
          00:x 10:r 01:r 10:a            | + - a +
          """)
  void anIdOfTheSettingsTellsPartsApartAndIsACaseEachTimeThatItComesAgain(
      String story, String expected) {
    tell(story, "{id: '{v}', where: \"v != 'r'\"}");
    assertThat(String.join(" ", told)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"00:x@1 10:a@1 01:a@1 00:a@1!, 00:x@2", "0-:x@1 1-:a@1 0-:a@1!, 0-:x@2"})
  void aPlcThatHasRestartedBehindARestoredLedgerHasAGap(String before, String after) {
    tell(before, "{}");
    ledger.restored(clock.wall());
    told.clear();
    tell(after + " " + after, "{}");
    assertThat(told).containsExactly("gap");
  }

  @Test
  void aRequestThatNeverFallsIsNamedAndMakesOnlyAFewCases() {
    tell("0-:x" + " 1-:a".repeat(50), "{}");
    assertThat(ledger.events).hasSize(6);
    assertThat(told).endsWith("fails");
  }

  @Test
  void aStationThatDoesNotLowerItsRequestIsNamedAndIsNotCaughtUp() {
    tell("00:x 00:x 10:a" + " 11:a".repeat(12), "{}");
    assertThat(told).endsWith("fails");
    assertThat(ledger.state().continuity().readUntil()).isLessThan(SimulatedClock.START + 3_000);
  }

  private void tell(String story, String settings) {
    TagMapping mapping = new TagMapping(Events.section(settings), List.of("v"));
    ledger.afterCommit =
        change -> {
          change
              .newEvents()
              .forEach(
                  event ->
                      told.add(
                          event.event().fields().value("data.v").asText()
                              + (event.hold() == null || event.hold().reason() == Reason.OVERLAP
                                  ? ""
                                  : "?")));
          change.gaps().forEach(gap -> told.add("gap"));
        };
    RequestHandshake handshake = null;
    for (String word : Splitter.on(' ').split(story)) {
      handshake =
          handshake == null || killedAtTheWrite
              ? new RequestHandshake(ledger.context(null, clock), mapping)
              : handshake;
      killedAtTheWrite = word.endsWith("!");
      clock.pass(1_000);
      try {
        handshake.poll(new Shown(word.replace("!", "")));
      } catch (IOException e) {
        if (!killedAtTheWrite) {
          told.add("fails");
        }
      }
    }
  }
}
