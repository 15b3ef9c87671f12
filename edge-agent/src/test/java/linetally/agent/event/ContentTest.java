package linetally.agent.event;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import linetally.agent.Events;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContentTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'a':1,'b':[1,2]} | { 'b':[1, 2], 'a':1 } | true",
        "{'a':1.50} | {'a':1.5} | true",
        "{'a':100} | {'a':1e2} | true",
        "{'a':1} | {'a':'1'} | false",
        "{'a':[1,2]} | {'a':[2,1]} | false",
        "{'a':null} | {} | false",
        "{'a':'true'} | {'a':true} | false",
        "{'a':['b','c']} | {'a':['bc']} | false",
        "{'a':9007199254740993} | {'a':9007199254740992} | false"
      })
  void theHashAndTheComparisonAgree(String one, String other, boolean same) {
    assertThat(Arrays.equals(Content.hash(Events.json(one)), Content.hash(Events.json(other))))
        .isEqualTo(same);
    assertThat(Content.difference(Events.json(one), Events.json(other)).isEmpty()).isEqualTo(same);
  }

  /** The first 128 bits of the SHA-256 of the canonical text. Ledgers hold it for good. */
  @Test
  void theHashNeverChanges() {
    assertThat(HexFormat.of().formatHex(Content.hash(Events.json("{'b':['x',true],'a':1.50}"))))
        .isEqualTo("0f524e502c8351ed932b1885e05fe31a");
  }
}
