package linetally.agent.ledger;

import com.google.common.hash.HashCode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import linetally.agent.event.ActionId;
import linetally.agent.rules.KeyedEvent;

/**
 * For stores that have no action id: each event's business key, and which event each entry has
 * confirmed. Both are kept for good.
 */
public interface KeyLedger {
  /** Whether the route had events before this start. */
  default boolean isRestarted() {
    return false;
  }

  /** What is wanted of those of the events that exist. */
  <T> Map<ActionId, T> find(List<ActionId> actionIds, Function<Delivery, T> wanted);

  /**
   * The last {@link KeyedEvent#MAX_SHARING} events under a key, in recorded order from the newest.
   */
  List<KeyedEvent> sharing(HashCode key);

  /** The key under which an event is noted. */
  Optional<HashCode> keyOf(ActionId actionId);

  /**
   * Notes recorded events under their keys, in place of what was noted of them before, and gives
   * entries to events, whoever had them. It is one commit.
   */
  void save(Map<KeyedEvent, HashCode> notes, Map<HashCode, ActionId> claims);

  /** Those of some entries that have confirmed an event, each with that event. */
  Map<HashCode, ActionId> claims(Collection<HashCode> entries);

  /** Gives an entry to an event, unless it has been given before. */
  boolean claim(HashCode entry, ActionId actionId);
}
