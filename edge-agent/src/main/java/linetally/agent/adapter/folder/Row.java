package linetally.agent.adapter.folder;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/**
 * A record as its file has it. Its JSON is its stored form.
 *
 * @param identity what makes it the same record if it cannot be read
 * @param values absent if they cannot be told apart
 * @param fault why that is, or nothing
 */
record Row(
    @JsonProperty("line") long line,
    @JsonProperty("text") String text,
    @JsonProperty("identity") String identity,
    @JsonProperty("values") @Nullable ObjectNode values,
    @JsonProperty("fault") String fault) {
  static Row unreadable(long line, String text, String fault) {
    return new Row(line, text, text, null, fault);
  }
}
