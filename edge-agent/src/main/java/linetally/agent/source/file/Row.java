package linetally.agent.source.file;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import linetally.agent.source.record.RecordMapping;
import linetally.agent.source.record.TransformResult;
import org.jspecify.annotations.Nullable;

/**
 * A record as its file has it. Its JSON is its stored form.
 *
 * @param identity what makes it the same record if it cannot be read
 * @param values absent if they cannot be told apart
 * @param fault why it can be no event, or nothing
 * @param shaped what the source's steps make of it, once that is known
 */
public record Row(
    @JsonProperty("line") long line,
    @JsonProperty("text") String text,
    @JsonProperty("identity") String identity,
    @JsonProperty("values") @Nullable ObjectNode values,
    @JsonProperty("fault") String fault,
    @JsonIgnore @Nullable TransformResult shaped) {

  public static Row of(
      long line, String text, String identity, @Nullable ObjectNode values, String fault) {
    return new Row(line, text, identity, values, fault, null);
  }

  public static Row unreadable(long line, String text, String fault) {
    return of(line, text, text, null, fault);
  }

  /** About what it takes until it is an event, which repeats the headings. */
  public long heap() {
    long cells =
        values == null
            ? 0
            : values
                .propertyStream()
                .mapToLong(cell -> Chunk.CELL + 2L * cell.getKey().length())
                .sum();
    return cells + 4L * text.length() + (shaped == null ? 0 : shaped.heap());
  }

  /** The same text, which can give no event. */
  public Row spoiled(String why) {
    return of(line, text, identity, null, why);
  }

  /** The row after the source's steps. */
  public Row shapedBy(RecordMapping mapping, String file) {
    return shaped != null
        ? this
        : new Row(line, text, identity, values, fault, shape(mapping, file));
  }

  TransformResult shape(RecordMapping mapping, String file) {
    return shaped != null
        ? shaped
        : values == null
            ? TransformResult.faulty(fault)
            : mapping.steps().apply(values, fault, Map.of("file", file));
  }
}
