package linetally.agent.operation.check;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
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
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.ConnectionSettings;
import linetally.agent.adapter.spi.Route;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.app.Adapters;
import linetally.agent.app.ReceiverSettings;
import linetally.agent.app.config.Configuration;
import linetally.agent.app.config.ConfiguredRoute;
import linetally.agent.app.config.ConfiguredSource;
import linetally.agent.event.ActionId;
import linetally.agent.operation.check.CheckReport.Level;
import linetally.agent.rules.Policy;
import linetally.agent.support.Async;
import linetally.agent.support.Failures;
import linetally.agent.support.settings.Expiry;
import linetally.agent.support.settings.Faults;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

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
      check.indexedIds(configuration, adapters);
      configuration.sources().forEach(source -> check.source(source, adapters, configuration));
      for (ConfiguredRoute route : configuration.routes()) {
        check.route(route, adapters.route(route, null), lastConfirmed.get(route.name()));
      }
    }
  }

  /** Checks a receiver's connections and tables. */
  public static void receiver(ReceiverSettings receiver, CheckReport report) {
    try (Adapters adapters = new Adapters()) {
      new PlantCheck(report).connections(receiver.connections(), adapters);
      report.judge(
          "tables",
          receiver.schema().check(),
          "They have the unique key, or are missing and will be created.");
    }
  }

  /** Each may wait for its timeout, so they wait together. */
  private void connections(Map<String, ConnectionSettings> connections, Adapters adapters) {
    Map<String, Future<Optional<Duration>>> tries = new LinkedHashMap<>();
    connections.forEach(
        (name, one) ->
            tries.put(name, Async.start("check-" + name, () -> skew(adapters.reach(one)))));
    tries.forEach(this::connection);
  }

  private static Optional<Duration> skew(Optional<Instant> theirClock) {
    return theirClock.map(theirs -> Duration.between(theirs, Instant.now()));
  }

  private void source(ConfiguredSource configured, Adapters adapters, Configuration configuration) {
    Source source = adapters.source(configured);
    String subject = "source " + configured.name();
    boolean canBeRead = false;
    if (usable(subject, configured.connection())) {
      canBeRead = report.judge(subject, source.check(), "It can be read.");
      source.warnings().forEach(warning -> report.warn(subject, warning));
    }
    total(subject, configured, source, adapters);
    new FieldCheck(subject, configuration.routesOf(configured), report).run(source, canBeRead);
    try {
      Set<String> floats = canBeRead ? source.floatFields() : Set.of();
      for (ConfiguredRoute route :
          floats.isEmpty() ? List.<ConfiguredRoute>of() : configuration.routesOf(configured)) {
        if (reached.contains(route.target().connection())) {
          adapters
              .target(route)
              .warningsOfFloats(floats)
              .forEach(warning -> report.warn(subject, warning));
        }
      }
    } catch (IOException e) {
      report.fault(subject, String.valueOf(e.getMessage()));
    }
  }

  private void total(
      String subject, ConfiguredSource configured, Source source, Adapters adapters) {
    ConfiguredSource.Total total = configured.total();
    if (total == null) {
      if (configured.declarations(source).lacksWitness()) {
        report.ok(
            subject, "The station's own count does not check it. To have that, set its total.");
      }
    } else if (usable(subject, total.connection())) {
      try {
        report.ok(
            subject,
            "Its total reads " + adapters.total(configured).orElseThrow().read().value() + ".");
      } catch (IOException e) {
        report.fault(subject, "Its total cannot be read: " + e.getMessage());
      }
    }
  }

  /** The settings refuse an id such as ns=3;s=Tag. Only its server knows what to write instead. */
  private void indexedIds(Configuration configuration, Adapters adapters) {
    for (Setting item :
        Iterables.concat(
            configuration.root().list("sources"), configuration.root().list("routes"))) {
      for (JsonNode block :
          new Faults()
              .read(item::json)
              .map(json -> json.findParents("connection"))
              .orElse(List.of())) {
        String name = block.path("connection").asText();
        for (String id :
            reached.contains(name)
                ? texts(block).filter(text -> text.matches("ns=\\d+;.*")).distinct().toList()
                : List.<String>of()) {
          try {
            report.fault(
                "connection " + name,
                adapters
                    .lastingId(requireNonNull(configuration.connections().get(name)), id)
                    .map(
                        lasting ->
                            "In place of %s, write '%s'".formatted(id, lasting.replace("'", "''")))
                    .orElse("The server has no namespace for " + id + "."));
          } catch (IOException e) {
            report.fault("connection " + name, String.valueOf(e.getMessage()));
          }
        }
      }
    }
  }

  /** Every key and value. */
  private static Stream<String> texts(JsonNode json) {
    return Streams.concat(
        Stream.of(json.asText()),
        json.propertyStream().map(Map.Entry::getKey),
        json.valueStream().flatMap(PlantCheck::texts));
  }

  private void connection(String name, Future<Optional<Duration>> attempt) {
    try {
      Optional<Duration> clock =
          requireNonNull(Uninterruptibles.getUninterruptibly(attempt, Duration.ofSeconds(60)));
      reached.add(name);
      report.ok("connection " + name, "It answers.");
      Duration skew = clock.orElse(Duration.ZERO);
      if (skew.abs().compareTo(MOST_SKEW) > 0) {
        report.warn(
            "clock",
            "This PC is %d s %s connection %s. No count depends on that, but times and shifts do. Synchronise both."
                .formatted(
                    skew.abs().toSeconds(), skew.isNegative() ? "behind" : "ahead of", name));
      }
    } catch (ExecutionException | TimeoutException e) {
      report.fault(
          "connection " + name,
          e.getCause() instanceof IOException cause
              ? String.valueOf(cause.getMessage())
              : "It cannot be used (" + Failures.describe(e) + ").");
    }
  }

  private void certificates(Configuration configuration) {
    Instant now = Instant.now();
    for (Expiry expiry : configuration.expiries(fault -> report.fault("certificate", fault))) {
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
      report.warn(subject, "Not checked, because connection " + connection + " has a fault.");
      return false;
    }
    return true;
  }

  private void route(ConfiguredRoute configured, Route route, @Nullable ActionId known) {
    if (usable("target of " + route.name(), configured.target().connection())) {
      report.judge("target of " + route.name(), route.target().check(), route.target().checked());
      route
          .target()
          .warnings()
          .forEach(warning -> report.warn("target of " + route.name(), warning));
    }
    String subject = "store of " + route.name();
    try (Store store = route.store()) {
      if (store != null && usable(subject, configured.storeConnection().orElseThrow())) {
        boolean stays = route.policy().retention() == Policy.FOREVER;
        lookUp(subject, store, stays && configured.fields().key() == null ? known : null);
        batches(subject, store);
        if (!store.traits().givesFields() && !route.fields().comparesNothing()) {
          report.warn(
              subject,
              "Its entries have no field to compare, so a wrong value goes unnoticed, and each"
                  + " event that a producer repeats after a new ledger becomes a case. If you can,"
                  + " have it return the serial and the quantity.");
        }
        if (!store.traits().showsBookings()) {
          report.warn(
              subject,
              "It is a guard table, which shows commits and not your rows. A row that is removed or"
                  + " doubled goes unnoticed, and a balance shows the store as not checked. To"
                  + " check them, give the route a store that reads your table.");
        }
        if (store.traits().readsRanges()) {
          range(subject, store);
        }
      }
    }
    report.ok(
        "route " + route.name(),
        PolicySummary.of(route.policy(), configured.target().settings().traits().namesEntry()));
  }

  /**
   * Asks for more and more unused ids, as a backlog will. A fault for one id is reported already.
   */
  private void batches(String subject, Store store) {
    Instant deadline = Instant.now().plusSeconds(15);
    int taken = 0;
    try {
      while (store.batchSize() > taken && Instant.now().isBefore(deadline)) {
        int size = store.batchSize();
        store
            .lookUp(Stream.generate(PlantCheck::unusedId).limit(size).toList(), Instant.now())
            .join();
        taken = Math.min(size, store.batchSize());
      }
    } catch (CompletionException e) {
      LoggerFactory.getLogger(PlantCheck.class).debug("A larger lookup failed", e);
    }
    if (taken > 0 && taken < store.traits().batchSize()) {
      report.warn(
          subject,
          "The store refuses, or is slow to answer, a query for more than about %d of the usual %d action ids. The agent will ask for fewer, so it confirms more slowly. Check the store's index and its limits."
              .formatted(taken, store.traits().batchSize()));
    }
  }

  private static ActionId unusedId() {
    return ActionId.derive("check", "check", UUID.randomUUID().toString());
  }

  private void range(String subject, Store store) {
    try {
      report.judge(
          subject,
          store.between(Instant.EPOCH, Instant.EPOCH.plusMillis(1)).join().isEmpty()
              ? List.of()
              : List.of(
                  "Its range query gives entries for 1970, so it ignores the times. Correct the"
                      + " query."),
          "Its range query answers.");
    } catch (CompletionException e) {
      report.fault(
          subject, "The range query fails (" + Failures.describe(e) + "). Correct the query.");
    }
  }

  private void lookUp(String subject, Store store, @Nullable ActionId known) {
    ActionId fresh = unusedId();
    List<ActionId> asked = known == null ? List.of(fresh) : List.of(fresh, known);
    try {
      Instant since =
          store.traits().searchesByTime() && known == null ? Instant.now() : Instant.MIN;
      var entries = Store.group(asked, store.lookUp(asked, since).join());
      if (!requireNonNull(entries.get(fresh)).isEmpty()) {
        report.fault(
            subject,
            "It shows an entry for an action id that was never used, so it would confirm anything."
                + " Correct the lookup.");
      } else if (known != null && requireNonNull(entries.get(known)).isEmpty()) {
        String fault =
            "It answers, but does not show event " + known + ", which was confirmed before.";
        report.warn(subject, fault + " Check that it reads the right data.");
      } else {
        report.ok(
            subject,
            "The lookup works. It finds "
                + (known == null ? "" : "the event that was confirmed last, and ")
                + "no entry for an unused action id.");
      }
    } catch (CompletionException | StoreFault e) {
      String advice = "Check the store and the route's store settings.";
      report.fault(subject, "The lookup fails (" + Failures.describe(e) + "). " + advice);
    }
  }
}
