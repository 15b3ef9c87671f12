package linetally.agent.app.config;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import linetally.agent.operation.maintenance.MaintenanceSettings;
import linetally.agent.review.ReviewSettings;
import linetally.agent.review.balance.BalanceSettings;
import linetally.agent.source.IdleTimes;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import linetally.agent.support.settings.SettingsFile;
import linetally.agent.support.settings.Tls;

/**
 * Which agent a configuration is about. Commands that only talk to the agent need no more, and so
 * no secrets.
 */
public record AgentSettings(
    String site,
    String agent,
    Path data,
    InetSocketAddress listen,
    ReviewSettings review,
    BalanceSettings balance,
    IdleTimes idle,
    MaintenanceSettings maintenance,
    SettingsFile file) {
  public static void checkKeys(Section root) {
    root.allow(
        "site",
        "agent",
        "data",
        "http",
        "time-zone",
        "idle",
        "disk",
        "backup",
        "review",
        "balance",
        "connections",
        "routes",
        "sources",
        "notify",
        "receive");
  }

  public static AgentSettings read(Section root) {
    ReviewSettings review = ReviewSettings.read(root);
    return new AgentSettings(
        root.get("site").name(),
        root.get("agent").name(),
        root.get("data").path(),
        listen(root, 8470),
        review,
        BalanceSettings.read(root, review),
        IdleTimes.read(root, review.zone()).orElse(IdleTimes.NONE),
        MaintenanceSettings.read(root),
        root.file());
  }

  private static Section http(Section root) {
    return root.block("http", "listen", "plain", "certificate-file", "key-file");
  }

  private static boolean hasTls(Section http) {
    return http.has("certificate-file") || http.has("key-file");
  }

  /** The listener's TLS. It reads the key, which only the service may be able to. */
  public static Optional<Tls> listenerTls(Section root) {
    return hasTls(http(root))
        ? Optional.of(Tls.read("the listener", http(root)))
        : Optional.empty();
  }

  public static InetSocketAddress listen(Section root, int port) {
    Section http = http(root);
    boolean plain = http.find("plain").map(Setting::flag).orElse(false);
    if (plain && hasTls(http)) {
      throw http.get("plain").wrong("does not go with a certificate. Keep one");
    }
    return http.has("listen")
        ? address(http.get("listen"), plain || hasTls(http))
        : new InetSocketAddress(InetAddresses.forString("127.0.0.1"), port);
  }

  private static InetSocketAddress address(Setting listen, boolean mayLeavePc) {
    HostAndPort given = listen.as(HostAndPort::fromString);
    if (!given.hasPort() || given.getHost().isEmpty()) {
      throw listen.wrong("must be an address and a port, such as 127.0.0.1:8470");
    }
    InetSocketAddress address = new InetSocketAddress(given.getHost(), given.getPort());
    // A name that does not resolve may only be waiting for the network, so the listener refuses it.
    if ((address.isUnresolved() || !address.getAddress().isLoopbackAddress()) && !mayLeavePc) {
      throw listen.wrong(
          "is not a loopback address, so tokens and events would cross the network unencrypted. Add"
              + " certificate-file and key-file beside it or, if that is intended, \"plain:"
              + " true\"");
    }
    return address;
  }
}
