package linetally.agent.check;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import linetally.agent.app.Adapters;
import linetally.agent.app.ReceiverSettings;
import linetally.agent.check.CheckReport.Level;
import linetally.agent.config.Configuration;
import linetally.agent.config.ConfiguredRoute;
import linetally.agent.config.ConfiguredSource;
import linetally.agent.event.ActionId;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.Policy;
import linetally.agent.rules.StoreEntry;
import linetally.agent.rules.StoreFault;
import linetally.agent.settings.Expiry;
import linetally.agent.spi.ConnectionSettings;
import linetally.agent.spi.Route;
import linetally.agent.spi.Source;
import linetally.agent.spi.Store;
import linetally.agent.support.Async;
import linetally.agent.support.Failures;
import org.jspecify.annotations.Nullable;

/** Tries the configuration against the plant's systems. It only reads from them. */
public final class PlantCheck {
  private static final Duration MOST_SKEW = Duration.ofSeconds(60);

  private final CheckReport report;
  private final Set<String> reached = new HashSet<>();

  private PlantCheck(CheckReport report) {
    this.report = report;
  }

  /**
   * Checks an agent's connections, sources and routes.
   *
   * @param lastConfirmed by route, an event that its store has shown before
   */
  public static void agent(
      Configuration configuration, Map<String, ActionId> lastConfirmed, CheckReport report) {
    PlantCheck check = new PlantCheck(report);
    try (Adapters adapters = new Adapters()) {
      check.connections(configuration.connections(), adapters);
      check.certificates(configuration);
      configuration.sources().forEach(source -> check.source(source, adapters.source(source)));
      for (ConfiguredRoute route : configuration.routes()) {
        check.route(route, adapters.route(route, null), lastConfirmed.get(route.name()));
      }
    }
  }

  /** Checks a receiver's connections and tables. */
  public static void receiver(ReceiverSettings receiver, CheckReport report) {
    try (Adapters adapters = new Adapters()) {
      receiver
          .connections()
          .forEach(
              (name, connection) -> {
                try {
                  adapters.reach(connection);
                  report.add(Level.OK, "connection " + name, "It answers.");
                } catch (IOException e) {
                  report.add(Level.FAULT, "connection " + name, String.valueOf(e.getMessage()));
                }
              });
      report.judge(
          "tables",
          receiver.schema().check(),
          "They have the unique key, or are missing and will be created.");
    }
  }

  /** Each may wait for its timeout, so they wait together. */
  private void connections(Map<String, ConnectionSettings> connections, Adapters adapters) {
    Map<String, FutureTask<Optional<Duration>>> tries = new LinkedHashMap<>();
    connections.forEach(
        (name, connection) -> {
          FutureTask<Optional<Duration>> skew =
              new FutureTask<>(
                  () ->
                      adapters
                          .reach(connection)
                          .map(theirs -> Duration.between(theirs, Instant.now())));
          tries.put(name, skew);
          Async.daemon("check-" + name, skew).start();
        });
    tries.forEach(this::connection);
  }

  private void source(ConfiguredSource configured, Source source) {
    String subject = "source " + configured.name();
    if (usable(subject, configured.connection())) {
      report.judge(subject, source.check(), "It can be read.");
      source.warnings().forEach(warning -> report.add(Level.WARNING, subject, warning));
    }
  }

  private void connection(String name, FutureTask<Optional<Duration>> attempt) {
    try {
      Optional<Duration> clock =
          requireNonNull(Uninterruptibles.getUninterruptibly(attempt, Duration.ofSeconds(60)));
      reached.add(name);
      report.add(Level.OK, "connection " + name, "It answers.");
      clock
          .filter(skew -> skew.abs().compareTo(MOST_SKEW) > 0)
          .ifPresent(
              skew ->
                  report.add(
                      Level.WARNING,
                      "clock",
                      "This PC is %d s %s connection %s. No count depends on that, but times and shifts do. Synchronise both."
                          .formatted(
                              skew.abs().toSeconds(),
                              skew.isNegative() ? "behind" : "ahead of",
                              name)));
    } catch (ExecutionException | TimeoutException e) {
      report.add(
          Level.FAULT,
          "connection " + name,
          e.getCause() instanceof IOException cause
              ? String.valueOf(cause.getMessage())
              : "It cannot be used (" + Failures.describe(e) + ").");
    }
  }

