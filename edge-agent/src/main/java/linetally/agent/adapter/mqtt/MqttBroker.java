package linetally.agent.adapter.mqtt;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.adapter.spi.ConnectionSettings;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.support.Async;
import linetally.agent.support.Clocks;
import linetally.agent.support.Failures;
import linetally.agent.support.settings.Expiry;
import linetally.agent.support.settings.Secret;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import linetally.agent.support.settings.Tls;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an MQTT connection.
 *
 * @param clientId what each route's client id starts with
 * @param tls present for {@code ssl://}
 */
public record MqttBroker(
    String name,
    URI url,
    boolean version5,
    String clientId,
    @Nullable String user,
    @Nullable Secret password,
    @Nullable Tls tls)
    implements ConnectionSettings {
  static final List<String> KEYS =
      List.of(
          "url",
          "version",
          "client-id",
          "user",
          "password",
          "password-file",
          "ca-file",
          "certificate-file",
          "key-file");

  public static MqttBroker read(String name, Section section, String defaultClientId) {
    URI url = section.get("url").url("tcp", "ssl");
    if (url.getPath().length() > 1) {
      throw section.get("url").wrong("has no path. The topic belongs in the route's target");
    }
    boolean secure = url.getScheme().equals("ssl");

    Optional<Secret> password = section.secret("password");
    HostAndPort server =
        HostAndPort.fromString(url.getAuthority()).withDefaultPort(secure ? 8883 : 1883);
    return new MqttBroker(
        name,
        URI.create(url.getScheme() + "://" + server),
        section.oneOf("version", "5", "5.0", "3.1.1").startsWith("5"),
        section.find("client-id").map(Setting::name).orElse(defaultClientId),
        password.isPresent() || section.has("user") ? section.get("user").text() : null,
        password.orElse(null),
        Tls.client("connection " + name, section, secure, "ssl"));
  }

  Reconnector.Unreachable unreachable(IOException cause) {
    return new Reconnector.Unreachable(
        "the broker at %s cannot be used (%s). Check that it runs, and the settings of connection %s."
            .formatted(url, Failures.describe(cause), name));
  }

  /** Something to try on a connection. */
  interface Check<T> {
    T run(Session session, Session.Terms terms) throws IOException;
  }

  /** Connects with a clean session and an id of its own, which disturbs no running agent. */
  <T> T check(Check<T> check) throws IOException {
    return check(null, check);
  }

  private <T> T check(Session.@Nullable Inbox inbox, Check<T> check) throws IOException {
    Sockets sockets = new Sockets(this);
    Session session = Session.create(this, clientId + "--check", sockets, cause -> {}, inbox);
    boolean connected = false;
    try {
      Session.Terms terms = session.connect(10_000).requireQos1();
      connected = true;
      return check.run(session, terms);
    } catch (IOException e) {
      sockets.cut();
      throw new IOException(unreachable(e).getMessage(), e);
    } finally {
      session.closeSoon(connected);
      sockets.cut();
    }
  }

  /** The first few messages on a topic. It waits for one for so many milliseconds. */
  List<ReceivedMessage> listen(String filter, long patience) throws IOException {
    BlockingQueue<ReceivedMessage> messages = new ArrayBlockingQueue<>(20);
    Semaphore arrived = new Semaphore(0);
    Session.Inbox inbox =
        new Session.Inbox(
            20,
            false,
            message -> {
              if (message.payload().hasRemaining() && messages.offer(message)) {
                arrived.release();
              }
            });
    return check(
        inbox,
        (session, terms) -> {
          Optional<String> refusal =
              Subscriber.refusal(session.subscribe(filter, Subscriber.TIMEOUT), filter);
          if (refusal.isPresent()) {
            throw new IOException(refusal.get());
          }
          Async.await(arrived, patience);
          Clocks.SYSTEM.pause(200);
          return List.copyOf(messages);
        });
  }

  Session.Terms terms() throws IOException {
    return check((session, terms) -> terms);
  }

  @Override
  public Optional<Instant> reach(SharedConnections shared) throws IOException {
    terms();
    return Optional.empty();
  }

  @Override
  public List<Expiry> expiries() {
    return tls == null ? List.of() : tls.expiries();
  }

  @Override
  public String address() {
    return url.toString();
  }
}
