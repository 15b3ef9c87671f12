package linetally.agent.mqtt;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Makes the socket of one Paho client, and keeps hold of it. Paho has no deadline on a connect or a
 * publish; closing its socket is what ends them.
 */
final class Sockets extends SSLSocketFactory {
  private final @Nullable SSLContext tls;
  private @Nullable Socket socket;
  private boolean cut;

  Sockets(@Nullable SSLContext tls) {
    this.tls = tls;
  }

  /** Paho insists on a plain factory for tcp:// and on a TLS one for ssl://. */
  SocketFactory factory() {
    return tls != null
        ? this
        : new SocketFactory() {
          @Override
          public Socket createSocket() throws IOException {
            return Sockets.this.createSocket();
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
        };
  }

  @Override
  public synchronized Socket createSocket() throws IOException {
    if (cut || socket != null) {
      throw new SocketException("This client's one connection is over");
    }
    Socket fresh =
        (tls == null ? SocketFactory.getDefault() : tls.getSocketFactory()).createSocket();
    socket = fresh;
    fresh.setTcpNoDelay(true);
    // Closing then discards what has not left yet, even when the process is killed.
    fresh.setSoLinger(true, 0);
    return fresh;
  }

  @Override
  public Socket createSocket(Socket plain, String host, int port, boolean autoClose)
      throws IOException {
    throw unconnectedOnly();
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

  /** Once this returns, no more bytes leave. */
  synchronized void cut() {
    cut = true;
    try {
      if (socket != null) {
        socket.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(Sockets.class).debug("Closing the MQTT socket failed", e);
    }
  }

  @Override
  public String[] getDefaultCipherSuites() {
    return requireNonNull(tls).getSocketFactory().getDefaultCipherSuites();
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return requireNonNull(tls).getSocketFactory().getSupportedCipherSuites();
  }
}
