package linetally.agent.adapter.opcua.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import com.google.common.net.HostAndPort;
import io.netty.channel.ChannelOption;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.support.Clocks;
import org.eclipse.milo.opcua.sdk.client.DiscoveryClient;
import org.eclipse.milo.opcua.sdk.client.OpcUaClient;
import org.eclipse.milo.opcua.sdk.client.OpcUaClientConfig;
import org.eclipse.milo.opcua.sdk.client.SessionActivityListener;
import org.eclipse.milo.opcua.sdk.client.UaSession;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.structured.EndpointDescription;
import org.eclipse.milo.opcua.stack.core.util.EndpointUtil;
import org.eclipse.milo.opcua.stack.transport.client.tcp.OpcTcpClientTransportConfigBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One Milo client, with one session. It is dropped when its channel is lost, unless it has a
 * subscription: the server keeps that for a while, with what it could not send. A server that has
 * restarted no longer knows the session, so one that is resumed shows that it was only a cut.
 */
final class ClientSession {
  /** Short, because a server keeps a cut connection's session this long, and PLCs allow few. */
  static final long TIMEOUT = 40_000;

  /** Milo tries to connect again 1, 3, 7, 15 and 31 seconds after it was lost. */
  private static final long LAST_TRY = 33_000;

  private final UaServer settings;
  private final OpcUaClient client;
  private volatile RequestGate gate = new RequestGate();
  private volatile @Nullable UaConnection connection;
  private @Nullable NodeId id;
  private @Nullable SharedSubscription subscription;
  private volatile long keptUntil = Long.MIN_VALUE;
  private final AtomicBoolean closed = new AtomicBoolean();

  private ClientSession(UaServer settings, EndpointDescription endpoint)
      throws UaException, Reconnector.Unreachable {
    this.settings = settings;
    client =
        OpcUaClient.create(
            settings
                .security()
                .configure(OpcUaClientConfig.builder(), endpoint)
                .setEndpoint(endpoint)
                .setApplicationName(LocalizedText.english("Linetally edge agent"))
                .setRequestTimeout(uint(UaConnection.SET_UP_TIMEOUT))
                .setSessionTimeout(uint(TIMEOUT))
                .build(),
            transport -> guard(transport, () -> gate));
    client.addSessionActivityListener(
        new SessionActivityListener() {
          @Override
          public void onSessionInactive(UaSession session) {
            UaConnection present = connection;
            if (present != null) {
              present.end("the session was lost");
            }
          }
        });
  }

  private static void guard(
      OpcTcpClientTransportConfigBuilder transport, Supplier<RequestGate> gate) {
    transport
        .setConnectTimeout(uint(UaConnection.SET_UP_TIMEOUT))
        .setAcknowledgeTimeout(uint(UaConnection.SET_UP_TIMEOUT))
        // Closing then discards what has not left yet, even when the process is killed.
        .setBootstrapCustomizer(bootstrap -> bootstrap.option(ChannelOption.SO_LINGER, 0))
        .setChannelPipelineCustomizer(pipeline -> gate.get().install(pipeline));
  }

  private static EndpointDescription endpoint(UaServer settings) throws UaException {
    URI url = settings.url();
    HostAndPort server = HostAndPort.fromString(url.getAuthority()).withDefaultPort(4840);
    RequestGate discovery = new RequestGate();
    List<EndpointDescription> offered;
    try {
      offered =
          UaConnection.bounded(
              DiscoveryClient.getEndpoints(
                  url.toString(), transport -> guard(transport, () -> discovery)));
    } finally {
      discovery.shut();
    }
    EndpointDescription endpoint = settings.security().choose(offered);
    String found = endpoint.getServer().getApplicationUri();
    if (settings.applicationUri() != null && !settings.applicationUri().equals(found)) {
      throw new UaException(
          StatusCodes.Bad_ServerUriInvalid,
          "it is " + found + ", and application-uri asks for " + settings.applicationUri());
    }
    // A server advertises the name that it knows itself by, which may not resolve from here.
    String host = HostAndPort.fromHost(server.getHost()).toString();
    return EndpointUtil.updateUrl(endpoint, host, server.getPort());
  }

  /** Resumes the session of the last connection if that is possible, or opens a new one. */
  static UaConnection connect(UaServer settings, @Nullable ClientSession last)
      throws Reconnector.Unreachable {
    ClientSession fresh = null;
    if (last != null && Clocks.SYSTEM.monotonic() >= last.keptUntil) {
      last.close();
    }
    try {
      EndpointDescription endpoint = endpoint(settings);
      Optional<UaConnection> resumed =
          last == null || last.closed.get() ? Optional.empty() : last.resume();
      if (resumed.isPresent()) {
        return resumed.get();
      }
      fresh = new ClientSession(settings, endpoint);
      UaConnection.bounded(fresh.client.connectAsync());
      return fresh.active(UaConnection.bounded(fresh.client.getSessionAsync()));
    } catch (UaException | CompletionException e) {
      if (fresh != null) {
        fresh.gate.shut();
        fresh.close();
      }
      throw new Reconnector.Unreachable(
          "the OPC UA server at %s cannot be used (%s). Check that it runs, and the settings of connection %s.%s"
              .formatted(
                  settings.url(),
                  Statuses.cause(e),
                  settings.name(),
                  fresh == null ? "" : settings.security().hint()));
    }
  }

  private UaConnection active(UaSession session) {
    id = session.getSessionId();
    UaConnection fresh =
        new UaConnection(this, gate, session.getAuthenticationToken(), settings.zone());
    connection = fresh;
    return fresh;
  }

  private Optional<UaConnection> resume() {
    connection = null;
    try {
      gate = gate.next();
      UaSession session = nextActive();
      if (session.getSessionId().equals(id)) {
        subscription().resumed();
        return Optional.of(active(session));
      }
    } catch (CompletionException e) {
      LoggerFactory.getLogger(ClientSession.class).debug("The session is not resumed", e);
    }
    close();
    return Optional.empty();
  }

  /** A try that began before the gate was open fails. */
  private UaSession nextActive() {
    while (true) {
      long left = keptUntil + UaConnection.SET_UP_TIMEOUT - Clocks.SYSTEM.monotonic();
      try {
        return client.getSessionAsync().copy().orTimeout(Math.max(1, left), MILLISECONDS).join();
      } catch (CompletionException e) {
        if (left <= 0 || closed.get() || gate.closed().isDone()) {
          throw e;
        }
        Clocks.SYSTEM.pause(100);
      }
    }
  }

  OpcUaClient client() {
    return client;
  }

  /** Its channel is lost. Returns whether there is a subscription to wait for. */
  synchronized boolean keepForResume() {
    if (subscription == null || subscription.hasEnded()) {
      return false;
    }
    subscription.cut();
    keptUntil = Clocks.SYSTEM.monotonic() + LAST_TRY;
    return true;
  }

  synchronized SharedSubscription subscription() {
    if (subscription == null || subscription.hasEnded()) {
      subscription = new SharedSubscription(client);
    }
    return subscription;
  }

  synchronized boolean has(SharedSubscription given) {
    return given.equals(subscription) && !given.hasEnded();
  }

  void close() {
    if (closed.compareAndSet(false, true)) {
      // Without this, Milo would try to reconnect for ever.
      CompletableFuture<Boolean> gone = client.disconnectAsync().handle((done, failure) -> true);
      if (!gate.closed().isDone()) {
        gone.completeOnTimeout(false, 1, SECONDS).join();
      }
      gate.shut();
    }
  }
}
