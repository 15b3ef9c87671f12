package linetally.agent.config;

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
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import linetally.agent.config.CheckReport.Level;
import linetally.agent.delivery.EntryMatcher;
import linetally.agent.delivery.Failures;
import linetally.agent.delivery.Route;
import linetally.agent.delivery.Store;
import linetally.agent.delivery.StoreEntry;
import linetally.agent.delivery.StoreFault;
import linetally.agent.delivery.Threads;
import linetally.agent.event.ActionId;
import linetally.agent.mqtt.MqttTarget;
import linetally.agent.rules.Policy;
import linetally.agent.rules.PolicySummary;
import linetally.agent.settings.Expiry;
import org.jspecify.annotations.Nullable;

/** Tries the configuration against the plant's systems. It only reads from them. */
public final class PlantCheck {
  private static final Duration MOST_SKEW = Duration.ofSeconds(60);

  private final Configuration configuration;
  private final CheckReport report;
  private final Set<String> reached = new HashSet<>();

  public PlantCheck(Configuration configuration, CheckReport report) {
    this.configuration = configuration;
    this.report = report;
  }

  /**
   * Runs the check.
   *
   * @param lastConfirmed by route, an event that its store has shown before
   */
  public void run(Map<String, ActionId> lastConfirmed) {
    try (Connections connections = configuration.connections()) {
      // Each may wait for its timeout, so they wait together.
      Map<String, FutureTask<Optional<Instant>>> tries = new LinkedHashMap<>();
      Map<String, Instant> answered = new ConcurrentHashMap<>();
      connections
          .peers()
          .forEach(
              (name, peer) -> {
                FutureTask<Optional<Instant>> one =
                    new FutureTask<>(
                        () -> {
                          Optional<Instant> clock = peer.reach();
                          answered.put(name, Instant.now());
                          return clock;
                        });
                tries.put(name, one);
                Threads.daemon("check-" + name, one).start();
              });
      tries.forEach((name, one) -> connection(name, one, answered));
      certificates();
      for (SourceSettings source : configuration.sources()) {
        if (usable("source " + source.name(), source.connection())) {
          String subject = "source " + source.name();
          report.judge(subject, source.source().check(), "It can be read.");
          source
              .source()
              .warnings()
              .forEach(warning -> report.add(Level.WARNING, subject, warning));
        }
      }
      configuration
          .routes()
          .forEach(route -> route(route, lastConfirmed.get(route.route().name())));
    }
  }

  private void connection(
      String name, FutureTask<Optional<Instant>> attempt, Map<String, Instant> answered) {
    try {
      Optional<Instant> clock =
          requireNonNull(Uninterruptibles.getUninterruptibly(attempt, Duration.ofSeconds(60)));
      reached.add(name);
      report.add(Level.OK, "connection " + name, "It answers.");
      clock
          .map(theirs -> Duration.between(theirs, requireNonNull(answered.get(name))))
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

  private void certificates() {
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

  private void route(RouteSettings settings, @Nullable ActionId known) {
    Route route = settings.route();
    if (usable("target of " + route.name(), settings.targetConnection())) {
      report.judge(
          "target of " + route.name(),
          route.target().check(),
          route.target() instanceof MqttTarget
              ? "Whether the broker allows the topic shows only at the first send."
              : "Its nodes exist, and their types and rights fit.");
    }
    try (Store store = route.store()) {
      if (store != null && usable("store of " + route.name(), settings.storeConnection())) {
        lookUp(
            "store of " + route.name(),
            store,
            route.policy().retention() == Policy.FOREVER && settings.key() == null ? known : null);
        if (store.readsRanges()) {
          range("store of " + route.name(), store);
        }
      }
    }
    report.add(
        Level.OK,
        "route " + route.name(),
        PolicySummary.of(route.policy(), route.target().namesEntry()));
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
    ActionId unused = ActionId.derive("check", "check", UUID.randomUUID().toString());
    List<ActionId> asked = known == null ? List.of(unused) : List.of(unused, known);
    try {
      Map<ActionId, List<StoreEntry>> entries =
          EntryMatcher.group(
              asked,
              store
                  .lookUp(
                      asked, store.searchesByTime() && known == null ? Instant.now() : Instant.MIN)
                  .join());
      if (!requireNonNull(entries.get(unused)).isEmpty()) {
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
