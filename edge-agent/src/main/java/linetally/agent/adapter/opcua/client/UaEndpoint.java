package linetally.agent.adapter.opcua.client;

import java.io.IOException;
import java.util.Optional;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.adapter.spi.SharedConnections;
import org.jspecify.annotations.Nullable;

/** The one session with a server, which all its sources, targets and stores share. */
public final class UaEndpoint implements SharedConnections.Shared {
  private final Reconnector<UaConnection> reconnector;
  private final TagWatch watch;
  private final RunState runState;
  private volatile @Nullable ClientSession session;

  UaEndpoint(UaServer server) {
    reconnector = new Reconnector<>(() -> connect(server));
    watch = new TagWatch(server.name(), reconnector, server.poll());
    runState = new RunState(server.lifeSign());
  }

  private UaConnection connect(UaServer server) throws Reconnector.Unreachable {
    UaConnection connection = ClientSession.connect(server, session);
    session = connection.session();
    return connection;
  }

  /** Whether the PLC is known not to run. It is true to the last second while it is asked often. */
  public boolean stopped() {
    UaConnection connection = reconnector.connection();
    if (connection != null) {
      runState.update(connection);
    }
    return connection != null && runState.stopped();
  }

  public Reconnector<UaConnection> reconnector() {
    return reconnector;
  }

  public TagWatch watch() {
    return watch;
  }

  /** The live connection. The exception says why there is none. */
  public UaConnection connection() throws IOException {
    return reconnector.live();
  }

  @Override
  public void close() {
    watch.close();
    reconnector.close();
    Optional.ofNullable(session).ifPresent(ClientSession::close);
  }
}
