package linetally.simulator.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Jsons;
import linetally.simulator.rig.Producer;

/**
 * Posts new 300-byte events on 16 connections. It writes HTTP by hand, because a client library
 * would take more of the two cores than the gateway under test.
 */
final class Load {
  static final int CONNECTIONS = 16;
  static final String NUMBER = "#########";
  static final String EVENT =
      Producer.padded(
              Jsons.object()
                  .put("source", "line3/st40")
                  .put("id", "B17-" + NUMBER)
                  .put("type", "part.completed")
                  .put("time", "2026-09-28T04:00:00Z")
                  .set(
                      "data",
                      Jsons.object()
                          .put("serial", "0" + NUMBER)
                          .put("result", "OK")
                          .put("quantity", 1)))
          .toString();

  static final int FIRST = 100_000_000;

  final int port;
  final String token;
  private final String head;
  private final AtomicInteger made;

  /**
   * Prepares it.
   *
   * @param made the count that the events take their numbers from
   */
  Load(URI url, String token, AtomicInteger made) {
    this.port = url.getPort();
    this.made = made;
    this.token = token;
    this.head =
        "POST /v1/events HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer "
            + token
            + "\r\nContent-Type: application/json\r\nContent-Length: ";
  }

  /**
   * Returns once every request has been answered. A batch of one is a single event, not an array.
   */
  void post(int events, int batch) throws IOException {
    AtomicInteger requests = new AtomicInteger(events / batch);
    List<CompletableFuture<Void>> all =
        IntStream.range(0, CONNECTIONS)
            .mapToObj(
                i ->
                    CompletableFuture.runAsync(
                        () -> {
                          try (Connection connection = new Connection()) {
                            while (requests.getAndDecrement() > 0) {
                              connection.post(batch);
                            }
                          } catch (IOException e) {
                            throw new UncheckedIOException(e);
                          }
                        },
                        work -> Background.thread(work).start()))
            .toList();
    try {
      all.forEach(CompletableFuture::join);
    } catch (CompletionException e) {
      throw new IOException("The load failed: " + e.getCause(), e);
    }
  }

  /** Posts single events at a steady rate, and returns the answers. */
  List<String> steadily(int perSecond, int seconds) throws IOException {
    List<String> answers = new ArrayList<>();
    try (Connection connection = new Connection()) {
      for (long began = System.nanoTime(); answers.size() < perSecond * seconds; ) {
        answers.add(connection.post(1));
        LockSupport.parkNanos(
            began + answers.size() * 1_000_000_000L / perSecond - System.nanoTime());
      }
    }
    return answers;
  }

  private final class Connection implements AutoCloseable {
    private final Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    private final BufferedReader in =
        new BufferedReader(
            new InputStreamReader(socket.getInputStream(), StandardCharsets.ISO_8859_1));

    Connection() throws IOException {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(60_000);
    }

    String post(int batch) throws IOException {
      StringJoiner body = batch == 1 ? new StringJoiner("") : new StringJoiner(",", "[", "]");
      for (int i = 0; i < batch; i++) {
        body.add(EVENT.replace(NUMBER, Integer.toString(FIRST + made.getAndIncrement())));
      }
      socket.getOutputStream().write((head + body.length() + "\r\n\r\n" + body).getBytes(UTF_8));
      String status = String.valueOf(in.readLine());
      int length = -1;
      for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
        length =
            line.regionMatches(true, 0, "Content-Length: ", 0, 16)
                ? Integer.parseInt(line.substring(16))
                : length;
      }
      if (!status.startsWith("HTTP/1.1 20") || length < 0) {
        throw new IOException("A request was answered " + status);
      }
      char[] answer = new char[length];
      for (int read = 0, more; read < length; read += more) {
        more = in.read(answer, read, length - read);
        if (more < 0) {
          throw new EOFException("An answer was cut short");
        }
      }
      return new String(answer);
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }
}
