package linetally.agent.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.Events;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonObjectsTest {
  private static List<String> read(String text) throws IOException {
    JsonObjects file =
        new JsonObjects(
            new ByteArrayInputStream(text.replace('\'', '"').getBytes(UTF_8)), EventForm.MAX_BYTES);
    List<String> items = new ArrayList<>();
    for (JsonObjects.Item item = file.next(); item != null; item = file.next()) {
      items.add(
          item instanceof JsonObjects.Item.Text event
              ? Events.json(event.json()).path("id").asText()
              : "line " + item.line());
      file.waiting();
    }
    return items;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':'a}'}\n{'id':'b','data':{'x':'\\\\'}}\n",
        "\uFEFF{'id':'a}'}\r\n\r\n{'id':'b'}",
        "[{'id':'a}'},{'id':'b'}]",
        "[\n  {\n    'id': 'a}'\n  },\n  {\n    'id': 'b'\n  }\n]\n",
        "{\n'id': 'a}',\n'data':\n{\n'x':[\n{}\n]\n}\n}\n{\n'id': 'b'\n}",
        "{'id':'a}'},\n{'id':'b'},\n"
      })
  void theUsualLayoutsGiveTheSameEvents(String text) throws IOException {
    assertThat(read(text)).containsExactly("a}", "b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'id':'x",
        "{'id':'x','data':{'n':1",
        "{'id':'x',",
        "{'id':'x','data':{'n':1}",
        "Export of line 3"
      })
  void aBrokenLineSpoilsNoOther(String broken) throws IOException {
    assertThat(read("{'id':'a'}\n" + broken + "\n{'id':'b'}\n{'id':'c'}\n"))
        .containsExactly("a", "line 2", "b", "c");
  }

  @Test
  void anOversizedEventIsSkippedWithoutBeingKept() throws IOException {
    assertThat(read("{'id':'" + "x".repeat(300_000) + "'}\n{'id':'b'}"))
        .containsExactly("line 1", "b");
  }

  @Test
  void anArrayThatWasCutShortIsReported() throws IOException {
    assertThat(read("[{'id':'a'},\n{'id':'b'},\n")).containsExactly("a", "b", "line 3");
  }
}
