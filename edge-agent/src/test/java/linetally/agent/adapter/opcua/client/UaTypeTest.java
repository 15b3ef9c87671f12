package linetally.agent.adapter.opcua.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import linetally.agent.Events;
import linetally.agent.event.BadEvent;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.ULong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UaTypeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          Int64   | 9007199254740993       | 9007199254740993
          Int64   | '9007199254740993'     | 9007199254740993
          Int64   | 18446744073709551615   |
          UInt64  | 18446744073709551615   | 18446744073709551615
          UInt64  | 18446744073709551616   |
          UInt64  | -1                     |
          UInt32  | 4294967296             |
          UInt16  | 65536                  |
          Byte    | 256                    |
          Byte    | -1                     |
          SByte   | -128                   | -128
          Int16   | 32768                  |
          Int32   | 3.0                    | 3
          Int32   | 3.5                    |
          Int32   | '000123'               |
          Int32   | true                   |
          Int32   | null                   |
          Double  | 0.1                    | 0.1
          Double  | 1.50                   | 1.5
          Double  | 0                      | 0.0
          Double  | 9007199254740993       |
          Double  | 1e400                  |
          Double  | 1e-400                 |
          Float   | 12.35                  | 12.35
          Float   | 16777217               |
          Float   | 0.123456789012         |
          String  | '000123'               | 000123
          String  | 1.50                   | 1.50
          String  | 'Größe 🔩'             | Größe 🔩
          Boolean | true                   | true
          Boolean | 'no'                   |
          Guid    | '1-1-1-1-1'            |
          DateTime | '28.09.2026'          |
          Variant | 18446744073709551615   | 18446744073709551615
          """)
  void aValueIsConvertedExactlyOrRefusedByName(OpcUaDataType type, String value, String expected)
      throws BadEvent {
    UaType target = new UaType(type, false);
    if (expected == null) {
      assertThatThrownBy(() -> target.convert(Events.json(value), "data.x"))
          .isInstanceOf(BadEvent.class)
          .hasMessageContainingAll("data.x", type.name());
    } else {
      Object converted = target.convert(Events.json(value), "data.x").getValue();
      assertThat(converted)
          .hasToString(expected)
          .isInstanceOf(type == OpcUaDataType.Variant ? ULong.class : type.getBackingClass());
    }
  }

  @Test
  void arraysAndTimesKeepTheirValues() throws BadEvent {
    assertThat(new UaType(OpcUaDataType.Int16, true).convert(Events.json("[1,-2]"), "x").getValue())
        .isEqualTo(new Short[] {1, -2});
    assertThat(
            ((DateTime)
                    new UaType(OpcUaDataType.DateTime, false)
                        .convert(Events.json("'2026-09-28T06:00:01.1234567+02:00'"), "x")
                        .getValue())
                .getJavaInstant())
        .isEqualTo("2026-09-28T04:00:01.1234567Z");
  }
}
