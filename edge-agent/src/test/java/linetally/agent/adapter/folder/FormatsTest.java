package linetally.agent.adapter.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Gap;
import linetally.agent.source.SkippedCounts;
import linetally.agent.source.record.Layout;
import linetally.agent.source.record.RecordEnds;
import linetally.agent.source.record.TextRecords;
import linetally.agent.stations.SimulatedClock;
import linetally.agent.support.files.CsvDialect;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Files that are no plain table. In the texts, a slash with spaces is a line end. */
class FormatsTest extends FolderRig {
  private static final String REPORT =
      """
      <?xml version="1.0" encoding="UTF-8"?>
      <r:Report xmlns:r="urn:tester" r:station="EOL">
        <Serial>Größe 7</Serial>
        <Step name="supply">24.1</Step>
        <Step name="leak"><![CDATA[< 0.3]]></Step>
        <Note/>
      </r:Report>
      """;
  private static final String VALUES =
      """
      Serial Number=Größe 7
      Start=2026-09-28 06:00:01
      [Leak test]
      Rate=0.3
      """;
  private static final String STEPS =
      "Serial #:\tName\tResult / A1\tLevel\tPASS / A1\tPolarity\tFAIL / A1\tNoise\tPASS / A2\tLevel"
          + "\tPASS";
  private static final String BY_PART =
      """
      id: '{serial}', group: '{Serial #}', transform: '{"serial": rows[0].serial, "ok": $not("FAIL" in rows.result)}'\
      """;

  private static String lines(String text) {
    return text.replace(" / ", "\r\n") + "\r\n";
  }

  private List<String> data() {
    return ledger
        .recorded()
        .map(event -> event.value("data").toString().replace('"', '\''))
        .toList();
  }

  /** The same text, as editors, Windows and testers save it. */
  private static Stream<byte[]> saved(String text) {
    return Stream.of(
        text.getBytes(UTF_8),
        text.strip().getBytes(UTF_8),
        text.replace("\n", "\r\n").getBytes(UTF_8),
        text.replace("\n", "\r").getBytes(UTF_8),
        text.replace("\n", " \n\n").getBytes(UTF_8),
        ("\n\n" + text).getBytes(UTF_8),
        (text + "\0\0\0\0").getBytes(UTF_8),
        (text + "\u001A").getBytes(UTF_8),
        ("\uFEFF" + text).getBytes(UTF_8),
        ("\uFEFF" + text).getBytes(StandardCharsets.UTF_16LE),
        ("\uFEFF" + text).getBytes(StandardCharsets.UTF_16BE));
  }

  static Stream<Arguments> reports() {
    return Stream.concat(
            saved(REPORT),
            Stream.of(
                REPORT.replace("UTF-8", "ISO-8859-1").getBytes(ISO_8859_1),
                REPORT.replace("UTF-8", "utf-16").getBytes(UTF_8),
                REPORT.replaceFirst("<\\?.*\\?>", "").getBytes(UTF_8),
                REPORT.replace('"', '\'').getBytes(UTF_8),
                REPORT.replace("öß", "&#246;&#xDF;").getBytes(UTF_8),
                REPORT
                    .replace(
                        "?>",
                        "?><?xml-stylesheet href='a.xsl'?><!DOCTYPE Report SYSTEM 'report.dtd'><!--"
                            + " <Old> -->")
                    .getBytes(UTF_8),
                REPORT
                    .replace("<Serial>", "<Serial>\n  ")
                    .replace("<Note/>", "<Note> </Note>")
                    .getBytes(UTF_8),
                REPORT.replaceAll("\n *", "").getBytes(UTF_8)))
        .map(Arguments::of);
  }

