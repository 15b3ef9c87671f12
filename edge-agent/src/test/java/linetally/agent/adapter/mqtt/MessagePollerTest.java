package linetally.agent.adapter.mqtt;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.ledger.Gap;
import linetally.agent.operation.incident.Incident;
import linetally.agent.source.Declarations;
import linetally.agent.source.IdleTimes;
import linetally.agent.source.SourceContext;
import linetally.agent.source.StationCheck;
import linetally.agent.stations.MemoryBroker;
import linetally.agent.stations.MemorySourceLedger;
import linetally.agent.stations.SimulatedClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessagePollerTest {
  private final SimulatedClock clock = new SimulatedClock();
  private final MemorySourceLedger ledger = new MemorySourceLedger();
  private final MemoryBroker broker = new MemoryBroker(1_000);
  @TempDir Path folder;
  private MessagePoller poller;
  private SourceContext context;
  private StationCheck check;

  private String filter = "#";

  private void start(String settings) throws IOException {
    poller =
        new MessagePoller(
            MessagePoller.Settings.read(
                Events.section(folder, "{topic: '" + filter + "', " + settings + "}"),
                ZoneOffset.UTC));
    context = ledger.context(poller.mapping(), clock);
    check = new StationCheck(context, ledger, null, 0);
    run(10);
  }

  private void run(int seconds) {
    for (int i = 0; i < 5 * seconds; i++) {
      clock.pass(200);
      try {
        poller.poll(context, () -> broker.live(poller));
      } catch (IOException e) {
        assertThat(e).hasMessage("not connected");
      }
    }
  }

  private void publish(int first, int end, int qos) {
    IntStream.range(first, end).forEach(n -> broker.publish("d", "{\"n\":" + n + "}", qos));
  }

  private void stop() {
    context.save();
    broker.disconnect();
    clock.pass(60_000);
  }

  @ParameterizedTest
  @CsvSource({"999, '', 0", "1200, '', 1", "1200, ', broker-queue: 5000', 0"})
  void aQueueThatMayHaveFilledIsAGap(int messages, String more, int gaps) throws IOException {
    start("id: '{n}'" + more);
    stop();
    publish(0, messages, 1);
    start("id: '{n}'" + more);
    run(5);
    assertThat(ledger.events).hasSize(Math.min(1_000, messages));
    assertThat(ledger.gaps)
        .hasSize(gaps)
        .allMatch(gap -> gap.overlaps(clock.wall() - 60_000, clock.wall() - 59_000));
  }

  @Test
  void aScannerThatStartsItsNumbersAgainLosesNoEqualScan() throws IOException {
    start("id: '{n}', sequence: '{n}'");
    publish(1, 5, 1);
    publish(2, 4, 1);
    run(5);
    assertThat(ledger.events).hasSize(6);
    assertThat(ledger.details()).hasSize(2).allMatch(detail -> detail.contains("started again"));
  }

  @Test
  void theLostFirstMessageOfOneDeviceMayBeOlderThanTheLastOfAnother() throws IOException {
    start("id: '{topic}-{n}', sequence: '{n}'");
    broker.publish("a", "{\"n\":1}", 1);
    run(5);
    broker.loseSession();
    long lostAt = clock.wall();
    run(5);
    broker.publish("a", "{\"n\":2}", 1);
    run(5);
    broker.publish("b", "{\"n\":2}", 1);
    run(60);
    assertThat(ledger.gaps).anyMatch(gap -> gap.overlaps(lostAt, lostAt + 1));
  }

  @Test
  void aNumberThatComesAgainDoesNotShortenTheGapBehindIt() throws IOException {
    start("id: '{n}-{v}', sequence: '{n}'");
    broker.publish("a", "{\"n\":1,\"v\":1}", 1);
    run(5);
    long lostAt = clock.wall();
    run(30);
    broker.publish("a", "{\"n\":1,\"v\":2}", 1);
    run(5);
    broker.publish("a", "{\"n\":3,\"v\":3}", 1);
    run(60);
    assertThat(ledger.gaps).anyMatch(gap -> gap.overlaps(lostAt, lostAt + 1));
  }

  @Test
  void aWhereThatGivesNullOrTheTextFalseHoldsItsRecord() throws IOException {
    start("id: '{n}', where: ok");
    broker.publish(
        "d", "[{\"n\":1,\"ok\":true},{\"n\":2,\"ok\":null},{\"n\":3,\"ok\":\"false\"}]", 1);
    run(5);
    assertThat(ledger.told()).isEqualTo("1 unreadable unreadable");
  }

  @Test
  void messagesAtQos0AreOneGapThatCoversTheTimeWithoutTheAgent() throws IOException {
    start("id: '{n}'");
    publish(0, 3, 0);
    run(5);
    stop();
    publish(3, 8, 0);
    start("id: '{n}'");
    assertThat(ledger.gaps)
        .singleElement()
        .matches(gap -> gap.overlaps(clock.wall() - 20_000, clock.wall() - 19_000));
  }

  @ParameterizedTest
  @CsvSource({"3, ''", "8, 3-7"})
  void aSequenceSaysWhetherAnythingWasMissed(int next, String gaps) throws IOException {
    start("id: '{n}', sequence: '{n}'");
    publish(0, 3, 0);
    run(5);
    stop();
    long stopped = context.readUntil();
    start("id: '{n}', sequence: '{n}'");
    assertThat(context.readUntil()).isEqualTo(stopped);
    publish(next, next + 1, 0);
    run(5);
    assertThat(
            ledger.gaps.stream()
                .map(gap -> gap.from() + "-" + gap.to())
                .collect(Collectors.joining()))
        .isEqualTo(gaps);
    assertThat(context.readUntil()).isGreaterThan(clock.wall() - 6_000);
  }

  @Test
  void aDeviceThatStaysSilentAfterAnOutageLeavesAGapAfterAnHour() throws IOException {
    start("id: '{n}', sequence: '{n}'");
    publish(0, 3, 1);
    run(5);
    broker.loseSession();
    run(3_500);
    assertThat(ledger.gaps).isEmpty();
    run(200);
    assertThat(ledger.gaps)
        .singleElement()
        .extracting(Gap::detail)
        .asString()
        .contains("lost the session");
  }

  @Test
  void codesListsAndPaddedMessagesAreReadAsTheyWereMeant() throws IOException {
    start("id: '{code}'");
    Stream.of(
            "{\"code\":\"0104\\u001d21A1\"}",
            "{\"code\":\"A2\\r\\n\"}",
            "{\"code\":\"A3\\u0000\"}",
            "{\"code\":\"A4\0\0\"}\0\0",
            "[{\"code\":\"A5\"},7,{\"code\":\"A6\"},{\"code\":\"A5\"}]")
        .forEach(message -> broker.publish("d", message, 1));
    run(1);
    assertThat(ledger.told()).isEqualTo("0104<GS>21A1 A2 A3 A4 A5 unreadable A6 A5?");
    assertThat(ledger.recorded().limit(3).map(event -> event.value("data.code").asText()))
        .containsExactly("0104\u001d21A1", "A2\r\n", "A3");
  }

  @Test
  void aBareCodeIsARecordWithFormatText() throws IOException {
    start("id: '{text}', format: text");
    broker.publish("d", "A1001\r\n\0", 1);
    run(1);
    assertThat(ledger.told()).isEqualTo("A1001");
  }

  @ParameterizedTest
  @CsvSource({
    "NaN, NaN is not a number",
    "nan, nan is not a number",
    "-Infinity, -Infinity is not a number",
    "21., ends in a decimal point",
    "+1, plus sign",
    "01, Leading zero"
  })
  void aMessageThatIsNoJsonNamesItsCauseAndNoJavaOption(String value, String cause)
      throws IOException {
    start("id: '{n}'");
    broker.publish("d", "{\"n\":1,\"temp\":" + value + "}", 1);
    run(1);
    assertThat(ledger.details())
        .singleElement()
        .asString()
        .contains(cause, "temp")
        .doesNotContain("Feature", "enable");
  }

  @Test
  void theSameUnreadableMessageAgainIsOneCaseAndOneGap() throws IOException {
    start("id: '{n}'");
    for (int i = 0; i < 5; i++) {
      broker.publish("d", "NOREAD", 1);
      run(1);
    }
    assertThat(ledger.told()).isEqualTo("unreadable");
    assertThat(ledger.gaps).hasSize(1);
  }

  @Test
  void aWrongClockIsAnIncidentUntilItIsRight() throws IOException {
    start("id: '{n}', time: '{t}'");
    broker.publish("d", "{\"n\":1,\"t\":" + (clock.wall() - 3_600_000) + "}", 1);
    run(1);
    assertThat(context.incidents())
        .extracting(Incident::kind)
        .containsExactly(Incident.Kind.CLOCK_WRONG);
    broker.publish("d", "{\"n\":2,\"t\":" + clock.wall() / 1_000 + "}", 1);
    run(1);
    assertThat(context.incidents()).isEmpty();
  }

  @Test
  void aBacklogOnASlowLinkIsNotTakenForAnEmptyQueue() throws IOException {
    start("id: '{n}'");
    broker.perPoll = 3;
    long before = clock.wall();
    publish(0, 1_200, 1);
    run(60);
    assertThat(context.readUntil()).isLessThanOrEqualTo(before);
    run(20);
    assertThat(ledger.events).hasSize(1_000);
    assertThat(ledger.gaps).hasSize(1);
  }

  @Test
  void aSteadyStreamIsNoBacklog() throws IOException {
    start("id: '{n}'");
    publish(0, 15, 1);
    for (int n = 15; n < 3_000; n += 15) {
      run(1);
      publish(n, n + 5, 1);
      poller.poll(context, () -> broker.live(poller));
      publish(n + 5, n + 15, 1);
    }
    assertThat(ledger.gaps).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"[12.5,12.5,12.7]", "{\"n\":1,\"x\":100e2147483647}"})
  void aListOfNumbersOrANumberPastTheLimitIsOneCase(String message) throws IOException {
    start("id: '{n}'");
    broker.publish("d", message, 1);
    run(1);
    assertThat(ledger.told()).isEqualTo("unreadable");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          id: '{v}', transform: 'values[q]'                      | {"values":[{"v":"A1","q":true},{"v":"A2","q":true}]} | A1 A2
          id: '{v}', where: 'v != "A1"'                          | [{"v":"A1"},{"v":"A2"}]                              | A2
          id: '{v}', transform: '{"v": $topic & n}'              | {"n":7}                                              | d7
          id: '{v}', format: xml                                 | <r v="A1"/>                                          | A1
          id: '{v}', format: key-value                           | V: A1                                                | A1
          id: '{v}', columns: [v, result]                        | A1;OK                                                | A1
          id: '{v}', group: '{v}'                                | [{"v":"A1","s":1},{"v":"A1","s":2},{"v":"A2"}]       | A1 A2
          id: '{v}', transform: '[1..600].{"v": $ & "-" & $$.n}' | [{"n":1},{"n":2}]                                    | unreadable
          """)
  void aMessageTakesTheSameStepsAsAFile(String settings, String message, String expected)
      throws IOException {
    start(settings);
    broker.publish("d", message, 1);
    run(5);
    assertThat(ledger.told()).isEqualTo(expected);
    assertThat(ledger.gaps).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "s1 d1 s2 d2 s3 s4 d4, 0, 3",
    "d1 s1 d2 s3 d4, 1, 3",
    "d1 s2 d3, 1, 0",
    "d1 d4 d5 d2 d3 d6, 1, 2"
  })
  void onlyThePartsOwnNumbersAreMissed(String messages, int qos, long firstMissing)
      throws IOException {
    start("id: '{n}', sequence: '{n}', where: 'event = \"d\"'");
    for (String one : Splitter.on(' ').split(messages)) {
      broker.publish(
          "d", "{\"event\":\"%c\",\"n\":%c}".formatted(one.charAt(0), one.charAt(1)), qos);
      run(10);
    }
    assertThat(ledger.gaps)
        .filteredOn(gap -> !gap.detail().contains("QoS 0"))
        .map(Gap::detail)
        .hasSize(firstMissing == 0 ? 0 : 1)
        .allMatch(detail -> detail.startsWith("Sequence numbers from " + firstMissing + " to 3"));
  }

  @ParameterizedTest
  @CsvSource({
    "reject ? 0 : 1, unreadable",
    "$count(parts), unreadable",
    "$exists(reject) and reject, 1",
    "optional, 1"
  })
  void aMissingFieldDecidesNoValue(String value, String expected) throws IOException {
    start("id: '{n}', transform: '{\"n\": n, \"v\": " + value + "}'");
    publish(1, 2, 1);
    run(5);
    assertThat(ledger.told()).isEqualTo(expected);
  }

  @Test
  void anUnreadableMessageIsNotAlsoAMissingNumber() throws IOException {
    start("id: '{n}', sequence: '{n}', numbers: [t]");
    broker.publish("d", "[{\"n\":1,\"t\":1},{\"n\":2,\"t\":\"---\"},{\"n\":3,\"t\":1}]", 1);
    run(60);
    assertThat(ledger.told()).isEqualTo("1 unreadable 3");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aChangedTopicIsAGapSinceTheLastPart() throws IOException {
    filter = "d";
    start("id: '{n}'");
    publish(1, 2, 1);
    run(600);
    long missedAt = clock.wall();
    run(600);
    stop();
    filter = "new/d";
    start("id: '{n}'");
    assertThat(ledger.gaps).singleElement().matches(gap -> gap.overlaps(missedAt, missedAt + 1));
  }

  @Test
  void aSkippedStatusAtQos0IsNoGap() throws IOException {
    start("id: '{n}', where: '$exists(n)'");
    broker.publish("status", "{\"online\":true}", 0);
    publish(1, 3, 1);
    run(5);
    assertThat(ledger.told()).isEqualTo("1 2");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void anEqualMessageOnAnotherTopicIsHeld() throws IOException {
    start("id: '{n}'");
    broker.publish("lanes/1", "{\"n\":1}", 1);
    run(5);
    broker.publish("lanes/2", "{\"n\":1}", 1);
    run(5);
    assertThat(ledger.details()).singleElement().asString().contains("in their topic");
  }

  @Test
  void aRenamedFieldIsNeitherSkippedNorComparedUnnoticed() throws IOException {
    start("id: '{n}', where: '$exists(n)', transform: '{\"n\": n, \"ok\": status = \"PASS\"}'");
    broker.publish("d", "{\"n\":1,\"status\":\"PASS\"}", 1);
    broker.publish("d", "{\"n\":2,\"Status\":\"PASS\"}", 1);
    run(10);
    long renamedAt = clock.wall();
    broker.publish("d", "{\"no\":3,\"Status\":\"PASS\"}", 1);
    run(60);
    assertThat(ledger.told()).isEqualTo("1 unreadable");
    assertThat(context.readUntil()).isLessThanOrEqualTo(renamedAt);
    assertThat(context.waitsFor()).contains("the field n,");
  }

  @Test
  void eachSkippedMessageIsCountedAndNoneIsKept() throws IOException {
    start("id: '{n}', where: '$exists(n)'");
    IntStream.range(0, 5).forEach(i -> broker.publish("d", "{\"alive\":true}", 1));
    run(5);
    assertThat(ledger.state().skipped()).isEqualTo(5);
    assertThat(ledger.events).isEmpty();
  }

  @Test
  void oneDeviceThatRenamesAFieldIsNotHiddenByAnother() throws IOException {
    start("id: '{n}', where: 'event = \"done\"'");
    broker.publish("a", "{\"n\":1,\"event\":\"done\"}", 1);
    broker.publish("status", "{\"online\":true}", 1);
    broker.publish("b", "{\"n\":2,\"event\":\"done\"}", 1);
    run(10);
    assertThat(context.waitsFor()).isEmpty();

    long renamedAt = clock.wall();
    broker.publish("a", "{\"n\":3,\"kind\":\"done\"}", 1);
    broker.publish("b", "{\"n\":4,\"event\":\"done\"}", 1);
    run(60);
    assertThat(context.readUntil()).isLessThanOrEqualTo(renamedAt);
    assertThat(context.waitsFor()).contains("the field event,");

    broker.publish("a", "{\"n\":5,\"event\":\"done\"}", 1);
    run(10);
    assertThat(context.waitsFor()).isEmpty();
  }

  @Test
  void aGapAcrossAClockThatWasSetBackCoversItsTimeByBothClocks() throws IOException {
    start("id: '{n}', sequence: '{n}'");
    publish(0, 3, 0);
    run(5);
    stop();
    long missedByTheOldClock = clock.wall() - 1_000;
    clock.step(-2_400_000);
    long missedByTheNewClock = clock.wall() - 1_000;
    start("id: '{n}', sequence: '{n}'");
    publish(8, 9, 0);
    run(5);

    assertThat(ledger.gaps)
        .singleElement()
        .matches(gap -> gap.overlaps(missedByTheOldClock, missedByTheOldClock + 1))
        .matches(gap -> gap.overlaps(missedByTheNewClock, missedByTheNewClock + 1))
        .matches(gap -> gap.detail().contains("clock was set back"));
  }

  @Test
  void aDeviceThatRestartsAndRepeatsSkippedNumbersLeavesNoGap() throws IOException {
    ledger.declarations = new Declarations(IdleTimes.NONE, true, Declarations.Witness.SEQUENCE);
    start("id: '{code}', sequence: '{n}', where: \"code != ''\"");
    for (String run : List.of("A", "B")) {
      for (int n = 1; n <= 4; n++) {
        broker.publish(
            "d", "{\"n\":%d,\"code\":\"%s\"}".formatted(n, n % 2 == 1 ? "" : run + n), 1);
      }
      run(10);
    }

    assertThat(ledger.told()).isEqualTo("A2 A4 B2 B4");
    assertThat(ledger.gaps).isEmpty();
    assertThat(ledger.state().skipped()).isEqualTo(4);
  }

  @Test
  void theSequenceGivesTheStationsCountWithWhatIsMissing() throws IOException {
    ledger.declarations = new Declarations(IdleTimes.NONE, true, Declarations.Witness.SEQUENCE);
    start("id: '{n}', sequence: '{n}'");
    publish(11, 15, 1);
    publish(18, 20, 1);
    publish(16, 17, 1);
    run(10);

    assertThat(ledger.events).hasSize(7);
    assertThat(check.count(SimulatedClock.START, context.readUntil())).contains(9L);
  }

  @ParameterizedTest
  @CsvSource({"parts, 1, 0", "prats, 0, 1"})
  void anEmptyShotIsSkippedUnlessANameIsMisspelled(String name, long skipped, long held)
      throws IOException {
    start("id: '{serial}', transform: '[" + name + ".{\"serial\": serial}]'");

    broker.publish("d", "{\"shot\":1,\"parts\":[]}", 1);
    run(5);

    assertThat(List.of(ledger.state().skipped(), ledger.state().held()))
        .containsExactly(skipped, held);
  }

  @Test
  void aGroupsKeyIsTheSameAsANumberAndAsAText() throws IOException {
    start("id: '{serial}', group: '{serial}'");

    broker.publish("d", "[{\"serial\":1,\"step\":1},{\"serial\":\"1\",\"step\":2}]", 1);
    run(5);

    assertThat(ledger.told()).isEqualTo("1");
  }

  @Test
  void aHeartbeatsHigherNumberIsAGapOnceTheNumbersStartAgain() throws IOException {
    start("id: '{code}', sequence: '{n}', where: \"code != ''\"");
    for (String message : List.of("4 A", "5 B", "5 ", "8 ", "1 C")) {
      broker.publish("d", "{\"n\":" + message.replace(" ", ",\"code\":\"") + "\"}", 1);
      run(5);
    }

    assertThat(ledger.gaps).extracting(Gap::least).containsExactly(3L);
  }

  @Test
  void aBrokersRestartInAnIdleTimeIsNoGapIfTheNumbersStartAgainAfterIt() throws IOException {
    IdleTimes night =
        IdleTimes.read(Events.section("idle: 04:02-04:10"), ZoneOffset.UTC).orElseThrow();
    ledger.declarations = new Declarations(night, true, Declarations.Witness.SEQUENCE);
    start("id: '{n}', sequence: '{n}'");
    publish(4, 6, 1);
    run(200);

    broker.loseSession();
    start("id: '{n}', sequence: '{n}'");
    run(500);
    publish(1, 3, 1);
    run(10);

    assertThat(ledger.events).hasSize(4);
    assertThat(ledger.gaps).isEmpty();
  }
}
