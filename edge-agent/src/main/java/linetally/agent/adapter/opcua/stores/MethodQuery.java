package linetally.agent.adapter.opcua.stores;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import linetally.agent.adapter.opcua.client.EntryIds;
import linetally.agent.adapter.opcua.client.ServerMethod;
import linetally.agent.adapter.opcua.client.Signature;
import linetally.agent.adapter.opcua.client.Statuses;
import linetally.agent.adapter.opcua.client.UaConnection;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.opcua.client.UaServer;
import linetally.agent.adapter.opcua.client.UaType;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.adapter.spi.StoreSettings;
import linetally.agent.event.ActionId;
import linetally.agent.rules.Policy;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.Failures;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodResult;
import org.jspecify.annotations.Nullable;

/** Looks entries up by an OPC UA method: an action id in, an array of entry ids out. */
public final class MethodQuery implements StoreQuery {
  private final UaEndpoint endpoint;
  private final ServerMethod method;
  private final long timeout;
  private @Nullable UaConnection described;
  private @Nullable Signature signature;

  public record Settings(UaServer server, ServerMethod method) implements StoreSettings {
    @Override
    public StoreQuery open(Policy policy, long timeout, SharedConnections shared) {
      return new MethodQuery(server.endpoint(shared), method, timeout);
    }
  }

  private MethodQuery(UaEndpoint endpoint, ServerMethod method, long timeout) {
    this.endpoint = endpoint;
    this.method = method;
    this.timeout = timeout;
  }

  @Override
  public int batchSize() {
    return 100;
  }

  @Override
  public List<StoreEntry> entries(List<ActionId> actionIds, Instant since) {
    UaConnection connection;
    try {
      connection = endpoint.connection();
    } catch (IOException e) {
      throw new StoreFault(Failures.describe(e));
    }
    Signature lookup = signature(connection);
    List<StoreEntry> entries = new ArrayList<>();
    for (List<ActionId> part : Lists.partition(actionIds, connection.maxCalls())) {
      UaConnection.Reply reply =
          connection
              .call(part.stream().map(id -> lookup.call(new Variant(id.text()))).toList(), timeout)
              .join();
      if (reply instanceof UaConnection.Reply.Lost lost) {
        throw new StoreFault(lost.cause());
      }
      if (reply instanceof UaConnection.Reply.Faulted fault) {
        signature = null;
        throw new StoreFault(
            "the server answered the request with " + Statuses.name(fault.status()));
      }
      for (int i = 0; i < part.size(); i++) {
        for (Object entryId : entryIds(((UaConnection.Reply.Answered) reply).results().get(i))) {
          String text = EntryIds.of(entryId);
          if (text != null) {
            entries.add(new StoreEntry(part.get(i).text(), text, Map.of()));
          }
        }
      }
    }
    return entries;
  }

  private Signature signature(UaConnection connection) {
    if (signature == null || !connection.equals(described)) {
      Signature read;
      try {
        read = method.read(connection);
      } catch (RuntimeException e) {
        throw new StoreFault(
            "method %s cannot be used: %s".formatted(method.name(), Statuses.cause(e)));
      }
      if (read.inputs().size() != 1
          || !read.inputs().get(0).type().equals(new UaType(OpcUaDataType.String, false))
          || read.outputs().isEmpty()
          || !read.outputs().get(0).type().array()
          || !EntryIds.TYPES.contains(read.outputs().get(0).type().builtIn())) {
        throw new StoreFault(
            "method %s must take one String, and its first output must be an array of Strings, integers or Guids"
                .formatted(method.name()));
      }
      signature = read;
      described = connection;
    }
    return signature;
  }

  private Object[] entryIds(CallMethodResult result) {
    String status = Statuses.name(result.getStatusCode());
    Variant[] outputs = result.getOutputArguments();
    if (status.equals("Good") && outputs != null && outputs.length > 0) {
      Object value = outputs[0].getValue();
      if (value == null || value instanceof Object[]) {
        return value == null ? new Object[0] : (Object[]) value;
      }
    }
    signature = null;
    throw new StoreFault(
        "method %s answered %s, with no array of entry ids".formatted(method.name(), status));
  }
}