  @ParameterizedTest
  @MethodSource("reports")
  void xmlIsTheSameHoweverItIsSaved(byte[] file) throws IOException {
    start("files: '*.xml', id: '{Serial}'");
    folder.write("A.XML", file);
    run(2);
    assertThat(data())
        .containsExactly(
            "{'station':'EOL','Serial':'Größe"
                + " 7','Step':[{'name':'supply','text':'24.1'},{'name':'leak','text':'<"
                + " 0.3'}],'Note':''}");
  }

  static Stream<Arguments> values() {
    return Stream.concat(
            saved(VALUES),
            Stream.of(
                    VALUES.replace("=", ": "),
                    VALUES.replace("=", "\t=  "),
                    VALUES.replaceAll("=(.*)", "=\"$1\""),
                    "Test report\n-----------\n// unit = one\n; a=b\n# c: d\n"
                        + VALUES
                        + "=======\n",
                    VALUES
                        .replace("Serial Number", "SERIAL_NUMBER")
                        .replace("[Leak test]", "  [ LEAK-TEST ] ; note"),
                    VALUES.replace("7\n", "7\0\0\0\n"))
                .map(text -> text.getBytes(UTF_8)))
        .map(Arguments::of);
  }

  @ParameterizedTest
  @MethodSource("values")
  void keysAndValuesAreTheSameHoweverTheyAreSaved(byte[] file) throws IOException {
    start("format: key-value, id: '{Serial Number}', time: '{Start}', numbers: [leak_test.rate]");
    folder.write("a.txt", file);
    run(40);
    assertThat(data()).containsExactly("{'serial_number':'Größe 7','leak_test':{'rate':0.3}}");
    assertThat(ledger.recorded().map(Fields::time))
        .containsExactly(Instant.parse("2026-09-28T04:00:01Z"));
  }

  @Test
  void xmlOpensNoOtherFileAndExpandsNoEntity() throws IOException {
    Path secret = Files.writeString(scratch.resolve("secret"), "hunter2");
    start("format: xml, id: '{s}'");
    put("a.xml", "<!DOCTYPE r [<!ENTITY x SYSTEM '" + secret.toUri() + "'>]><r><s>A&x;</s></r>");
    put("b.xml", "<!DOCTYPE r [<!ENTITY a 'aaaa'><!ENTITY b '&a;&a;&a;'>]><r><s>&b;</s></r>");
    put("c.xml", "<r>".repeat(10_000) + "</r>".repeat(10_000));
    put("d.xml", "<r><s>A1</s>" + "<v/>".repeat(50_000) + "</r>");
    put("e.xml", "<r><s>A1</s>" + " ".repeat(2 * 1024 * 1024) + "</r>");
    assertThat(ledger.details())
        .satisfiesExactly(
            cause -> assertThat(cause).contains("a.xml", "entity"),
            cause -> assertThat(cause).contains("b.xml", "entity"),
            cause -> assertThat(cause).contains("32 levels"),
            cause -> assertThat(cause).contains("50,000 values"),
            cause -> assertThat(cause).contains("2 MiB"));
    assertThat(data().toString()).doesNotContain("hunter2");
  }

