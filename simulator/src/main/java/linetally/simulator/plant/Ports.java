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
  /** The first of a thousand ports. Processes that run side by side can each be given their own. */
  private static final int FIRST =
      Integer.getInteger(
          "linetally.ports", 23_000 + 1_000 * ThreadLocalRandom.current().nextInt(7));

  private static final AtomicInteger NEXT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(1_000));

  private Ports() {}

  /**
   * It lies below the range of outgoing connections, so none takes it while its server restarts.
   */
  public static int free() throws IOException {
    for (int tries = 0; tries < 1_000; tries++) {
      try (ServerSocket probe =
          new ServerSocket(
              FIRST + NEXT.getAndIncrement() % 1_000, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (BindException e) {
        LoggerFactory.getLogger(Ports.class).debug("That port is taken", e);
      }
    }
    throw new IOException("There is no free port among the thousand from " + FIRST + ".");
  }
}
