package linetally.agent.source.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import linetally.agent.Events;
import linetally.agent.event.BadEvent;
import linetally.agent.support.settings.BadSetting;
import linetally.agent.support.settings.Section;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "1790575201, 2026-09-28T06:00:01Z",
    "1790575201.25, 2026-09-28T06:00:01.250Z",
    "1790575201250, 2026-09-28T06:00:01.250Z",
    "1790575201250000, 2026-09-28T06:00:01.250Z",
    "1790575201250000000, 2026-09-28T06:00:01.250Z",
    "134350488012500000, 2026-09-28T06:00:01.250Z",
    "20260928080001, 2026-09-28T06:00:01Z",
    "20260928T060001Z, 2026-09-28T06:00:01Z"
  })
  void epochTimesAndCompactOnesNeedNoSetting(String text, Instant expected) throws Exception {
    assertThat(new Times(Events.section(folder, "{}"), BERLIN).read(text).first())
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"46293.250012", "46293,250012", "46293 0.250012"})
  void aSpreadsheetsNumberOfDaysIsALocalTime(String text) throws IOException, BadEvent {
    assertThat(new Times(Events.section(folder, "{}"), BERLIN).read(text).first())
        .isEqualTo("2026-09-28T04:00:01Z");
  }

  @Test
  void aTestThatEndsSoonAfterItsStartInTheSecondHourBeganInThatHour() throws IOException, BadEvent {
    Times.Time start = new Times(Events.section(folder, "{}"), BERLIN).read("2026-10-25 02:20:00");
    assertThat(start.instant(0, start.second().plusSeconds(900).toEpochMilli()))
        .isEqualTo(start.second());
    assertThat(start.instant(0, start.first().plusSeconds(900).toEpochMilli()))
        .isEqualTo(start.first());
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "86400000", "6293.25", "20260928", "3909280600"})
  void aNumberThatMayBeSomethingElseIsRefused(String text) throws IOException {
    Times times = new Times(Events.section(folder, "{}"), BERLIN);
    assertThatThrownBy(() -> times.read(text)).hasMessageContaining("date-pattern");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HH:mm:ss",
        "dd/MM HH:mm",
        "dd/mm/yyyy HH:mm",
        "dd/MM/yyyy HH:MM:SS",
        "dd/MM/yyyy mm:ss",
        "dd/MM/yyyy HH",
        "dd/MM/yyyy HH:mm:SS",
        "dd/MM/yyyy KK:mm",
        "dd/MM/yyyy"
      })
  void aPatternThatCannotGiveTheWholeTimeIsRefusedAtTheStart(String pattern) throws IOException {
    Section section =
        Events.section(
            folder, "{id: '{n}', time: '{date} {time}', date-pattern: '" + pattern + "'}");
    assertThatThrownBy(() -> new RecordMapping(section, BERLIN))
        .isInstanceOf(BadSetting.class)
        .hasMessageContaining("dd/MM/yyyy HH:mm:ss");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "M/d/yy h:mm a | 9/28/26 8:00 AM",
        "yyMMddHHmm | 2609280800",
        "dd/MM/yyyy HH:mm:ss.SSS XXX | 28/09/2026 06:00:00.000 Z"
      })
  void aWholePatternHasTheFirstWord(String pattern, String text) throws Exception {
    assertThat(
            new Times(Events.section(folder, "date-pattern: " + pattern), BERLIN)
                .read(text)
                .first())
        .isEqualTo("2026-09-28T06:00:00Z");
  }
}