  @Test
  void unfinishedXmlIsWaitedForAndHeldInTheEnd() throws IOException {
    start("format: xml, id: '{s}'");
    put("a.xml", "<r><s>A1</s><v>1");
    put("b.xml", "<r><s>A2</s><v>1");
    run(600);
    assertThat(ledger.events).isEmpty();
    assertThat(context.waitsFor()).contains("the writer to finish");
    folder.append("a.xml", "2</v></r>");
    run(2);
    assertThat(data()).containsExactly("{'s':'A1','v':'12'}");
    run(3_600);
    assertThat(ledger.details()).singleElement().asString().contains("b.xml", "cut off");
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void aFileThatIsOneRecordCountsOnlyOnceItHasRestedAndIsHeldIfItGrowsThen() throws IOException {
    start("format: key-value, id: '{serial}'");
    folder.write("a.txt", "Serial=A1\nResult=PASS\n");
    run(20);
    put("a.txt", "Serial=A1\nResult=PASS\nLeak=FAIL\n");
    assertThat(data()).containsExactly("{'serial':'A1','result':'PASS','leak':'FAIL'}");
    folder.append("a.txt", "Noise=FAIL\n");
    run(3_700);
    assertThat(ledger.told()).isEqualTo("A1 A1?");
  }

  static Stream<Arguments> stations() {
    String log = "START;Prog;B-7;1.0 / ANL;1;R1;1,5 / SN;A1 / BOARDRESULT;PASS";
    String units = "Serial,Result,Quantity / [-],[-],[pcs] / A1,OK,1 / Total,,1";
    return Stream.of(
        arguments("id: '{SN}'", log, "unreadable", 0),
        arguments(
            "format: lines, id: '{sn}', transform: '{\"sn\": lines[c1 = \"SN\"].c2, \"r1\":"
                + " lines[c3 = \"R1\"].c4}', numbers: r1",
            log,
            "A1",
            0),
        arguments("id: '{Serial}'", units, "unreadable A1 unreadable", 0),
        arguments("id: '{Serial}', where: '$contains(serial, /^A/)'", units, "A1", 2),
        arguments(
            "id: '{Date} {Time}', where: 'date != \"\"'",
            "Date,Time,1,2 / ,,PartNo,Weight / ,,,g / 2026/09/28,06:00:01,101,125",
            "2026/09/28 06:00:01",
            2),
        arguments(
            "id: '{Date}-{Record}', where: 'record != \"//END\"'",
            "Record,Date,Serial /   1, 9/28/2026,\"A1  \" / //END",
            "9/28/2026-1",
            1),
        arguments("id: '{Serial #}'", STEPS, "A1? A1? A1? A2", 0),
        arguments(
            "id: '{serial}', where: 'result = \"OK\"'",
            "Serial,Torque,Result / A1,5,NOK / A2,5 / END",
            "unreadable",
            2),
        arguments("id: '{Serial #}', group: '{Serial #}'", STEPS, "A1 A2", 0),
        arguments(
            "id: '{serial}', columns: [Serial, Time, Result]",
            "A1;2026-09-28 06:00:01;1,5 /  / A2;2026-09-28 06:00:31;2,5",
            "A1 A2",
            0),
        arguments(
            "id: '{serial}', columns: [serial, result]",
            "serial,result / A1,OK / A2,OK,7",
            "A1 unreadable",
            0),
        arguments("id: '{text}', format: text", "A1 /  / A2,x", "A1 A2,x", 0),
        arguments(
            "id: '{n}', transform: '{\"n\": nr, \"f\": $number(force)}'",
            "Nr;7 / Nr;Force / 1;2.5 / 2;x / 3;1",
            "1 unreadable 3",
            0),
        arguments(
            "id: '{n}', transform: '$split(nests, \"+\").{\"n\": $}'",
            "Nests;Result / A1+A2;OK / A3;OK",
            "A1 A2 A3",
            0),
        arguments(
            "id: '{n}', group: '{SerialNo}', transform: '{\"n\": rows[0].serial_no}'",
            "Serial No;Step / A1;a / A2;a",
            "unreadable",
            0),
        arguments(
            "id: '{n}', transform: '{\"n\": serial, \"ok\": $not(\"NOK\" in $.*) ? \"OK\" :"
                + " \"NOK\"}'",
            "Serial;Leak;Torque / A1;OK;NOK",
            "A1",
            0),
        arguments(
            "id: '{n}', transform: '{\"n\": serial}'", "Serial;At / X;1 / X;2 / X;3", "X X? X?", 0),
        arguments("id: '{serial}', where: 'torqe > 1'", "Serial,Torque / A1,2", "unreadable", 0));
  }

  @ParameterizedTest
  @MethodSource("stations")
  void eachPartIsOneEventAndWhatIsSkippedIsCountedOnce(
      String settings, String text, String expected, int skipped) throws IOException {
    start(settings);
    put("a.csv", lines(text));
    start(settings);
    put("a.csv", lines(text));
    assertThat(ledger.told()).isEqualTo(expected);
    assertThat(ledger.state().skipped()).isEqualTo(skipped);
    assertThat(new SkippedCounts(ledger).between(SimulatedClock.START, clock.wall() + 60_000))
        .isEqualTo(skipped);
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aGroupWaitsForItsLastRowAlsoAcrossARestart() throws IOException {
    start(BY_PART);
    for (char written : lines(STEPS).toCharArray()) {
      folder.append("a.csv", String.valueOf(written));
      clock.pass(-1_900);
      run(2);
      start(BY_PART);
    }
    assertThat(data()).isEmpty();
    run(40);
    assertThat(data()).containsExactly("{'serial':'A1','ok':false}", "{'serial':'A2','ok':true}");
    assertThat(ledger.details()).isEmpty();
  }

  @Test
  void noChunkEndsInTheMiddleOfAPart() throws IOException {
    String steps =
        "Serial #;Name;Result\n"
            + IntStream.range(0, 700)
                .mapToObj(n -> "A%d;a;PASS\nA%d;b;PASS\nA%d;c;FAIL\n".formatted(n, n, n))
                .collect(Collectors.joining());
    start("id: '{serial}', files: a.csv");
    put("a.csv", steps);
    assertThat(ledger.details()).hasSize(2_100).hasSameSizeAs(ledger.events.values());
    start(BY_PART + ", files: b.csv");
    put("b.csv", steps.replace("\nA", "\nB"));
    assertThat(data().subList(2_100, ledger.events.size()))
        .hasSize(700)
        .allMatch(data -> data.contains("false"));
  }

  @Test
  void aRowThatCannotBeReadHoldsItsWholeGroup() throws IOException {
    start(BY_PART);
    put("a.csv", lines("Serial #;Name;Result / A1;a;PASS / A1;b / A2;a;PASS"));
    assertThat(ledger.told()).isEqualTo("unreadable A2");
  }

  @Test
  void aRecordThatWasReadBeforeGivesNoNewEventsUnderANewTransform() throws IOException {
    String results = "{\"station\":\"st40\",\"results\":[{\"run\":1},{\"run\":2}]}";
    start("id: '{station}'");
    put("a.json", results);
    start("id: '{run}', transform: results");
    put("copy.json", results);
    put("b.json", results.replace("1", "3").replace("2", "4"));
    assertThat(ledger.told()).isEqualTo("st40 3 4");
  }

  @Test
  void aFailedTransformIsTriedAgainOnceItIsCorrected() throws IOException {
    start("id: '{n}', transform: 'reslts'");
    put("a.json", "{\"results\":[{\"n\":1},{\"x\":2},{\"n\":3}]}");
    assertThat(ledger.details())
        .singleElement()
        .asString()
        .contains("gives nothing", "no field reslts");
    start("id: '{n}', transform: 'results'");
    run(40);
    assertThat(ledger.told()).isEqualTo("unreadable 1 unreadable 3");
  }

  @Test
  void equalFilesAreTwoPartsIfTheirNamesAreTheSerials() throws IOException {
    start(
        "format: key-value, id: '{serial}', transform: '{\"serial\": $substringBefore($file,"
            + " \".\"), \"result\": result}'");
    put("A1.txt", "Result=PASS");
    put("A2.txt", "Result=PASS");
    folder.rename("A1.txt", "A3.txt");
    run(40);
    assertThat(ledger.told()).isEqualTo("A1 A2 A3?");
  }

  @Test
  void aListThatIsRewrittenWithOneMorePartIsNoGap() throws IOException {
    start("format: xml, id: '{n}', transform: 'Part'");
    for (String parts :
        List.of(
            "<Part n='A'/>",
            "<Part n='A'/><Part n='K'/>",
            "<Part n='A'/><Part n='K'/><Part n='F'/>")) {
      put("a.xml", "<Parts>" + parts + "</Parts>");
    }
    assertThat(ledger.told()).isEqualTo("A K F");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aSkippedRecordLeavesNoHoleInTheSequence() throws IOException {
    start("id: '{serial}', sequence: '{no}', where: 'serial != \"\"'");
    put("a.csv", lines("No,Serial / 1,A1 / 2, / 3,A3 / 5,A5"));
    assertThat(ledger.gaps).extracting(Gap::from, Gap::to).containsExactly(tuple(4L, 4L));
  }

  @Test
  void recordsThatATransformMakesEqualAreNoRepeats() throws IOException {
    start("id: '{n}', transform: '{\"n\": serial}'");
    put("a.csv", lines("Serial;At / NOREAD;10:00"));
    put("b.csv", lines("Serial;At / NOREAD;10:05"));
    put("copy.csv", lines("Serial;At / NOREAD;10:05"));
    assertThat(ledger.told()).isEqualTo("NOREAD NOREAD?");
  }

  @Test
  void aRowThatMayBeOfEitherPartLetsNeitherGo() throws IOException {
    start(BY_PART);
    folder.write(
        "a.csv",
        lines("Serial #;Name;Result / A1;a;PASS / A2;5 µA;FAIL / A2;b;PASS / A3;a;PASS")
            .getBytes(ISO_8859_1));
    run(40);
    assertThat(ledger.told()).isEqualTo("unreadable unreadable A3");
    assertThat(ledger.details()).hasSize(2).allMatch(detail -> detail.contains("encoding"));
  }

  @Test
  void aResultThatIsRewrittenBeforeItHasRestedIsNotSent() throws IOException {
    start("format: key-value, id: '{sn}'");
    folder.write("a.txt", "SN=A1\nResult=RUNNING\n");
    run(6);
    put("a.txt", "SN=A1\nResult=PASS\n");
    assertThat(ledger.told()).doesNotMatch("A1( .*)?").contains("A1?");
  }

  @Test
  void halfOfTheNextRowDoesNotReopenACountedGroup() throws IOException {
    start(BY_PART);
    put("a.csv", lines("Serial #;Name;Result / A1001;a;PASS"));
    folder.append("a.csv", "A10");
    run(2);
    folder.append("a.csv", "02;a;PASS\r\n");
    run(40);
    assertThat(ledger.told()).isEqualTo("A1001 A1002");
  }

  @Test
  void rowsThatWereSentOneByOneAreNotSentAgainAsAGroup() throws IOException {
    start("id: '{serial}-{name}'");
    put("a.csv", lines("Serial #;Name;Result / A1;a;PASS / A1;b;PASS / A2;a / A3;a;PASS"));
    start(BY_PART);
    run(40);
    assertThat(ledger.told()).isEqualTo("A1-a A1-b unreadable A3-a A1? A3?");
  }

  @Test
  void aNewTransformDoesNotTakeFilesWithOtherNamesForCopies() throws IOException {
    String settings = "format: key-value, id: '{n}', transform: '{\"n\": $file%s}'";
    start(settings.formatted(""));
    put("A1.txt", "Result=PASS\n");
    start(settings.formatted(", \"r\": result"));
    put("A2.txt", "Result=PASS\n");
    assertThat(ledger.told()).isEqualTo("A1.txt A2.txt");
  }

  @Test
  void aMessageCannotGrowByItsPadding() {
    String header =
        IntStream.range(0, 3_000).mapToObj(n -> "c" + n).collect(Collectors.joining(","));
    assertThatThrownBy(
            () ->
                TextRecords.csv(
                    header + "\n1".repeat(3_000),
                    new Layout(
                        null,
                        List.of(),
                        List.of(),
                        CsvDialect.KNOWN,
                        new RecordEnds(null, null, ""))))
        .hasMessageContaining("50,000 values");
  }
}
