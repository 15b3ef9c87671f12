package linetally.agent.adapter.folder;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import linetally.agent.event.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Files as stations and people really write them. In the tables, a slash with spaces is a line end.
 */
class ReadingTest extends FolderRig {
  private void read(String settings, String name, String text) throws IOException {
    start(settings);
    put(name, text.replace(" / ", "\r\n") + "\r\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
              serial  | Serial,Check,Result / A1,Serial,OK / A2,Torque,OK / A3,serial,OK | A1 A2 A3
              serial  | Serial,Check / AB,Serial / CD,Torque                            | AB CD
              serial  | Serial,Result / A1,OK / Serial,Result / A2,OK                   | A1 A2
              serial  | Serial,Result / A1,OK / Line,Serial,Angle / 3,A2,90             | A1 A2
              serial  | Serial;A1001 / Serial;Step / A1001;1                            | A1001
              serial  | Station 40,Line 3 / sep=; / Serial;Result / A1;OK               | A1
              serial  | Serial,1,2 / A1,5,6                                             | A1
              serial  | Serial,Torque / [-],[Nm] / A1,12.5 / Total,12.5                 | unreadable A1 unreadable
              serial  | serial;check;result / K7A;Torque;OK; / K7B;Serial;OK; / K7C;Angle;OK; | K7A K7B K7C
          serial  | A1001;OK / A1002;OK / serial;result / A1003;OK                  | unreadable unreadable A1003
          serial  | serial,PT100 / A1001,21.5 / A1002,21.7                          | A1001 A1002
          serial  | serial;Kraft 500N / A1;21 / A2;22                               | A1 A2
          serial  | serial,temp1 / ABCDEF,21.5 / ABCDEG,21.7                        | ABCDEF ABCDEG
          serial  | Station;ST40;Line;3 / serial;result / KXQW;OK / KXQZ;OK         | KXQW KXQZ
          serial  | serial;torque / A1;5 / Average;5 / Total: 1;5                   | A1 unreadable unreadable
          sn      | SN;AB12 / Step1;OK / Step2;OK                                   | unreadable
          sn      | SN;A1001;OK / T1;23.4;OK / T2;23.9;OK                           | unreadable
          2d code | 2D Code;Result / A1;OK                                          | A1
              sn      | START;Prog;B-7;1.0 / SN;A1001 / BOARDRESULT;PASS / END;PASS;6:00 | unreadable
              sn      | START;Prog;B-7;1.0 / SN;ABC / BOARDRESULT;PASS                  | unreadable
              sn      | SN;A1001 / R1;PASS / R2;PASS                                    | unreadable
              serial  | Serial;Result / A1;OK / 1.23456789012346E+018;OK / 1,2e+18;OK   | A1 unreadable unreadable
          """)
  void dataStaysDataAndAFileThatIsNoTableSendsNothing(String id, String text, String expected)
      throws IOException {
    read("id: '{" + id + "}'", "a.csv", text);
    assertThat(ledger.told()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Serial,Unit,Angle,Unit / A1,Nm,91,deg  | {"serial":"A1","unit":"Nm","angle":"91","unit_2":"deg"}
          Serial,Tol +,Tol - / A1,5,3            | {"serial":"A1","tol":"5","tol_2":"3"}
          Serial,U,U,U 2 / A1,a,b,c              | {"serial":"A1","u":"a","u_3":"b","u_2":"c"}
          #,Serial,%, / 7,A1,50,                 | {"column_1":"7","serial":"A1","column_3":"50"}
          """)
  void noCellIsDropped(String text, String data) throws IOException {
    read("id: '{serial}'", "a.csv", text);
    assertThat(ledger.recorded().map(event -> event.value("data").toString()))
        .containsExactly(data);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n;t;q / 1;12,5;1 / 2;1.275,25;1.200  | 1 held
          n;t;q / 1;1;1.200 / 2;12,5;1,250     | held 1.250
          n;t;q / 1;0.75;1.200                 | 1.200
          n,t,q / 1,1,1.200                    | 1.200
          n,t,q / 1,0.75,"1,200"               | held
          n;t;q / 1;1;1 / 2;1;1.200            | 1 held
          n;t;q / 1;0.75;1 / 2;12,5;1.200      | 1 held
          """)
  void aFilesOtherNumbersShowADecimalMarkAndNoThousandsMark(String text, String quantities)
      throws IOException {
    read("id: '{n}', numbers: [t, q]", "a.csv", text);
    assertThat(
            ledger
                .recorded()
                .map(
                    event ->
                        event.value("data.q").isNumber()
                            ? Json.text(event.value("data.q"))
                            : "held"))
        .containsExactlyElementsOf(Splitter.on(' ').split(quantities));
    String readings =
        text.contains("\"1,200\"")
            ? "1200 with a decimal point, and 1.200 with a decimal comma"
            : "1.200 with a decimal point, and 1200 with a decimal comma";
    assertThat(ledger.details())
        .allMatch(detail -> detail.contains(readings) && detail.contains("decimal-mark"));
  }

  @ParameterizedTest
  @CsvSource({"',', 1200", "., 1.200"})
  void aNumberThatWasHeldIsReadAgainWithTheMark(String mark, String quantity) throws IOException {
    read("id: '{n}', numbers: [q]", "a.csv", "n;q / 1;1 / 2;1.200");
    start("id: '{n}', numbers: [q], decimal-mark: '" + mark + "'");
    run(40);
    assertThat(ledger.told()).isEqualTo("1 unreadable 2");
    assertThat(ledger.recorded().map(event -> event.value("data.q").toString())).endsWith(quantity);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aByteOrderMarkDecidesTheEncodingAlsoOfAFileThatGrowsByteByByte(String encoding)
      throws IOException {
    start("id: '{serial}', encoding: windows-1252");
    for (Map.Entry<String, String> file :
        new TreeMap<>(
                Map.of(
                    "a.csv",
                    "serial;note\r\nGröße;\uD83D\uDD29\r\nŁódź;\u010A\r\n",
                    "b.jsonl",
                    "{\"serial\":\"ä\"}\n{\"serial\":\"\uD83D\uDD29\"}"))
            .entrySet()) {
      byte[] bytes = ("\uFEFF" + file.getValue()).getBytes(Charset.forName(encoding));
      for (int length = 4; length <= bytes.length; length++) {
        folder.write(file.getKey(), Arrays.copyOf(bytes, length));
        clock.pass(-1_900);
        run(2);
      }
    }
    assertThat(ledger.told()).isEqualTo("Größe Łódź ä \uD83D\uDD29");
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void paddingIsNoPartOfAValueAndANulInsideOneIsNamed() throws IOException {
    read(
        "id: '{serial}'",
        "a.csv",
        "serial,note / A1\0\0,Tool changed\0 / A2,ab\0cd / \"A3\0\",\"x\"\0\0");
    assertThat(ledger.told()).isEqualTo("A1 unreadable A3");
    assertThat(ledger.recorded().findFirst().orElseThrow().value("data.note").asText())
        .isEqualTo("Tool changed");
    assertThat(ledger.details()).singleElement().asString().contains("line 3", "NUL");
  }

  @Test
  @Timeout(20)
  void rowsAtTheLimitsAreReadOrHeldQuicklyAndTheirMarksFitTheLedger() throws IOException {
    start("id: '{serial}'");
    put("wide.csv", "serial" + ",a".repeat(60_000) + "\nA1" + ",".repeat(60_000) + "\n");
    put("nul.jsonl", "{\"serial\":\"A2" + "\0".repeat(250_000) + "x\"}\n");
    put("id.csv", "serial\n" + "7".repeat(100_000));
    assertThat(ledger.told()).isEqualTo("unreadable unreadable unreadable");
    ledger.eachMark("", (name, mark) -> assertThat(mark).hasSizeLessThan(32_000));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          , | n,q / 1,12.348            | unreadable
          , | n;q / 1;12 / 2;12.348 / 3;12.3 | 1 unreadable unreadable
          . | n;q / 1;12 / 2;12,348 / 3;12,3 | 1 unreadable unreadable
          , | n;q / 1;12.348 / 2;12,3   | 1 2
          , | n,q / 1,12.348 / 2,"12,3" | 1 2
          . | n,q / 1,"12,348"          | 1
          """)
  void theMarkMakesNoThousandsOfANumberWhoseFileShowsTheOtherMark(
      String mark, String text, String expected) throws IOException {
    read("id: '{n}', numbers: [q], decimal-mark: '" + mark + "'", "a.csv", text);
    assertThat(ledger.told()).isEqualTo(expected);
  }

  @Test
  void dittoMarksInTwoRowsThatFollowEachOtherJoinNoRows() throws IOException {
    read("id: '{n}'", "a.csv", "n;note;result / 1;x;OK / 2;\";OK / 3;\";NOK / 4;x;OK");
    assertThat(ledger.told()).isEqualTo("1 unreadable unreadable 4");
  }
}
