package linetally.agent.rules;

import com.google.common.hash.HashCode;
import java.util.List;
import linetally.agent.event.ActionId;

/**
 * An event that was noted under a business key.
 *
 * @param earlier the entries that the store had with that key before the event was sent
 */
public record KeyedEvent(ActionId actionId, List<HashCode> earlier) {
  /** So many of the newest under a key are looked at. */
  public static final int MAX_SHARING = 50;
}
