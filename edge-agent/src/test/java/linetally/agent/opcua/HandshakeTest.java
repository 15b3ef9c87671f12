package linetally.agent.opcua;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.event.Json;
import linetally.agent.intake.Batch;
import linetally.agent.intake.Inlet;
import linetally.agent.rules.Reason;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandshakeTest {
  /**
   * A story is readings, {@code SEQUENCE/ACK:DATA} with an optional {@code @EPOCH} or {@code
   * #TIME}. The acknowledgement {@code -} means that the source only listens. What comes out is
   * each new event's data, with {@code ?} if it is held, {@code ~} if it is held should the store
   * have it, {@code !} for an incident, and each gap's range.
   */
  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0/0:x 1/0:a 1/0:a 1/1:a 2/1:b                   | a b
          0/0:x 1/0:a 2/1:a                               | a a
          7/6:a 8/7:b                                     | a? b
          0/0:x 1/0:a 1/1:a 1/0:a                         | a a? !
          0/0:x 1/0:a 1/0:b                               | a b? !
          65534/65534:x 65535/65534:a 0/65535:a 1/0:a     | a a a
          65534/65534:x 1/65534:a                         | a 65535-0
          4/4:x 8/4:a                                     | a 5-7
          0/0:x 1/0:a 2/1:b 0/0:b 1/0:a 2/1:c             | a b ! a c
          0/0:x 1/0:a 2/1:b 1/0:a 2/1:c                   | a b a? ! c
          60000/60000:x 0/60000:x 1/0:a                   | x? ! a
          4/4:x 9/8:a 10/9:b                              | a? ! 5-8 b
          4/4:x 9/9:x 10/9:b                              | ! 5-9 b
          7/6:a@1 8/7:b@1                                 | a b~
          7/7:x@1 8/7:a@1 1/0:b@2 2/1:c@2                 | a~ b ! c
          0/0:x@1 1/0:a@1 1/1:a@1 1/0:a@2                 | a a? !
          499/-:x 500/-:a 0/-:x 500/-:a                   | a ! a?
          65530/-:x 0/-:x 1/-:a                           | ! a
          0/0:x@1 1/0:a@1 2/1:b@1 1/0:a@2                 | a b a !
          0/0:x@1 1/0:a@1 2/1:b@1 1/0:c@1 2/1:b@1 3/2:d@1 | a b c ! b? d
          0/0:x#0 1/0:a#1 2/1:b#2 1/0:a#1 2/1:b#2 3/2:b#3 | a b ! b
          0/0:x#0 1/0:a#1 2/1:b#2 1/0:a#3                 | a b a !
          0/0:x@1 1/0:a@1 65535/1:b@1 0/65535:c@1 1/0:a@1 | a b 2-65534 c a
          3/-:x 4/-:a 4/-:a 7/-:b                         | a b 5-6
          3/-:x 0/-:x 1/-:a                               | ! a
          """)
  void readingsBecomeParts(String story, String expected) {
    Map<String, JsonNode> ledger = new HashMap<>();
    Handshake handshake =
        new Handshake(
            new Tags.Range(0, 65_535),
            item ->
                !ledger.containsKey(item.id())
                    ? Inlet.Known.NOTHING
                    : ledger.get(item.id()).equals(item.data())
                        ? Inlet.Known.THE_SAME
                        : Inlet.Known.SOMETHING_ELSE);
    Handshake.Cursor cursor = null;
    boolean acknowledged = false;
    List<String> told = new ArrayList<>();
    for (String word : Splitter.on(' ').split(story)) {
      Matcher parts = Pattern.compile("(\\d+)/([\\d-]+):(\\w)(?:@(\\d))?(?:#(\\d))?").matcher(word);
      assertThat(parts.matches()).isTrue();
      Long ack = parts.group(2).equals("-") ? null : Long.valueOf(parts.group(2));
      Optional<Batch> batch =
          handshake.next(
              cursor,
              new Handshake.Reading(
                  Long.parseLong(parts.group(1)),
                  ack,
                  Strings.nullToEmpty(parts.group(4)),
                  parts.group(5) == null ? "" : "2026-09-28 06:0" + parts.group(5) + "Z",
                  Json.object().put("v", parts.group(3)),
                  ""),
              acknowledged);
      acknowledged = batch.isEmpty() && (acknowledged || parts.group(1).equals(parts.group(2)));
      if (batch.isPresent()) {
        cursor = (Handshake.Cursor) batch.get().cursor();
        batch.get().items().stream()
            .filter(item -> ledger.putIfAbsent(item.id(), item.data()) == null)
            .forEach(
                item ->
                    told.add(
                        item.data().path("v").asText()
                            + (item.reservation() == null
                                ? ""
                                : item.reservation() == Reason.OVERLAP ? "~" : "?")));
        if (batch.get().hasLostTrack()) {
          told.add("!");
        }
        batch.get().gaps().forEach(gap -> told.add(gap.from() + "-" + gap.to()));
      }
    }
    assertThat(String.join(" ", told)).isEqualTo(expected);
  }
}
