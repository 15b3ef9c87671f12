package linetally.agent.adapter.opcua.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import com.google.common.base.Throwables;
import java.nio.channels.ClosedChannelException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.support.Words;
import org.eclipse.milo.opcua.sdk.client.OpcUaClient;
import org.eclipse.milo.opcua.stack.core.NamespaceTable;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.UaServiceFaultException;
import org.eclipse.milo.opcua.stack.core.types.UaRequestMessageType;
import org.eclipse.milo.opcua.stack.core.types.UaResponseMessageType;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.enumerated.TimestampsToReturn;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodResult;
import org.eclipse.milo.opcua.stack.core.types.structured.CallRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.CallResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.RequestHeader;
import org.jspecify.annotations.Nullable;

/**
 * One channel of a session. Nothing that was read from the server or built for it outlives the
 * channel, except the session's subscription.
 */
public final class UaConnection implements Reconnector.Connection {
  static final long SET_UP_TIMEOUT = 5_000;

  private static final int MAX_OPERATIONS = 100;

  /** What came of a request. */
  public sealed interface Reply {
    record Answered(UaResponseMessageType response) implements Reply {
      public List<CallMethodResult> results() {
        return List.of(requireNonNull(((CallResponse) response).getResults()));
      }
    }

    /** The server answered the request as a whole with this status. */
    record Faulted(StatusCode status) implements Reply {}

    /** The connection is over. */
    record Lost(String cause, boolean sent) implements Reply {}
  }

  private final ClientSession session;
  private final RequestGate gate;
  private final NodeId token;
  private final OpcUaClient client;
  private final UaTypes types;
  private final AtomicReference<String> cause = new AtomicReference<>("");
  private volatile List<String> namespaces = List.of();
  private volatile int maxCalls = 1;
  private volatile int maxReads = 1;
  private volatile int maxWrites = 1;

  UaConnection(ClientSession session, RequestGate gate, NodeId token, ZoneId zone) {
    this.session = session;
    this.gate = gate;
    this.token = token;
    this.client = session.client();
    this.types = new UaTypes(client, zone);
  }

  /** Milo's own table is kept when a read fails, and merges repeated URIs, shifting the rest. */
  void readNamespacesAndLimits() {
    List<DataValue> values =
        bounded(
            client.readValuesAsync(
                0,
                TimestampsToReturn.Neither,
                List.of(
                    NodeIds.Server_NamespaceArray,
                    NodeIds.Server_ServerCapabilities_OperationLimits_MaxNodesPerMethodCall,
                    NodeIds.Server_ServerCapabilities_OperationLimits_MaxNodesPerRead,
                    NodeIds.Server_ServerCapabilities_OperationLimits_MaxNodesPerWrite)));
    if (!(values.get(0).getValue().getValue() instanceof String[] uris)) {
      throw new CompletionException("its namespace table cannot be read", null);
    }
    namespaces = Arrays.asList(uris);
    maxCalls = limit(values.get(1));
    maxReads = limit(values.get(2));
    maxWrites = limit(values.get(3));
  }

  /** Zero, or no such node, means no limit. */
  private static int limit(DataValue stated) {
    long limit = stated.getValue().getValue() instanceof Number number ? number.longValue() : 0;
    return (int) (limit > 0 ? Math.min(MAX_OPERATIONS, limit) : MAX_OPERATIONS);
  }

  /** Milo's own timer does not cover the wait for a channel or a session. */
  static <T> T bounded(CompletableFuture<T> request) {
    return request.copy().orTimeout(2 * SET_UP_TIMEOUT, MILLISECONDS).join();
  }

  public OpcUaClient client() {
    return client;
  }

  /** The structures of this session. */
  public UaTypes types() {
    return types;
  }

  /** A node's id as the settings write it. */
  public String written(NodeId node) {
    int index = node.getNamespaceIndex().intValue();
    return index == 0 || index >= namespaces.size()
        ? node.toParseableString()
        : new ExpandedNodeId(
                ExpandedNodeId.ServerReference.of(0),
                ExpandedNodeId.NamespaceReference.of(namespaces.get(index)),
                node.getIdentifier())
            .toParseableString();
  }

  /** The node's id in this session, if the server has its namespace. */
  Optional<NodeId> resolve(ExpandedNodeId node) {
    if (!node.isAbsolute()) {
      return node.toNodeId(new NamespaceTable());
    }
    int index = namespaces.indexOf(node.getNamespaceUri());
    return index < 0
        ? Optional.empty()
        : new ExpandedNodeId(
                node.server(), ExpandedNodeId.NamespaceReference.of(index), node.identifier())
            .toNodeId(new NamespaceTable());
  }

  /** How many calls the server takes in one request. */
  public int maxCalls() {
    return maxCalls;
  }

  int maxReads() {
    return maxReads;
  }

  int maxWrites() {
    return maxWrites;
  }

  public CompletableFuture<Reply> call(List<CallMethodRequest> calls, long timeout) {
    CallMethodRequest[] all = calls.toArray(new CallMethodRequest[0]);
    return send(
        header -> new CallRequest(header, all),
        answer -> ((CallResponse) answer).getResults(),
        all.length,
        timeout);
  }

  /**
   * Sends one request at most once. The reply comes by the deadline, which ends the connection.
   *
   * @param results gets the answer's results, of which there must be {@code count}
   */
  CompletableFuture<Reply> send(
      Function<RequestHeader, UaRequestMessageType> build,
      Function<UaResponseMessageType, Object @Nullable []> results,
      int count,
      long timeout) {
    UaRequestMessageType request = build.apply(client.newRequestHeader(token, uint(timeout)));
    gate.watch(request);
    CompletableFuture<UaResponseMessageType> response =
        gate.closed().isDone()
            ? CompletableFuture.failedFuture(new ClosedChannelException())
            : client.sendRequestAsync(request).copy();

    return response
        .orTimeout(timeout, MILLISECONDS)
        .thenApply(answer -> answered(answer, results.apply(answer), count))
        .exceptionallyCompose(failure -> failed(request, failure, timeout))
        .whenComplete(
            (reply, failure) -> {
              gate.passed(request);
            });
  }

  private static Reply answered(
      UaResponseMessageType answer, Object @Nullable [] results, int count) {
    if (results == null || results.length != count) {
      throw new IllegalStateException("the answer did not have one result for each operation");
    }
    return new Reply.Answered(answer);
  }

  private CompletableFuture<Reply> failed(
      UaRequestMessageType request, Throwable failure, long timeout) {
    if (Throwables.getRootCause(failure) instanceof UaServiceFaultException fault) {
      return CompletableFuture.completedFuture(new Reply.Faulted(fault.getStatusCode()));
    }
    end(
        Statuses.isTimeout(failure)
            ? "no answer within " + Words.duration(timeout)
            : "the connection was lost: " + Statuses.cause(failure));
    return gate.closed()
        .thenApply(closed -> new Reply.Lost(String.valueOf(cause.get()), gate.passed(request)));
  }

  /** Gives the connection up. A new one reads the namespaces and the methods again. */
  void end(String why) {
    cause.compareAndSet("", why);
    gate.shut();
  }

  @Override
  public CompletableFuture<?> ended() {
    return gate.closed();
  }

  @Override
  public void release() {
    if (!gate.closed().isDone() || !session.keepForResume()) {
      session.close();
    }
    end("the session was closed");
  }

  /** The session's subscription, or a new one if that has ended. */
  SharedSubscription subscription() {
    return session.subscription();
  }

  boolean has(SharedSubscription subscription) {
    return session.has(subscription);
  }

  ClientSession session() {
    return session;
  }
}
