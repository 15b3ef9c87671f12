package linetally.simulator.plant;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.LoggerFactory;

/** Free loopback ports. */
public final class Ports {
  private static final AtomicInteger NEXT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(10_000));

  private Ports() {}

  /**
   * It lies below the range of outgoing connections, so none takes it while its server restarts.
   */
  public static int free() throws IOException {
    for (int tries = 0; tries < 1_000; tries++) {
      try (ServerSocket probe =
          new ServerSocket(
              20_000 + NEXT.getAndIncrement() % 10_000, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (BindException e) {
        LoggerFactory.getLogger(Ports.class).debug("That port is taken", e);
      }
    }
    throw new IOException("There is no free port from 20000 to 29999.");
  }
}
