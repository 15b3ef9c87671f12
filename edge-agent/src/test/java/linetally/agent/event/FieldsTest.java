package linetally.agent.event;

import static org.assertj.core.api.Assertions.assertThat;

import linetally.agent.Events;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A large event is read as a stream, and a small one as a tree. Both give the same. */
class FieldsTest {
  private static final String DATA =
      "{'a':{'b':[1,[2,{'c':1.50}],null],'01':'x'},'serial':'A','time':7,'none':{},'pad':'%s'}";

  private static Fields stored(int padding) {
    return Events.withData(DATA.formatted("x".repeat(padding))).event().fields();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "data.serial",
        "data.a",
        "data.a.b.0",
        "data.a.b.01.1.c",
        "data.a.b.2",
        "data.a.b.3",
        "data.a.01",
        "data.a.b.x",
        "data.serial.x",
        "data.none.x",
        "data.gone",
        "time",
        "corrects"
      })
  void aValueIsTheSameInALargeEvent(String name) {
    assertThat(stored(5_000).value(name)).isEqualTo(stored(0).value(name));
  }

  @Test
  void onlyTheWantedFieldsOfALargeEventAreParsed() {
    assertThat(stored(5_000).data(name -> name.length() > 3))
        .isEqualTo(Events.json("{'serial':'A','time':7,'none':{}}"));
    assertThat(stored(5_000).hasOwnTime()).isFalse();
  }
}