  private void certificates(Configuration configuration) {
    Instant now = Instant.now();
    for (Expiry expiry :
        configuration.expiries(fault -> report.add(Level.FAULT, "certificate", fault))) {
      report.add(
          expiry.end().isBefore(now) ? Level.FAULT : expiry.near(now) ? Level.WARNING : Level.OK,
          "certificate",
          expiry.near(now)
              ? expiry.warning()
              : expiry.what() + " is valid until " + expiry.end() + ".");
    }
  }

  private boolean usable(String subject, @Nullable String connection) {
    if (connection != null && !reached.contains(connection)) {
      report.add(
          Level.WARNING,
          subject,
          "Not checked, because connection " + connection + " has a fault.");
      return false;
    }
    return true;
  }

  private void route(ConfiguredRoute configured, Route route, @Nullable ActionId known) {
    if (usable("target of " + route.name(), configured.target().connection())) {
      report.judge("target of " + route.name(), route.target().check(), route.target().checked());
    }
    String subject = "store of " + route.name();
    try (Store store = route.store()) {
      if (store != null && usable(subject, requireNonNull(configured.store()).connection())) {
        lookUp(
            subject,
            store,
            route.policy().retention() == Policy.FOREVER && configured.fields().key() == null
                ? known
                : null);
        if (store.readsRanges()) {
          range(subject, store);
        }
      }
    }
    report.add(
        Level.OK,
        "route " + route.name(),
        PolicySummary.of(route.policy(), configured.target().settings().traits().namesEntry()));
  }

  private void range(String subject, Store store) {
    try {
      report.judge(
          subject,
          store.between(Instant.EPOCH, Instant.EPOCH.plusMillis(1)).join().isEmpty()
              ? List.of()
              : List.of("Its range query gives entries for 1970, so it ignores the times."),
          "Its range query answers.");
    } catch (CompletionException e) {
      report.add(Level.FAULT, subject, "The range query fails (" + Failures.describe(e) + ").");
    }
  }

  private void lookUp(String subject, Store store, @Nullable ActionId known) {
    ActionId fresh = ActionId.derive("check", "check", UUID.randomUUID().toString());
    List<ActionId> asked = known == null ? List.of(fresh) : List.of(fresh, known);
    try {
      Map<ActionId, List<StoreEntry>> entries =
          EntryMatcher.group(
              asked,
              store
                  .lookUp(
                      asked, store.searchesByTime() && known == null ? Instant.now() : Instant.MIN)
                  .join());
      if (!requireNonNull(entries.get(fresh)).isEmpty()) {
        report.add(
            Level.FAULT,
            subject,
            "It shows an entry for an action id that was never used, so it would confirm anything."
                + " Correct the lookup.");
      } else if (known != null && requireNonNull(entries.get(known)).isEmpty()) {
        report.add(
            Level.WARNING,
            subject,
            "It answers, but does not show event "
                + known
                + ", which was confirmed before. Check that it reads the right data.");
      } else {
        report.add(
            Level.OK,
            subject,
            known == null
                ? "It answers, and shows no entry for an unused action id."
                : "It shows the event that was confirmed last, and no entry for an unused action"
                    + " id.");
      }
    } catch (CompletionException | StoreFault e) {
      report.add(
          Level.FAULT,
          subject,
          "The lookup fails ("
              + Failures.describe(e)
              + "). Check the store and the route's store settings.");
    }
  }
}
