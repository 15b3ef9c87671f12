package linetally.agent.adapter.mqtt;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import javax.net.SocketFactory;
import linetally.agent.support.Failures;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Makes the socket of one Paho client, and keeps hold of it. Paho has no deadline on a connect or a
 * publish; closing its socket is what ends them. TLS is added here, below Paho, so that what comes
 * in can be checked before Paho reads it.
 */
final class Sockets extends SocketFactory {
  private final MqttBroker broker;
  private final IntConsumer beforeMessage;
  private final Socket plain = new Socket();
  private final AtomicBoolean used = new AtomicBoolean();
  private final AtomicInteger coming = new AtomicInteger();
  private volatile Thread.UncaughtExceptionHandler onDeath = (thread, failure) -> cut();

  Sockets(MqttBroker broker) {
    this(broker, length -> {});
  }

  /** For a subscriber. See {@link PacketGuard}. */
  Sockets(MqttBroker broker, IntConsumer beforeMessage) {
    this.broker = broker;
    this.beforeMessage = beforeMessage;
  }

  /** What to give Paho, which cannot read every host name. Its socket ignores this. */
  String url() {
    return "tcp://127.0.0.1";
  }

  @Override
  public Socket createSocket() throws IOException {
    if (used.getAndSet(true)) {
      throw new SocketException("This client's one connection is over");
    }
    plain.setTcpNoDelay(true);
    // Closing then discards what has not left yet, even when the process is killed.
    plain.setSoLinger(true, 0);
    return new Facade();
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    throw unconnectedOnly();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    throw unconnectedOnly();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    throw unconnectedOnly();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    throw unconnectedOnly();
  }

  private static SocketException unconnectedOnly() {
    return new SocketException("Only unconnected sockets are made here");
  }

  /**
   * Announces packets that Paho is about to be given. It flushes each by itself, and these then
   * leave together, with the last.
   */
  void expect(int packets) {
    coming.addAndGet(packets);
  }

  /** Sets whom to tell if Paho's reader or writer dies. */
  void onDeath(Consumer<String> listener) {
    onDeath =
        (thread, failure) -> {
          cut();
          listener.accept("the MQTT client failed: " + Failures.describe(failure));
        };
  }

  /** Once this returns, no more bytes leave. */
  void cut() {
    try {
      plain.close();
    } catch (IOException e) {
      LoggerFactory.getLogger(Sockets.class).debug("Closing the MQTT socket failed", e);
    }
  }

  /** The part of a socket that Paho uses. */
  private final class Facade extends Socket {
    private volatile Socket carrier = plain;
    private volatile @Nullable Thread connecting;

    /**
     * Paho's connecting thread starts three others, and polls each until it sees it running. If one
     * has ended by then, it polls for ever. So nothing is read or written, which could end one,
     * before it is done.
     */
    private void awaitStart() {
      Thread starter = connecting;
      if (starter != null && !starter.equals(Thread.currentThread())) {
        Uninterruptibles.joinUninterruptibly(starter, Duration.ofSeconds(10));
        connecting = null;
      }
    }

    /** A thread of Paho's that dies would leave the connection open, and deaf. */
    private void watchThread() {
      Thread.currentThread().setUncaughtExceptionHandler(onDeath);
    }

    @Override
    public void connect(SocketAddress address, int timeout) throws IOException {
      connecting = Thread.currentThread();
      HostAndPort server = HostAndPort.fromString(broker.url().getAuthority());
      plain.connect(new InetSocketAddress(server.getHost(), server.getPort()), timeout);
      if (broker.tls() != null) {
        carrier = broker.tls().handshake(plain, server);
      }
    }

    @Override
    public synchronized void setSoTimeout(int timeout) throws SocketException {
      plain.setSoTimeout(timeout);
    }

    @Override
    public InputStream getInputStream() throws IOException {
      InputStream in =
          new ProxyInputStream(carrier.getInputStream()) {
            @Override
            protected void beforeRead(int length) {
              awaitStart();
              watchThread();
            }
          };
      return new PacketGuard(new BufferedInputStream(in), broker.version5(), beforeMessage);
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
      return new ProxyOutputStream(new BufferedOutputStream(carrier.getOutputStream())) {
        @Override
        public void flush() throws IOException {
          if (coming.updateAndGet(count -> Math.max(0, count - 1)) == 0) {
            super.flush();
          }
        }

        @Override
        protected void beforeWrite(int length) {
          awaitStart();
          watchThread();
        }
      };
    }

    @Override
    public synchronized void close() {
      cut();
    }
  }
}
