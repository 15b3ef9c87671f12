package linetally.agent.review.files.inbox;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import linetally.agent.review.DecisionRequest;
import linetally.agent.review.files.Column;
import linetally.agent.rules.HistoryEvent;

/**
 * A row of a file that came back.
 *
 * @param place its row or line number, after the sheet's name if it is not on the first
 * @param fault why it cannot be read, or nothing
 */
record DecisionRow(String place, DecisionRequest request, String fault) {
  /** The only columns that are read. */
  static final List<Column> READ =
      List.of(Column.ACTION_ID, Column.EVIDENCE, Column.DECISION, Column.DECIDED_BY, Column.NOTE);

  /** Takes the rows of a file. */
  interface Sink {
    void take(DecisionRow row) throws IOException;
  }

  static DecisionRow of(String place, Function<Column, String> cells, String fault) {
    return new DecisionRow(
        place,
        new DecisionRequest(
            cells.apply(Column.ACTION_ID),
            cells.apply(Column.EVIDENCE),
            cells.apply(Column.DECISION),
            cells.apply(Column.DECIDED_BY),
            true,
            HistoryEvent.Decided.Channel.FILE,
            cells.apply(Column.NOTE),
            ""),
        fault);
  }

  /** The column that a heading names, in any spelling: {@code Action ID} is {@code action_id}. */
  static Optional<Column> column(String heading) {
    String letters =
        heading.length() > 40
            ? ""
            : CharMatcher.inRange('a', 'z')
                .or(CharMatcher.inRange('0', '9'))
                .retainFrom(Ascii.toLowerCase(heading));
    return READ.stream()
        .filter(column -> column.title().replace("_", "").equals(letters))
        .findFirst();
  }
}
