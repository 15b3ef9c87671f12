package linetally.agent.maintenance;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.state.RouteMetrics;
import linetally.agent.incident.Incident;
import linetally.agent.intake.SourceContext;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.ledger.derby.Gaps;
import linetally.agent.ledger.derby.Ledger;
import linetally.agent.rules.State;
import linetally.agent.settings.Expiry;
import linetally.agent.support.Words;

/** Prometheus metrics. Their labels come from the configuration, never from an event. */
public final class Metrics {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final List<Runnable> beforeScrape = new ArrayList<>();

  /** Micrometer holds what it counts only weakly. */
  private final List<Object> counted = new ArrayList<>();

  /** Starts with the process's memory, threads and descriptors. */
  public Metrics() {
    new JvmMemoryMetrics().bindTo(registry);
    new JvmThreadMetrics().bindTo(registry);
    new FileDescriptorMetrics().bindTo(registry);
  }

  /**
   * Adds a value that is read at each scrape.
   *
   * @param labels names and values, in turn
   */
  public void gauge(String name, String help, Supplier<Number> value, String... labels) {
    Gauge.builder("linetally." + name, value).description(help).tags(labels).register(registry);
  }

  public void counter(String name, String help, LongSupplier value, String... labels) {
    counted.add(value);
    FunctionCounter.builder("linetally." + name, value, LongSupplier::getAsLong)
        .description(help)
        .tags(labels)
        .register(registry);
  }

  public void route(Ledger ledger, RouteLoop loop) {
    String name = loop.route().name();
    RouteLedger route = ledger.route(name);
    RouteMetrics metrics = loop.metrics();
    for (State state : State.values()) {
      gauge(
          "events",
          "Events by state",
          () -> requireNonNull(route.checkpoint().tally(route.recorded()).get(state)),
          "route",
          name,
          "state",
          Words.of(state));
    }
    counter("attempts", "Sends begun", () -> route.checkpoint().sends(), "route", name);
    gauge(
        "route.paused",
        "1 while the route is paused",
        () -> route.checkpoint().paused() ? 1 : 0,
        "route",
        name);
    gauge(
        "oldest.open.event.age.seconds",
        "Since the oldest event that is on its way was recorded, or 0",
        () ->
            age(
                ledger
                    .search()
                    .oldest(name, false)
                    .map(delivery -> delivery.event().recordedAt().toEpochMilli())),
        "route",
        name);
    gauge(
        "oldest.case.age.seconds",
        "Since the oldest event that waits for a person became a case, or 0",
        () ->
            age(
                ledger
                    .search()
                    .oldest(name, true)
                    .map(delivery -> delivery.history().since().wall())),
        "route",
        name);
    if (loop.route().policy().hasStore()) {
      FunctionTimer.builder(
              "linetally.sync.delay.observed",
              metrics,
              RouteMetrics::seenCount,
              RouteMetrics::totalDelay,
              MILLISECONDS)
          .description("From the end of a send until the store was seen to show it")
          .tag("route", name)
          .register(registry);
      gauge(
          "sync.delay.longest.seconds",
          "The longest observed sync delay of the last five minutes",
          () ->
              Math.max(
                      0,
                      metrics.last(5).stream()
                          .mapToLong(RouteMetrics.Minute::longestDelay)
                          .max()
                          .orElse(0))
                  / 1e3,
          "route",
          name);
      gauge(
          "sync.delay.configured.seconds",
          "The store's sync-delay",
          () -> loop.route().policy().syncDelay() / 1e3,
          "route",
          name);
      gauge(
          "last.good.lookup.timestamp.seconds",
          "When the store last gave a reliable answer in this run, or 0",
          () -> metrics.lastAnswer() / 1e3,
          "route",
          name);
    }
  }

  private static double age(Optional<Long> since) {
    return since.map(then -> Math.max(0, System.currentTimeMillis() - then) / 1e3).orElse(0.0);
  }

  public void source(SourceContext context) {
    counter(
        "source.events",
        "Events that a source has recorded",
        () -> context.state().recorded(),
        "source",
        context.name());
  }

  public void gaps(String source, Gaps gaps) {
    counter(
        "source.gaps",
        "Gaps that a source has noticed",
        () -> gaps.totals().all(),
        "source",
        source);
    gauge(
        "source.open.gaps",
        "Gaps that nobody has explained",
        () -> gaps.totals().open(),
        "source",
        source);
  }

  public void incidents(Supplier<List<Incident>> open) {
    for (Incident.Kind kind : Incident.Kind.values()) {
      gauge(
          "incidents",
          "Open incidents by kind",
          () -> open.get().stream().filter(incident -> incident.kind() == kind).count(),
          "kind",
          Words.of(kind));
    }
  }

  public void disk(Disk disk) {
    gauge("disk.free.bytes", "Free space on the ledger's disk", disk::free);
    gauge("disk.reserve.bytes", "Below this, new events are refused", disk::reserve);
    gauge(
        "disk.exhaustion.seconds",
        "Until the ledger's growth reaches the reserve, or +Inf",
        () -> disk.daysLeft().orElse(Double.POSITIVE_INFINITY) * 86_400);
    gauge("ledger.used.bytes", "What the ledger's tables and indexes take up", disk::used);
  }

  public void certificates(Supplier<List<Expiry>> expiries) {
    MultiGauge gauge =
        MultiGauge.builder("linetally.certificate.expiry.timestamp.seconds")
            .description("When a certificate in use ends")
            .register(registry);
    beforeScrape.add(
        () ->
            gauge.register(
                expiries.get().stream()
                    .map(
                        expiry ->
                            MultiGauge.Row.of(
                                Tags.of("certificate", expiry.what()),
                                expiry.end().getEpochSecond()))
                    .toList(),
                true));
  }

  public synchronized String scrape() {
    beforeScrape.forEach(Runnable::run);
    return registry.scrape();
  }
}
