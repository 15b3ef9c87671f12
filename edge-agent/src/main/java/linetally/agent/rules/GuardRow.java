package linetally.agent.rules;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import linetally.agent.event.Content;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.support.Words;

/**
 * What a guard table notes of one action id. These texts are stored at the sites, so none may ever
 * be made in another way.
 *
 * @param statementHash {@link #BY_TABLE} and a digest of the table that was booked into; or, from
 *     format 5, a digest of the whole statement; or the word for a person's decision
 */
public record GuardRow(String contentHash, String statementHash) {
  public static final String BY_TABLE = "t";

  /** The name of the statement hash among an entry's values. No column can have it. */
  static final String STATEMENT = "\0statement";

  /** Among those values, if the row stands for a booking in another table. */
  public static final String ELSEWHERE = "\0elsewhere";

  private static final Set<String> WORDS = Set.of("cancelled", "remediated", "confirmed");

  /** The row that keeps an event from being booked, once a person has brought it to this state. */
  public static GuardRow of(State closed) {
    String word = Words.of(closed);
    checkArgument(WORDS.contains(word), word);
    return new GuardRow(word, word);
  }

  /** The content hash of an event's row. */
  public static String hash(String statementHash, Fields event) {
    return HexFormat.of()
        .formatHex(
            Content.hash(
                Json.object().put("statement", statementHash).set("event", event.content())));
  }

  /** Says so, if it is the row of a person's decision. */
  public Optional<ReasonDetail> closed() {
    return WORDS.contains(statementHash)
        ? Optional.of(ReasonDetail.of(ReasonDetail.Code.CLOSED_BEFORE, statementHash))
        : Optional.empty();
  }

  /** Whether it is known to stand for a booking elsewhere than by a statement with this hash. */
  public boolean isOfAnotherTable(String own) {
    return statementHash.startsWith(BY_TABLE) && !statementHash.equals(own);
  }

  /** The row as the answer to a lookup. */
  public StoreEntry entry(String actionId, String ownStatementHash) {
    Optional<ReasonDetail> closed = closed();
    if (closed.isPresent()) {
      return StoreEntry.note(actionId, closed.get());
    }
    StoreEntry entry =
        new StoreEntry(
            actionId,
            null,
            Map.of(
                EntryMatcher.HASH,
                TextNode.valueOf(contentHash),
                STATEMENT,
                TextNode.valueOf(statementHash)));
    return isOfAnotherTable(ownStatementHash)
        ? entry.with(Map.of(ELSEWHERE, BooleanNode.TRUE))
        : entry;
  }
}
