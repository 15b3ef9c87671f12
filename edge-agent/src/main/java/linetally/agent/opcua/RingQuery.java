package linetally.agent.opcua;

import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import linetally.agent.delivery.StoreEntry;
import linetally.agent.event.ActionId;
import linetally.agent.settings.Section;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;

/** A PLC's array of the action ids that it took last. */
public final class RingQuery extends TagQuery {
  public RingQuery(UaEndpoint endpoint, Section section, long timeout) {
    super(endpoint, section, timeout);
  }

  @Override
  List<StoreEntry> read(Tags tags, Tags.Tag tag, Set<ActionId> wanted, Instant since)
      throws IOException {
    List<ActionId> found = readOnce(tags, tag, wanted);
    // A read in the middle of the PLC's shifting shows an id twice. A real duplicate stays.
    if (new HashSet<>(found).size() < found.size()) {
      found = readOnce(tags, tag, wanted);
    }
    return found.stream().map(actionId -> new StoreEntry(actionId.text(), null, Map.of())).toList();
  }

  private static List<ActionId> readOnce(Tags tags, Tags.Tag tag, Set<ActionId> wanted)
      throws IOException {
    DataValue ring = tags.read(List.of(tag)).get(0);
    if (!ring.getStatusCode().isGood()
        || !(ring.getValue().getValue() instanceof Object[] places)) {
      throw new IOException(
          tag.name() + " has no good array (" + Statuses.name(ring.getStatusCode()) + ")");
    }
    return Arrays.stream(places)
        .flatMap(place -> actionId(place).stream())
        .filter(wanted::contains)
        .toList();
  }
}
