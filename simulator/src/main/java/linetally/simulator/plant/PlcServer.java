package linetally.simulator.plant;

import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.eclipse.milo.opcua.sdk.server.EndpointConfig;
import org.eclipse.milo.opcua.sdk.server.OpcUaServer;
import org.eclipse.milo.opcua.sdk.server.OpcUaServerConfig;
import org.eclipse.milo.opcua.sdk.server.OpcUaServerConfigLimits;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UInteger;
import org.eclipse.milo.opcua.stack.transport.server.OpcServerTransport;
import org.eclipse.milo.opcua.stack.transport.server.ServerApplicationContext;
import org.eclipse.milo.opcua.stack.transport.server.tcp.OpcTcpServerTransport;
import org.eclipse.milo.opcua.stack.transport.server.tcp.OpcTcpServerTransportConfig;

/** A Milo OPC UA server behind a wire, with and without security. */
final class PlcServer implements AutoCloseable {
  private final TcpRelay wire;
  private final String advertisedHost;
  private final Faults faults;
  private final ReferenceStore store;
  private OpcUaServer server;
  private final Plc plc;
  private ServerIdentity identity = ServerIdentity.usual();
  private int restarts;

  PlcServer(
      InetSocketAddress address,
      String advertisedHost,
      Faults faults,
      ReferenceStore store,
      Plc plc)
      throws IOException {
    this.plc = plc;
    this.wire = new TcpRelay(address, faults, TcpRelay.Plain::new);
    this.advertisedHost = advertisedHost;
    this.faults = faults;
    this.store = store;
    this.server = start();
  }

  private OpcUaServer start() throws IOException {
    InetSocketAddress inner = new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free());
    OpcUaServerConfig config =
        OpcUaServerConfig.builder()
            .setApplicationUri(ServerIdentity.APPLICATION_URI)
            .setApplicationName(LocalizedText.english("Linetally PLC simulator"))
            .setCertificateManager(identity.certificates())
            .setIdentityValidator(ServerIdentity.logins())
            .setEndpoints(
                identity.endpoints(
                    EndpointConfig.newBuilder()
                        .setBindAddress("127.0.0.1")
                        .setHostname(advertisedHost)
                        .setBindPort(wire.port())
                        .setPath("")))
            .setLimits(
                new OpcUaServerConfigLimits() {
                  @Override
                  public UInteger getMaxSessions() {
                    return uint(1_000);
                  }

                  /** The least that the standard asks of a server. */
                  @Override
                  public UInteger getMaxSubscriptionsPerSession() {
                    return uint(2);
                  }

                  @Override
                  public UInteger getMaxNodesPerMethodCall() {
                    return uint(50);
                  }
                })
            .build();
    // It advertises the wire's port, and listens on another.
    OpcTcpServerTransport transport =
        new OpcTcpServerTransport(OpcTcpServerTransportConfig.newBuilder().build());
    OpcUaServer fresh =
        new OpcUaServer(
            config,
            profile ->
                new OpcServerTransport() {
                  @Override
                  public void bind(ServerApplicationContext context, InetSocketAddress advertised)
                      throws Exception {
                    transport.bind(context, inner);
                  }

                  @Override
                  public void unbind() {
                    transport.unbind();
                  }
                });
    for (int i = 0; i < restarts; i++) {
      fresh.getNamespaceTable().add("urn:linetally:padding:" + i);
    }
    MethodCalls calls = new MethodCalls(faults, store, wire);
    TagAccess tags = new TagAccess(plc, faults, wire, fresh.getStaticEncodingContext());
    Monitors monitors = new Monitors(plc);
    LineNamespace line = new LineNamespace(fresh, calls, tags, monitors);
    // The site's nodes come first, since they may be in the same namespace.
    new SiteNodes(fresh, calls, tags, monitors).startup();
    line.startup();
    fresh.startup().join();
    wire.leadTo(inner.getPort());
    return fresh;
  }

  /** Restarts, as after a program download, with the plant's namespace at another index. */
  void restart() throws IOException {
    restart(identity);
  }

  synchronized void restart(ServerIdentity next) throws IOException {
    identity = next;
    wire.leadTo(0);
    wire.breakConnections();
    server.shutdown().join();
    restarts++;
    server = start();
  }

  int port() {
    return wire.port();
  }

  @Override
  public synchronized void close() {
    wire.close();
    server.shutdown().join();
  }
}
