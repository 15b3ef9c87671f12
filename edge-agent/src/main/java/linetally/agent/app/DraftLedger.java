package linetally.agent.app;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.app.config.Configuration;
import linetally.agent.app.config.ConfiguredRoute;
import linetally.agent.app.config.ConfiguredSource;
import linetally.agent.delivery.recovery.RouteRecovery;
import linetally.agent.ledger.HostIdentity;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.derby.ClosedLedger;
import linetally.agent.support.Clocks;
import org.apache.commons.io.FileUtils;

/** A ledger that is made ready beside the one in place, so that a failure changes nothing. */
final class DraftLedger implements AutoCloseable {
  private final Configuration configuration;
  private final AgentSettings settings;
  private final List<String> holding = new ArrayList<>();
  private long unfinished;

  /** Its data folder. */
  final Path data;

  /** Removes what a killed command has left under that name. */
  DraftLedger(Configuration configuration, String name) throws IOException {
    this.configuration = configuration;
    this.settings = configuration.settings();
    this.data = settings.data().resolve(name);
    FileUtils.deleteDirectory(data.toFile());
  }

  /** Prepares each route of the open draft for a past that it does not know. */
  void recover(Ledger ledger, Consumer<RouteRecovery> how) throws IOException {
    try (Adapters adapters = new Adapters()) {
      for (ConfiguredRoute route : configuration.routes()) {
        var recovery =
            new RouteRecovery(
                adapters.route(route, null), ledger.route(route.name()), Clocks.SYSTEM.wall());
        how.accept(recovery);
        unfinished += recovery.unfinished();
        if (recovery.holdsNewEvents()) {
          holding.add(route.name());
        }
      }
    }
    ledger.setHost(HostIdentity.here(settings.agent(), settings.data()));
  }

  List<String> sources() {
    return configuration.sources().stream().map(ConfiguredSource::name).toList();
  }

  /** How many events are now in doubt. */
  long unfinished() {
    return unfinished;
  }

  /** The routes that hold each new event in doubt until they are resumed. */
  List<String> holding() {
    return holding;
  }

  /**
   * Puts the closed draft in place, and returns the data folder to which an earlier ledger has
   * moved.
   */
  Path putInPlace(String asideName) throws IOException {
    Path aside = settings.data().resolve(asideName + "-" + System.currentTimeMillis());
    ClosedLedger.replace(settings.data(), data, aside);
    Adapters.certificates(settings).own();
    return aside;
  }

  @Override
  public void close() {
    FileUtils.deleteQuietly(data.toFile());
  }
}
