package linetally.agent.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.LocalDateTime;
import java.time.ZoneId;
import linetally.agent.Events;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IdleTimesTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  private static IdleTimes read(String setting) {
    return IdleTimes.read(Events.section("idle: " + setting), BERLIN).orElseThrow();
  }

  private static long at(String local) {
    return LocalDateTime.parse("2026-" + local).atZone(BERLIN).toInstant().toEpochMilli();
  }

  /** The 24th of October is a Saturday, and the clocks go back in the night after it. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          22:00-06:00                              | 10-20T22:00 | 10-21T05:59 | true
          22:00-06:00                              | 10-20T21:59 | 10-21T05:00 | false
          22:00-06:00                              | 10-20T23:00 | 10-21T06:01 | false
          22:00-06:00                              | 10-20T23:00 | 10-21T23:00 | false
          22.00 – 6.00                             | 10-24T22:00 | 10-25T05:59 | true
          ["Sat 06:00-Sun 22:00", "22:00-06:00"]   | 10-23T22:00 | 10-26T05:59 | true
          ["Sat 06:00-Sun 22:00"]                  | 10-23T22:00 | 10-24T07:00 | false
          saturday 14:00 - MON 6:00                | 10-26T01:00 | 10-26T05:00 | true
          Wed 12:00-13:00                          | 10-21T12:10 | 10-21T12:20 | true
          Wed 12:00-13:00                          | 10-22T12:10 | 10-22T12:20 | false
          Sun 22:00-06:00                          | 10-25T23:00 | 10-26T05:00 | true
          00:00-24:00                              | 10-20T12:00 | 10-23T12:00 | true
          '[]'                                     | 10-20T12:00 | 10-20T12:00 | false
          """)
  void aSpanIsIdleIfAllOfItIs(String setting, String from, String to, boolean idle) {
    assertThat(read(setting).hold(at(from), at(to))).isEqualTo(idle);
  }

  @ParameterizedTest
  @CsvSource({
    "nights, write a time of each day",
    "22:00-Mon 06:00, write a time",
    "25:00-06:00, from 00:00 to 24:00",
    "06:00-06:00, 00:00-24:00",
    "So 06:00-Mo 06:00, So is no day"
  })
  void aWrongTimeIsRefused(String setting, String cause) {
    assertThatThrownBy(() -> read(setting)).hasMessageContaining(cause);
  }
}
