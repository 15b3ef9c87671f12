package linetally.simulator.drill;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.IntStream;
import org.eclipse.milo.opcua.sdk.client.OpcUaClient;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodRequest;

/** Calls of the simulator's method Record. */
final class OpcUaChannel implements Channel {
  private final OpcUaClient client;

  OpcUaChannel(String url) throws UaException {
    client =
        OpcUaClient.create(
            url,
            endpoints -> endpoints.stream().findFirst(),
            transport -> {},
            config -> config.setSessionTimeout(uint(20_000)).setRequestTimeout(uint(5_000)));
    try {
      client.connect();
    } catch (UaException e) {
      close();
      throw e;
    }
  }

  @Override
  public List<JsonNode> send(List<JsonNode> events) {
    UShort namespace = client.getNamespaceTable().getIndex("urn:plant");
    if (namespace == null) {
      return events;
    }
    List<CallMethodRequest> calls =
        events.stream()
            .map(
                event ->
                    new CallMethodRequest(
                        new NodeId(namespace, "Line"),
                        new NodeId(namespace, "Record"),
                        new Variant[] {
                          new Variant(event.path("id").asText()),
                          new Variant(event.at("/data/serial").asText()),
                          new Variant(event.at("/data/quantity").asInt())
                        }))
            .toList();
    return client
        .callAsync(calls)
        .orTimeout(DrillRow.SEND_TIMEOUT, MILLISECONDS)
        .thenApply(
            response ->
                IntStream.range(0, events.size())
                    .filter(i -> !requireNonNull(response.getResults())[i].getStatusCode().isGood())
                    .mapToObj(events::get)
                    .toList())
        .exceptionally(failure -> events)
        .join();
  }

  @Override
  public void close() {
    client.disconnectAsync().exceptionally(failure -> null);
  }
}
