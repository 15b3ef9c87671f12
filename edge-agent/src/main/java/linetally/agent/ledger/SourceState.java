package linetally.agent.ledger;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a source stands. It is committed with the source's events.
 *
 * @param cursor the source's own record of its position, as JSON
 * @param incidents those that stay open until a person clears them
 */
public record SourceState(
    @Nullable String cursor,
    long recorded,
    long held,
    long gaps,
    List<Gap> lastGaps,
    List<Incident> incidents,
    long incidentCount) {
  static final SourceState NONE = new SourceState(null, 0, 0, 0, List.of(), List.of(), 0);
}
