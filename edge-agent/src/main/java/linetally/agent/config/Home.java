package linetally.agent.config;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import linetally.agent.opcua.Certificates;
import linetally.agent.review.ReviewSettings;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;

/**
 * Which agent a configuration is about. Commands that only talk to the agent need no more, and so
 * no secrets.
 */
public record Home(
    String site, String agent, Path data, InetSocketAddress listen, ReviewSettings review) {
  public static Home read(Section root) {
    root.allow(
        "site", "agent", "data", "http", "time-zone", "review", "connections", "routes", "sources");
    Optional<Section> http =
        root.find("http").map(block -> block.section().allow("listen", "plain"));
    boolean plain = http.flatMap(block -> block.find("plain")).map(Setting::flag).orElse(false);
    return new Home(
        root.get("site").name(),
        root.get("agent").name(),
        root.get("data").path(),
        http.flatMap(block -> block.find("listen"))
            .map(listen -> address(listen, plain))
            .orElseGet(() -> new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 8470)),
        ReviewSettings.read(root));
  }

  public Certificates certificates() {
    return new Certificates(data.resolve("pki"), site, agent);
  }

  private static InetSocketAddress address(Setting listen, boolean plain) {
    HostAndPort given = listen.as(HostAndPort::fromString);
    if (!given.hasPort() || given.getHost().isEmpty()) {
      throw listen.wrong("must be an address and a port, such as 127.0.0.1:8470");
    }
    InetSocketAddress address = new InetSocketAddress(given.getHost(), given.getPort());
    if (address.isUnresolved()) {
      throw listen.wrong("names a host that does not resolve");
    }
    if (!address.getAddress().isLoopbackAddress() && !plain) {
      throw listen.wrong(
          "is not a loopback address, so tokens and events would cross the network unencrypted. If"
              + " that is intended, add \"plain: true\" beside it");
    }
    return address;
  }
}
