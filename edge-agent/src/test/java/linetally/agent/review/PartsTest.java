package linetally.agent.review;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import linetally.agent.Events;
import linetally.agent.event.Fields;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartsTest {
  private static Fields event(String id, String data) {
    return Events.read("{'source':'st','id':'%s','type':'t','data':%s}".formatted(id, data));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          7 | {'dmc':'D','Serial_No':' 0042 '} | | 0042
          7 | {'serial':null,'torque':1.50} | | 7
          2027-01-01T02:19:56.197346100Z-11 | {'quantity':3,'order':'A7'} | | quantity 3, order A7
          7 | {'serial':'S','job':{'no':5},'nest':2} | job.no nest | 5 / 2
          7 | {'serial':'S'} | job.no | S
          """)
  void aPartIsNamedByTheSettingOrItsSerialOrWhatElseAPersonCanRead(
      String id, String data, String fields, String name) {
    PartNames names =
        fields == null ? new PartNames(List.of()) : new PartNames(List.of(fields.split(" ", -1)));
    assertThat(names.of(event(id, data)).name()).isEqualTo(name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          xy42    | {'serial':'B17-XY42   '} | true
          größe   | {'list':[{'a':'GRÖßE 7'}]} | true
          601     | {'serial':'000601'} | true
          000601  | {'serial':601} | true
          000601  | {'serial':'A601'} | false
          a"b\\c  | {'serial':'A\\u0022B\\\\C'} | true
          serial  | {'serial':'1'} | false
          """)
  void aFragmentIsFoundInAValueAndNotInAName(String typed, String data, boolean found) {
    assertThat(new Fragment(typed).isIn(event("7", data).event())).isEqualTo(found);
  }
}
