package linetally.simulator.plant;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** The network in front of a server: a TCP relay that can be cut, or can swallow replies. */
final class TcpRelay implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 256;

  /** Carries one connection's bytes. */
  interface Relay {
    void toServer(Pair pair) throws IOException;

    void toClient(Pair pair) throws IOException;
  }

  /** The two sockets of one connection. */
  static final class Pair {
    final Socket client;
    final Socket server;
    volatile boolean muted;

    Pair(Socket client, Socket server) {
      this.client = client;
      this.server = server;
    }

    void close() {
      TcpRelay.close(client);
      TcpRelay.close(server);
    }
  }

  /** Passes bytes on as they are. */
  static final class Plain implements Relay {
    @Override
    public void toServer(Pair pair) throws IOException {
      pair.client.getInputStream().transferTo(pair.server.getOutputStream());
    }

    @Override
    public void toClient(Pair pair) throws IOException {
      byte[] buffer = new byte[64 * 1024];
      for (int count; (count = pair.server.getInputStream().read(buffer)) >= 0; ) {
        if (!pair.muted) {
          pair.client.getOutputStream().write(buffer, 0, count);
        }
      }
    }
  }

  private interface Direction {
    void carry(Pair pair) throws IOException;
  }

  private final ServerSocket listener = new ServerSocket();
  private final Faults faults;
  private final Supplier<Relay> relays;
  private final Set<Pair> pairs = ConcurrentHashMap.newKeySet();
  private volatile int serverPort;

  TcpRelay(InetSocketAddress address, Faults faults, Supplier<Relay> relays) throws IOException {
    this.faults = faults;
    this.relays = relays;
    listener.setReuseAddress(true);
    try {
      listener.bind(address);
    } catch (IOException e) {
      listener.close();
      throw Plant.cannotListen(address, e);
    }
    faults.onChange(
        () -> {
          if (faults.isOn(Fault.CUT_LINK)) {
            breakConnections();
          }
        });
    Background.thread(this::accept).start();
  }

  int port() {
    return listener.getLocalPort();
  }

  void leadTo(int port) {
    serverPort = port;
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        connect(new Pair(listener.accept(), new Socket()));
      } catch (IOException e) {
        LoggerFactory.getLogger(TcpRelay.class).debug("Accepting failed", e);
      }
    }
  }

  private void connect(Pair pair) {
    pairs.add(pair);
    try {
      if (faults.isOn(Fault.CUT_LINK) || pairs.size() > MAX_CONNECTIONS) {
        pair.client.setSoLinger(true, 0);
        throw new SocketException("The link is cut");
      }
      pair.server.connect(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), serverPort), 2_000);
      pair.client.setTcpNoDelay(true);
      pair.server.setTcpNoDelay(true);
      Relay relay = relays.get();
      carry(pair, relay::toServer);
      carry(pair, relay::toClient);
    } catch (IOException e) {
      drop(pair);
    }
  }

  private void carry(Pair pair, Direction direction) {
    Background.thread(
            () -> {
              try {
                direction.carry(pair);
              } catch (IOException e) {
                LoggerFactory.getLogger(TcpRelay.class).debug("A connection ended", e);
              } finally {
                drop(pair);
              }
            })
        .start();
  }

  private void drop(Pair pair) {
    pair.close();
    pairs.remove(pair);
  }

  /** Nothing more comes back on the present connections. New ones work. */
  void muteReplies() {
    pairs.forEach(pair -> pair.muted = true);
  }

  void breakConnections() {
    pairs.forEach(this::drop);
  }

  private static void close(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      LoggerFactory.getLogger(TcpRelay.class).debug("Closing failed", e);
    }
  }

  @Override
  public void close() {
    close(listener);
    breakConnections();
  }
}
