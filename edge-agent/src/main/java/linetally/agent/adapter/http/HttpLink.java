package linetally.agent.adapter.http;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import linetally.agent.settings.Tls;
import linetally.agent.support.Clocks;
import org.apache.commons.io.IOUtils;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * A socket to a web service, for one request at a time. It never repeats a request, and follows no
 * redirect.
 */
final class HttpLink {
  private static final int MAX_ANSWER = 256 * 1024;

  /**
   * A request on a socket that the server is just closing has an unknown outcome. Servers keep an
   * idle one for longer than this.
   */
  private static final long REUSE = 500;

  private static final Http1Config LIMITS =
      Http1Config.custom().setMaxLineLength(16 * 1024).setMaxHeaderCount(200).build();

  /** An answer, with the start of its body. */
  record Answer(int status, ByteBuffer body) {}

  private final HttpService service;
  private final URI base;
  private final int timeout;
  private final HttpRequestExecutor executor = new HttpRequestExecutor();
  private volatile @Nullable Socket socket;
  private volatile boolean aborted;
  private @Nullable DefaultBHttpClientConnection connection;
  private long usedAt;

  HttpLink(HttpService service, long timeout) {
    this.service = service;
    this.base = URI.create(service.base());
    this.timeout = Ints.saturatedCast(timeout);
  }

  /** Makes sure of an open socket. No request leaves. */
  void connect() throws IOException {
    if (connection != null
        && Clocks.SYSTEM.monotonic() - usedAt < REUSE
        && (Clocks.SYSTEM.monotonic() - usedAt < 20 || !connection.isStale())) {
      return;
    }
    close();
    Tls secure = service.tls();
    HostAndPort server =
        HostAndPort.fromString(base.getRawAuthority()).withDefaultPort(secure == null ? 80 : 443);
    Socket plain = new Socket();
    socket = plain;
    if (aborted) {
      plain.close();
    }
    plain.connect(new InetSocketAddress(server.getHost(), server.getPort()), timeout);
    plain.setSoTimeout(timeout);
    plain.setTcpNoDelay(true);
    DefaultBHttpClientConnection fresh = new DefaultBHttpClientConnection(LIMITS);
    fresh.bind(secure == null ? plain : secure.handshake(plain, server));
    connection = fresh;
    usedAt = Clocks.SYSTEM.monotonic();
  }

  /**
   * Connects, and sends nothing. A proxy whose service is down takes the connection, and ends it at
   * once.
   */
  void test() throws IOException {
    close();
    connect();
    DefaultBHttpClientConnection open = requireNonNull(connection);
    if (!open.isDataAvailable(Timeout.ofMilliseconds(Math.min(250, timeout / 4)))
        && open.isStale()) {
      throw new IOException("it ends each connection at once");
    }
    close();
  }

  /** Sends the request on the socket that {@link #connect} has opened. */
  Answer exchange(RequestTemplate.Request given) throws IOException {
    ClassicHttpRequest request =
        new BasicClassicHttpRequest(given.method(), null, null, base.getRawPath() + given.path());
    request.setHeader("Host", base.getRawAuthority());
    request.setHeader("User-Agent", "linetally");
    request.setHeader("Accept", "application/json");
    request.setHeader("Content-Length", given.body().remaining());
    if (service.authorization() != null) {
      request.setHeader("Authorization", service.authorization().value());
    }
    given.headers().forEach(request::setHeader);
    request.setEntity(new ByteArrayEntity(given.body().array(), null));
    DefaultBHttpClientConnection open = requireNonNull(connection);
    try {
      HttpCoreContext context = HttpCoreContext.create();
      ClassicHttpResponse response = executor.execute(request, open, context);
      byte[] body =
          response.getEntity() == null
              ? new byte[0]
              : response.getEntity().getContent().readNBytes(MAX_ANSWER);
      usedAt = Clocks.SYSTEM.monotonic();
      if (body.length == MAX_ANSWER || !executor.keepAlive(request, response, open, context)) {
        close();
      }
      return new Answer(response.getCode(), ByteBuffer.wrap(body));
    } catch (HttpException e) {
      throw new IOException(e);
    }
  }

  void close() {
    connection = null;
    IOUtils.closeQuietly(socket);
  }

  /** Any thread may call it. */
  void abort() {
    aborted = true;
    IOUtils.closeQuietly(socket);
  }
}
