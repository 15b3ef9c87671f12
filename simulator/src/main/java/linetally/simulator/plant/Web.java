package linetally.simulator.plant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** A small HTTP server whose calls take and give JSON. */
public final class Web implements AutoCloseable {
  private static final int MAX_BODY = 16 * 1024 * 1024;

  /** Handles one call. */
  public interface Call {
    void handle(HttpExchange exchange) throws IOException;
  }

  static {
    // Without it, each answer waits 40 ms for a delayed acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  private final HttpServer server;
  private final ExecutorService threads =
      new ThreadPoolExecutor(0, 64, 10, SECONDS, new SynchronousQueue<>(), Background::thread);

  public Web(InetSocketAddress address) throws IOException {
    try {
      server = HttpServer.create(address, 128);
    } catch (IOException e) {
      throw Plant.cannotListen(address, e);
    }
    server.setExecutor(threads);
    server.start();
  }

  public void on(String path, Call call) {
    server.createContext(
        path,
        exchange -> {
          try (exchange) {
            call.handle(exchange);
          }
        });
  }

  public static JsonNode body(HttpExchange exchange) throws IOException {
    return Jsons.parse(new String(exchange.getRequestBody().readNBytes(MAX_BODY), UTF_8));
  }

  public static void answer(HttpExchange exchange, int status, JsonNode body) throws IOException {
    answer(exchange, status, "application/json", body.toString());
  }

  static void answer(HttpExchange exchange, int status, String type, String body)
      throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", type);
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
  }

  public int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
