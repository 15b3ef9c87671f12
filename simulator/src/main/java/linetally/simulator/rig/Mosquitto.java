package linetally.simulator.rig;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The Mosquitto that is installed on this machine. */
public final class Mosquitto {
  private Mosquitto() {}

  /**
   * Starts it on a loopback port, with more lines for its configuration and the ports they open.
   */
  public static Service start(Path folder, int port, String more, int... morePorts)
      throws IOException {
    Path settings =
        Files.writeString(
            folder.resolve("mosquitto.conf"),
            "listener "
                + port
                + " 127.0.0.1\n"
                + more
                + ("root".equals(System.getProperty("user.name")) ? "user root\n" : ""));
    Service service =
        new Service(
            List.of(
                Files.exists(Path.of("/usr/sbin/mosquitto")) ? "/usr/sbin/mosquitto" : "mosquitto",
                "-c",
                settings.toString()),
            folder.resolve("mosquitto.log"),
            () -> listens(port) && Arrays.stream(morePorts).allMatch(Mosquitto::listens));
    try {
      service.start();
      return service;
    } catch (IOException e) {
      service.close();
      throw new IOException(
          "Mosquitto did not start. On Debian, install the package mosquitto. " + e.getMessage(),
          e);
    }
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }
}
