package linetally.agent.app;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.adapter.folder.FolderConnector;
import linetally.agent.adapter.http.HttpConnector;
import linetally.agent.adapter.mail.MailConnector;
import linetally.agent.adapter.mqtt.MqttConnector;
import linetally.agent.adapter.opcua.OpcUaConnector;
import linetally.agent.adapter.opcua.client.Certificates;
import linetally.agent.adapter.spi.AdapterTypes;
import linetally.agent.adapter.spi.ConnectionSettings;
import linetally.agent.adapter.spi.Guard;
import linetally.agent.adapter.spi.Route;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.adapter.spi.StoreSettings;
import linetally.agent.adapter.spi.Target;
import linetally.agent.adapter.sql.SqlConnector;
import linetally.agent.adapter.store.BusinessKeyQuery;
import linetally.agent.adapter.store.GuardedKeyQuery;
import linetally.agent.adapter.store.GuardedStore;
import linetally.agent.adapter.store.QueryStore;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.app.config.Configuration;
import linetally.agent.app.config.ConfiguredRoute;
import linetally.agent.app.config.ConfiguredSource;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.rules.BusinessKey;
import linetally.agent.source.StationTotal;
import linetally.agent.support.settings.BadSetting;
import linetally.agent.support.settings.Faults;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The one list of connectors, and the adapters that they make for one agent or one check. */
public final class Adapters implements AutoCloseable {
  public static final AdapterTypes TYPES =
      new AdapterTypes(
          List.of(
              new MqttConnector(),
              new OpcUaConnector(),
              new SqlConnector(),
              new HttpConnector(),
              new FolderConnector(),
              new MailConnector()));

  private final SharedConnections shared = new SharedConnections();
  private final Map<ConfiguredRoute, Guard> guards = new HashMap<>();

  /** The agent's OPC UA certificates, which it has whether or not a connection needs them yet. */
  public static Certificates certificates(AgentSettings agent) {
    return Certificates.in(agent.data(), agent.site(), agent.agent());
  }

  /** See {@link ConnectionSettings#reach}. */
  public Optional<Instant> reach(ConnectionSettings connection) throws IOException {
    return connection.reach(shared);
  }

  public Source source(ConfiguredSource source) {
    return source.settings().open(shared);
  }

  public Optional<StationTotal> total(ConfiguredSource source) {
    return Optional.ofNullable(source.total()).map(total -> total.settings().open(shared));
  }

  public Target target(ConfiguredRoute route) {
    Target target = route.target().settings().open(route.name(), route.target().timeout(), shared);
    target.guard().ifPresent(guard -> keepApart(route, guard));
    return target;
  }

  private synchronized void keepApart(ConfiguredRoute route, Guard guard) {
    guards.forEach(
        (other, its) -> {
          if (!other.name().equals(route.name())
              && (route.match().also() || other.match().also())) {
            guard.keepApartFrom(its, other.name());
            its.keepApartFrom(guard, route.name());
          }
        });
    guards.put(route, guard);
  }

  /** See {@link ConnectionSettings#browse}. */
  public ConnectionSettings.Listing browse(ConnectionSettings connection, String node, int depth)
      throws IOException {
    return connection.browse(shared, node, depth);
  }

  /** See {@link ConnectionSettings#lastingId}. */
  public Optional<String> lastingId(ConnectionSettings connection, String node) throws IOException {
    return connection.lastingId(shared, node);
  }

  /** Makes a route's target and store. A check has no ledger. */
  public Route route(ConfiguredRoute route, @Nullable KeyLedger ledger) {
    Route bare = withoutStore(route);
    return new Route(
        bare.name(),
        bare.target(),
        route.policy().hasStore() ? store(route, bare, ledger, true) : null,
        bare.fields(),
        bare.storeSettings(),
        bare.policy());
  }

  /** A route that only shows what it would send. */
  public Route withoutStore(ConfiguredRoute route) {
    return new Route(
        route.name(), target(route), null, route.fields(), route.storeSettings(), route.policy());
  }

  /** A store that is not {@code deciding} writes nothing to the ledger. */
  Store store(
      ConfiguredRoute configured, Route route, @Nullable KeyLedger ledger, boolean deciding) {
    long timeout = configured.target().timeout();
    Store guard =
        route
            .target()
            .guard()
            .map(table -> new QueryStore(route.name(), table.query(timeout), timeout))
            .orElse(null);
    ConfiguredRoute.End<StoreSettings> store = configured.store();
    if (store == null) {
      return requireNonNull(guard);
    }
    StoreQuery query = store.settings().open(route.policy(), store.timeout(), shared);
    BusinessKey key = route.fields().key();
    if (guard == null) {
      return new QueryStore(
          route.name(),
          key == null ? query : new BusinessKeyQuery(route.name(), key, query, ledger, deciding),
          store.timeout());
    }
    return new GuardedStore(
        guard,
        committed ->
            new QueryStore(
                route.name(),
                key == null
                    ? query
                    : new GuardedKeyQuery(
                        route.name(),
                        route.target().guard().orElseThrow().mark(),
                        route.matcher(),
                        query,
                        ledger,
                        deciding,
                        committed),
                store.timeout()));
  }

  @Override
  public void close() {
    shared.close();
  }

  /**
   * Reading the settings makes their secrets known, so that they are masked in what the ledger
   * shows.
   */
  static void learnSecrets(AgentSettings settings) {
    try {
      Configuration.asFarAsItGoes(settings.file(), TYPES, new Faults());
    } catch (BadSetting e) {
      LoggerFactory.getLogger(Adapters.class).debug("The ledger opens all the same", e);
    }
  }
}
