package linetally.agent.source.file;

import com.fasterxml.jackson.annotation.JsonProperty;
import linetally.agent.source.record.DecimalMarks;

/**
 * A place between two records of a file, with all that it takes to go on from there. Its JSON is
 * its stored form.
 *
 * @param offset in bytes
 * @param context where the CSV header starts, or how many JSON arrays are open
 * @param time of the last record, in epoch milliseconds, or 0
 */
public record Position(
    @JsonProperty("offset") long offset,
    @JsonProperty("line") long line,
    @JsonProperty("context") long context,
    @JsonProperty("marks") DecimalMarks marks,
    @JsonProperty("time") long time) {
  public static final Position START = new Position(0, 1, 0, DecimalMarks.NONE, 0);

  Position at(long newOffset, long newLine, long newContext) {
    return new Position(newOffset, newLine, newContext, marks, time);
  }

  Position knowing(DecimalMarks newMarks, long newTime) {
    return new Position(offset, line, context, newMarks, newTime);
  }
}
