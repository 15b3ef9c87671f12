package linetally.simulator.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import linetally.simulator.plant.Background;
import org.slf4j.LoggerFactory;

/**
 * A relay on loopback that delays the bytes in each direction, as a long way through a network
 * does.
 */
final class SlowLink implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ScheduledExecutorService writer =
      Executors.newSingleThreadScheduledExecutor(Background::thread);
  private final int serverPort;
  private final long roundTrip;

  SlowLink(int serverPort, long roundTrip) throws IOException {
    this.serverPort = serverPort;
    this.roundTrip = roundTrip;
    Background.thread(this::accept).start();
  }

  int port() {
    return listener.getLocalPort();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
        Background.thread(() -> carry(client, server)).start();
        Background.thread(() -> carry(server, client)).start();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(SlowLink.class).debug("The link is closed", e);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void carry(Socket from, Socket to) {
    byte[] buffer = new byte[64 * 1024];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
        byte[] bytes = Arrays.copyOf(buffer, count);
        writer.schedule(
            () -> {
              to.getOutputStream().write(bytes);
              return true;
            },
            roundTrip / 2,
            MILLISECONDS);
      }
    } catch (IOException | RejectedExecutionException e) {
      LoggerFactory.getLogger(SlowLink.class).debug("A connection has ended", e);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    writer.shutdownNow();
  }
}
