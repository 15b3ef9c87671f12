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
import linetally.agent.stations.MemorySourceLedger;
import linetally.agent.stations.SimulatedClock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandshakeTest {
  private static final Pattern READING =
      Pattern.compile("(\\d+)/([\\d-]+):(\\w)(?:@(\\d))?(?:#(\\d))?");

  /** A station that shows one reading. Minute 9 stands for a clock that is stuck in 1970. */
  private record Shown(Matcher parts) implements StationTags {
    @Override
    public Range range() {
      return new Range(0, 65_535);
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
      Instant time =
          minute.isEmpty() || minute.equals("9")
              ? null
              : Instant.parse("2026-09-28T04:0" + minute + ":00Z");
      return new Reading(numbers, minute, time, Json.object().put("v", parts.group(3)), "");
    }

    @Override
    public void acknowledge(long sequence) {}
  }

  /**
   * A story is readings, {@code SEQUENCE/ACK:DATA} with an optional {@code @EPOCH} and {@code
   * #MINUTE}. The acknowledgement {@code -} means that the source only listens. What comes out is
   * each new event's data, with {@code ?} if it is held, {@code ~} if it is held should the store
   * have it, {@code !} for an incident, and each gap, as its range if it has one.
   */
  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0/0:x 1/0:a 1/0:a 1/1:a 2/1:b                   | a b
          0/0:x 1/0:a 2/1:a                               | a a
          0/0:x 1/0:a restart 1/0:a 2/1:b                 | a b
          7/6:a 8/7:b                                     | a? ! gap b
          0/0:x 1/0:a 1/1:a 1/0:a                         | a a? ! gap
          0/0:x 1/0:a 1/1:a restart 1/0:a                 | a a? ! gap
          0/0:x 1/0:a 1/0:b 1/1:c                         | a
          0/0:x 1/0:a 1/0:b 1/0:b                         | a b? ! gap
          65534/65534:x 65535/65534:a 0/65535:a 1/0:a     | gap a a a
          65534/65534:x 1/65534:a                         | gap a 65535-0
          4/4:x 8/4:a                                     | gap a 5-7
          0/0:x 1/0:a 2/1:b 0/0:b 1/0:a 2/1:c             | a b ! gap a c
          0/0:x 1/0:a 2/1:b 1/0:a 2/1:c                   | a b a? ! gap c
          60000/60000:x 0/60000:x 1/0:a                   | gap x? ! gap a
          4/4:x 9/8:a 10/9:b                              | gap a? ! 5-8 b
          4/4:x 9/9:x 10/9:b                              | gap ! 5-9 b
          8/8:x 9/8:c 5/4:a 6/5:b 6/6:b 7/6:d             | gap c a? ! gap b? d
          7/6:a@1 8/7:b@1                                 | a gap b~
          7/7:x@1 8/7:a@1 1/0:b@2 2/1:c@2                 | gap a~ b ! gap c
          0/0:x@1 0/0:x@2 1/0:a@2                         | ! gap a
          0/0:x@1 1/0:a@1 1/1:a@1 1/0:a@2                 | a a? ! gap
          0/0:x@1#0 1/0:a@1#1 restart 1/0:a@2#1           | a a? ! gap
          499/-:x 500/-:a 0/-:x 500/-:a                   | gap a ! gap a? 1-499
          65530/-:x 0/-:x 1/-:a                           | gap ! gap a
          0/0:x@1 1/0:a@1 2/1:b@1 1/0:a@2                 | a b a ! gap
          0/0:x@1 1/0:a@1 2/1:b@1 1/0:c@1 2/1:b@1 3/2:d@1 | a b c ! gap b? d
          0/0:x#0 1/0:a#1 2/1:b#2 1/0:a#1 2/1:b#2 3/2:b#3 | a b a? ! gap b? b
          0/0:x#0 1/0:a#1 2/1:b#2 1/0:a#3                 | a b a ! gap
          0/0:x#9 1/0:a#9 2/1:a#9 0/0:a#9 1/0:a#9 2/1:a#9 | a~ ! a~ ! gap a? a?
          0/0:x@1 1/0:a@1 65535/1:b@1 0/65535:c@1 1/0:a@1 | a b 2-65534 c a
          65535/-:x@1#1 0/-:x@2#9 1/-:b@2#2               | gap ! gap b
          0/-:x 1/-:a 1/-:a 4/-:b                         | a b 2-3
          3/-:x 0/-:x 1/-:a                               | gap ! gap a
          0/-:x@1 1/-:a@1 restart 2/-:b@2                 | a b gap
          0/-:x@1 1/-:a@1 2/-:b@1 restart 1/-:c@2         | a b c ! gap
          0/-:x@1 1/-:a@1 restart 1/-:b@2                 | a b ! gap
          0/-:x#0 1/-:a#1 restart 1/-:b#2                 | a b ! gap
          0/-:x#1 1/-:a#2 restore 4/-:d#3 | a d 2-3 gap
          """)
  void readingsBecomeParts(String story, String expected) throws IOException {
    SimulatedClock clock = new SimulatedClock();
    MemorySourceLedger ledger = new MemorySourceLedger();
    HandshakePoller poller = new HandshakePoller(ledger.context(null, clock), Events.AS_READ);
    List<String> told = new ArrayList<>();
    for (String word : Splitter.on(' ').split(story)) {
      if (word.equals("restore")) {
        ledger.restored(clock.wall());
      }
      if (word.equals("restart") || word.equals("restore")) {
        poller = new HandshakePoller(ledger.context(null, clock), Events.AS_READ);
        continue;
      }
      Matcher parts = READING.matcher(word);
      assertThat(parts.matches()).isTrue();
      MemorySourceLedger before = ledger.copy();
      clock.pass(1_000);
      poller.poll(new Shown(parts));
      ledger.events.values().stream()
          .skip(before.events.size())
          .forEach(
              newEvent ->
                  told.add(
                      newEvent.event().fields().value("data.v").asText()
                          + (newEvent.hold() == null
                              ? ""
                              : newEvent.hold().reason() == Reason.OVERLAP ? "~" : "?")));
      if (ledger.state().incidentCount() > before.state().incidentCount()) {
        told.add("!");
      }
      ledger.gaps.stream()
          .skip(before.gaps.size())
          .forEach(gap -> told.add(gap.from() == null ? "gap" : gap.from() + "-" + gap.to()));
    }
    assertThat(String.join(" ", told)).isEqualTo(expected);
  }
}
