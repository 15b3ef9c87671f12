package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The datagram socket that systemd would listen on. */
final class NotifySocket implements AutoCloseable {
  interface Libc extends Library {
    int socket(int domain, int type, int protocol);

    int bind(int socket, byte[] address, int length);

    NativeLong recv(int socket, byte[] into, NativeLong length, int flags);

    int close(int socket);
  }

  private static final int UNIX = 1;
  private static final int DATAGRAM = 2;
  private static final int DO_NOT_WAIT = 0x40;

  private final Libc libc = Native.load("c", Libc.class);
  private final int socket = libc.socket(UNIX, DATAGRAM, 0);
  private final List<String> messages = new ArrayList<>();

  NotifySocket(Path path) {
    byte[] address =
        ByteBuffer.allocate(110)
            .order(ByteOrder.nativeOrder())
            .putShort((short) UNIX)
            .put(path.toString().getBytes(UTF_8))
            .array();
    assertThat(libc.bind(socket, address, address.length)).isZero();
  }

  /** All that has come so far. */
  List<String> messages() {
    byte[] buffer = new byte[1_024];
    for (int length;
        (length = libc.recv(socket, buffer, new NativeLong(buffer.length), DO_NOT_WAIT).intValue())
            >= 0; ) {
      messages.add(new String(buffer, 0, length, UTF_8).strip());
    }
    return messages;
  }

  @Override
  public void close() {
    libc.close(socket);
  }
}
