package linetally.agent.ledger;

import com.google.common.hash.HashCode;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a source writes in one transaction.
 *
 * @param marks by name. An empty one removes the mark.
 * @param fingerprints each one's new note
 * @param backlog the one that has just ended
 */
public record SourceChange(
    SourceState state,
    List<NewEvent> newEvents,
    List<Gap> gaps,
    Map<String, String> marks,
    Map<HashCode, Note> fingerprints,
    @Nullable Backlog backlog) {
  /** A fingerprint's note, and whether the ledger had none when it was asked. */
  public record Note(String text, boolean isFirst) {}

  public static SourceChange of(SourceState state, List<Gap> gaps) {
    return new SourceChange(state, List.of(), gaps, Map.of(), Map.of(), null);
  }

  public SourceChange with(UnaryOperator<Gap> eachGap) {
    return new SourceChange(
        state, newEvents, gaps.stream().map(eachGap).toList(), marks, fingerprints, backlog);
  }
}
