package linetally.agent.adapter.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files with many records of many lines. */
class RecordEndsTest extends FolderRig {
  private static final String LOG =
      "format: lines, id: '{serial}', transform: '{\"serial\": lines[c1=\"SN\"].c2, \"result\":"
          + " lines[c1=\"END\"].c2}', ";
  private static final String BOTH = LOG + "starts-with: ^START, ends-with: ^END";

  private static String test(String serial) {
    return "START;P1\r\nANL;1;PASS\r\nSN;" + serial + "\r\nEND;PASS\r\n";
  }

  private void writeSlowly(String name, String text) {
    for (int i = 0; i < text.length(); i++) {
      folder.append(name, text.substring(i, i + 1));
      clock.pass(-1_900);
      run(2);
    }
  }

  @Test
  void eachTestOfALogIsBookedAsItEnds() throws IOException {
    start(BOTH);
    writeSlowly("a.log", "Log of station 3\r\n\r\n" + test("A1"));
    assertThat(ledger.told()).isEqualTo("A1");
    folder.append("a.log", "-----\r\nSTART;P1\r\nSN;A2\r\n");
    run(600);
    assertThat(isCaughtUp()).isFalse();
    start(BOTH);
    writeSlowly("a.log", "END;FAIL\r\n" + test("A3") + "-----\r\n");
    assertThat(ledger.told()).isEqualTo("A1 A2 A3");
    assertThat(ledger.recorded().map(event -> event.value("data").path("result").asText()))
        .containsExactly("PASS", "FAIL", "PASS");
    assertThat(isCaughtUp()).isTrue();
    assertThat(ledger.gaps).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "START;P1~SN;A2~, ends-with",
    "SN;A2~END;PASS~, starts-with",
    "ANL;2;FAIL~, starts-with",
    "Start;P1~End;PASS~, starts-with"
  })
  void halfATestIsHeldAndBlocksNothing(String half, String setting) throws IOException {
    start(BOTH);
    put("a.log", test("A1") + half.replace('~', '\n') + test("A3"));
    assertThat(ledger.told()).isEqualTo("A1 unreadable A3");
    assertThat(ledger.details()).singleElement().asString().contains(setting);
  }

  @ParameterizedTest
  @ValueSource(strings = {"starts-with: ^START", "ends-with: ^END"})
  void oneOfTheTwoSettingsIsEnoughForAnyNumberOfTests(String setting) throws IOException {
    start(LOG + setting);
    StringBuilder log = new StringBuilder();
    for (int i = 0; i < 1_500; i++) {
      log.append(test("A" + i));
    }
    put("a.log", log.toString().strip());
    assertThat(ledger.events).hasSize(1_500);
    assertThat(ledger.details()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"starts-with: ^BEGIN", "ends-with: ^ENDE"})
  void aSettingThatFitsNoLineIsACaseAndIsReadAgainOnceCorrected(String setting) throws IOException {
    start(LOG + "settle: 2s, " + setting);
    put("a.log", test("A1") + test("A2"));
    assertThat(isCaughtUp()).isFalse();
    run(240);
    assertThat(ledger.details()).singleElement().asString().contains(setting.substring(0, 9));
    start(BOTH);
    run(4);
    assertThat(ledger.told()).isEqualTo("unreadable A1 A2");
  }

  @Test
  void aTestThatStartsInAnothersLineGivesItNoResult() throws IOException {
    start(BOTH);
    put("a.log", "START;P1\nSN;A1\nANL;1;FA" + test("A2") + test("A3"));
    assertThat(ledger.told()).isEqualTo("unreadable A3");
  }

  @ParameterizedTest
  @CsvSource({"Log of an idle day~-----~, ''", "Start;P1~SN;A1~End;PASS~, unreadable"})
  void linesThatNoTestFollowsAreATitleOrACase(String text, String expected) throws IOException {
    start(BOTH + ", settle: 2s");
    put("a.log", text.replace('~', '\n'));
    run(250);
    assertThat(ledger.told()).isEqualTo(expected);
  }

  @Test
  void elementsThatHaveGotAnotherNameAreACase() throws IOException {
    start("element: R, files: a.xml, id: '{sn}', settle: 2s");
    put("a.xml", "<All><R sn='A1'/><Unit sn='A2'/><Unit sn='A3'/>");
    run(250);
    assertThat(ledger.told()).isEqualTo("A1 unreadable");
  }

  @Test
  void aKeyValueLogHasEndsToo() throws IOException {
    start("format: key-value, id: '{sn}', ends-with: '^Result='");
    writeSlowly("a.txt", "SN=A1\nResult=PASS\n\nSN=A2\nResult=FAIL\n");
    assertThat(ledger.told()).isEqualTo("A1 A2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "format: xml||",
        "format: xml, element: Report||",
        "files: a.xml, element: 't:Report'|<?xml version='1.0'?><!-- <Report> --><All"
            + " xmlns:t='urn:t'><Head a='>'/>|</All>"
      })
  void eachElementIsBookedAsItCloses(String settings, String head, String foot) throws IOException {
    start("id: '{sn}', " + settings);
    writeSlowly("a.xml", head == null ? "<Report sn='A1'/>" : head + "<t:Report sn='A1'/>");
    assertThat(ledger.told()).isEqualTo("A1");
    writeSlowly(
        "a.xml",
        "\n"
            + "<Report><sn>A2</sn><note><![CDATA[</Report>]]>ä</note></Report>\n"
            + "<Report sn=\"A3\" x=\"/>\"></Report>");
    assertThat(ledger.told()).isEqualTo("A1 A2 A3");
    writeSlowly("a.xml", foot == null ? "\n" : foot);
    run(40);
    assertThat(ledger.details()).isEmpty();
    assertThat(ledger.gaps).isEmpty();
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void aRootThatIsClosedAgainAfterEachPartIsNoOtherFile() throws IOException {
    start("format: xml, element: R, id: '{sn}'");
    put("a.xml", "<All><R sn='K'/></All>");
    put("a.xml", "<All><R sn='K'/><R sn='B'/></All>");
    assertThat(ledger.told()).isEqualTo("K B");
    assertThat(ledger.gaps).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"<R sn='A2'><Step>", "<R sn='A", "<Step/></R>"})
  void halfAnElementIsHeldAndBlocksNothing(String half) throws IOException {
    start("format: xml, element: R, id: '{sn}'");
    put("a.xml", "<All><R sn='A1'/>" + half + "<R sn='A3'/>");
    assertThat(ledger.told()).isEqualTo("A1 unreadable A3");
  }

  @Test
  void theSeparatorAndTheQuoteCanBeGiven() throws IOException {
    start("id: '{serial}', separator: '~', quote: none");
    put("a.csv", "serial~size\nA1~\"5\nA2~6\",7\n");
    assertThat(ledger.recorded().map(event -> event.value("data").path("size").asText()))
        .containsExactly("\"5", "6\",7");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "starts-with: x|goes only with format: lines or key-value",
        "format: lines, ends-with: '('|regular expression",
        "format: json, element: R|goes only with format: xml",
        "separator: ab|one character",
        "format: xml, quote: none|goes only with format: csv or lines"
      })
  void aWrongSettingIsRefused(String setting, String cause) {
    assertThatThrownBy(() -> start("id: '{n}', " + setting)).hasMessageContaining(cause);
  }
}
