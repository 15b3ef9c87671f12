package linetally.agent.ledger;

import com.google.common.collect.Comparators;
import com.google.common.hash.HashCode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import linetally.agent.event.ActionId;

/** What one source needs of the ledger. Every method returns only once what it wrote is on disk. */
public interface SourceLedger {
  /** The mark that has the time of the last restore. */
  String RESTORED_AT = "/restored";

  SourceState state();

  /** What recording would make of each arrival if it came alone. Nothing is recorded. */
  List<RecordResult> preview(List<NewEvent> newEvents);

  /** Whether the action id has been recorded, purged since or not. */
  boolean knows(ActionId actionId);

  /** The event, unless it is unknown or purged. */
  Optional<Delivery> find(ActionId actionId);

  /** All its deliveries. */
  default List<Delivery> deliveries(ActionId actionId) {
    return find(actionId).stream().toList();
  }

  /** The notes of those of the fingerprints that it has. A fingerprint has 16 bytes. */
  Map<HashCode, String> fingerprints(Collection<HashCode> wanted);

  /** A mark says how far the source has come with one of many things, such as files. */
  Optional<String> mark(String name);

  /** The next few marks whose names come after this one, in order. There are none at the end. */
  List<Map.Entry<String, String>> marksAfter(String name);

  /** Gives the visitor each mark whose name starts with a text, in the order of the names. */
  default void eachMark(String prefix, BiConsumer<String, String> visitor) {
    eachMark(prefix, name -> "", visitor);
  }

  /**
   * The same, with some left out.
   *
   * @param leftOut for a name, a start of it that all names to leave out have, or nothing
   */
  default void eachMark(
      String prefix, UnaryOperator<String> leftOut, BiConsumer<String, String> visitor) {
    String after = prefix;
    for (List<Map.Entry<String, String>> page = marksAfter(after);
        !page.isEmpty();
        page = marksAfter(after)) {
      for (Map.Entry<String, String> mark : page) {
        if (!mark.getKey().startsWith(prefix)) {
          return;
        }
        String start = leftOut.apply(mark.getKey());
        after =
            start.isEmpty()
                ? mark.getKey()
                : Comparators.max(mark.getKey(), start + Character.MAX_VALUE);
        if (start.isEmpty()) {
          visitor.accept(mark.getKey(), mark.getValue());
        }
      }
    }
  }

  /**
   * Commits all of a change, or none of it.
   *
   * @return false if another writer has meanwhile taken one of the action ids for other content.
   *     The state is then unchanged, and the caller works the change out anew.
   */
  boolean commit(SourceChange change);

  /** Whether the disk is above its reserve. */
  boolean hasRoom();
}
