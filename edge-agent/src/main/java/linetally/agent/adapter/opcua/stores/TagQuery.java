package linetally.agent.adapter.opcua.stores;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.UaConnection;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.opcua.client.UaValues;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.event.ActionId;
import linetally.agent.rules.StoreEntry;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.jspecify.annotations.Nullable;

/** A store that is one variable of an OPC UA server. It can show only that an entry is there. */
abstract class TagQuery implements StoreQuery {
  private final UaEndpoint endpoint;
  private final ExpandedNodeId node;
  private final long timeout;
  private @Nullable UaConnection described;
  private Tags.@Nullable Tag tag;

  TagQuery(UaEndpoint endpoint, ExpandedNodeId node, long timeout) {
    this.endpoint = endpoint;
    this.node = node;
    this.timeout = timeout;
  }

  abstract List<StoreEntry> read(Tags tags, Tags.Tag tag, Set<ActionId> wanted, Instant since)
      throws IOException;

  @Override
  public final List<StoreEntry> entries(List<ActionId> actionIds, Instant since) {
    try {
      Tags tags = new Tags(endpoint.connection(), timeout);
      if (tag == null || !tags.connection().equals(described)) {
        tag = tags.describe(node);
        described = tags.connection();
      }
      if (tag.type().builtIn() != OpcUaDataType.String) {
        throw new IOException(
            tag.name() + " is of type " + tag.type() + ", and must hold action ids as Strings");
      }
      return read(tags, tag, Set.copyOf(actionIds), since);
    } catch (IOException e) {
      tag = null;
      throw new StoreFault(String.valueOf(e.getMessage()));
    }
  }

  static Optional<ActionId> actionId(@Nullable Object value) {
    return ActionId.parse(UaValues.json(value).asText());
  }

  @Override
  public int batchSize() {
    return 2_048;
  }
}
