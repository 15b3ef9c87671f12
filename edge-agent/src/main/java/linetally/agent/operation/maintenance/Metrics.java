package linetally.agent.operation.maintenance;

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
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.state.RouteMetrics;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.EventSearch;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.State;
import linetally.agent.source.SourceContext;
import linetally.agent.support.Clocks;
import linetally.agent.support.Words;
import linetally.agent.support.settings.Expiry;

/** Prometheus metrics. Their labels come from the configuration, never from an event. */
public final class Metrics {
  private final PrometheusMeterRegistry registry;
  private final Tags labels;
  private final List<Runnable> beforeScrape = new ArrayList<>();

  /** Micrometer holds what it counts only weakly. */
  private final List<Object> counted;

  /** Starts with the process's memory, threads and descriptors. */
  public Metrics() {
    registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    counted = new ArrayList<>();
    labels = Tags.empty();
    new JvmMemoryMetrics().bindTo(registry);
    new JvmThreadMetrics().bindTo(registry);
    new FileDescriptorMetrics().bindTo(registry);
  }

  private Metrics(Metrics all, Tags labels) {
    this.registry = all.registry;
    this.counted = all.counted;
    this.labels = labels;
  }

  /** The same registry, for values that have one more label. */
  public Metrics with(String label, String value) {
    return new Metrics(this, labels.and(label, value));
  }

  /** Adds a value that is read at each scrape. */
  public void gauge(String name, String help, Supplier<Number> value) {
    Gauge.builder("linetally." + name, value).description(help).tags(labels).register(registry);
  }

  public void counter(String name, String help, LongSupplier value) {
    counted.add(value);
    FunctionCounter.builder("linetally." + name, value, LongSupplier::getAsLong)
        .description(help)
        .tags(labels)
        .register(registry);
  }

  public void route(Ledger ledger, RouteLoop loop) {
    String name = loop.route().name();
    RouteLedger route = ledger.route(name);
    Metrics own = with("route", name);
    for (State state : State.values()) {
      Supplier<Number> count =
          () -> requireNonNull(route.checkpoint().tally(route.recorded()).get(state));
      own.with("state", Words.of(state)).gauge("events", "Events by state", count);
    }
    own.counter("attempts", "Sends begun", () -> route.checkpoint().sends());
    own.gauge(
        "route.paused", "1 while the route is paused", () -> route.checkpoint().paused() ? 1 : 0);
    EventSearch search = ledger.search();
    own.gauge(
        "oldest.open.event.age.seconds",
        "Since the oldest event that is on its way was recorded, or 0",
        () -> age(search.oldest(name, false).map(one -> one.event().recordedAt().toEpochMilli())));
    own.gauge(
        "oldest.case.age.seconds",
        "Since the oldest event that waits for a person became a case, or 0",
        () -> age(search.oldest(name, true).map(one -> one.history().since().wall())));
    if (loop.policy().hasStore()) {
      own.store(loop.metrics(), loop.policy().syncDelay());
    }
  }

  private void store(RouteMetrics seen, long syncDelay) {
    String observed = "linetally.sync.delay.observed";
    FunctionTimer.builder(
            observed, seen, one -> one.seen.get(), one -> one.delays.get(), MILLISECONDS)
        .description("From the end of a send until the store was seen to show it")
        .tags(labels)
        .register(registry);
    gauge(
        "sync.delay.longest.seconds",
        "The longest observed sync delay of the last five minutes",
        () ->
            seen.last(5, Clocks.SYSTEM.wall()).stream()
                    .map(RouteMetrics.Minute::longestDelay)
                    .reduce(0L, Math::max)
                / 1e3);
    gauge("sync.delay.configured.seconds", "The store's sync-delay", () -> syncDelay / 1e3);
    gauge(
        "last.good.lookup.timestamp.seconds",
        "When the store last gave a reliable answer in this run, or 0",
        () -> seen.lastAnswer.get() / 1e3);
  }

  private static double age(Optional<Long> since) {
    return since.map(then -> Math.max(0, System.currentTimeMillis() - then) / 1e3).orElse(0.0);
  }

  public void source(SourceContext source) {
    with("source", source.name())
        .counter(
            "source.events", "Events that a source has recorded", () -> source.state().recorded());
    with("source", source.name())
        .counter(
            "source.skipped",
            "Records that a source's where has skipped",
            () -> source.state().skipped());
  }

  public void gaps(String source, Gaps gaps) {
    Metrics own = with("source", source);
    own.counter("source.gaps", "Gaps that a source has noticed", () -> gaps.totals().all());
    own.gauge("source.open.gaps", "Gaps that nobody has explained", () -> gaps.totals().open());
  }

  public void incidents(Supplier<List<Incident>> open) {
    for (Incident.Kind kind : Incident.Kind.values()) {
      Supplier<Number> count = () -> open.get().stream().filter(one -> one.kind() == kind).count();
      with("kind", Words.of(kind)).gauge("incidents", "Open incidents by kind", count);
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
    Function<Expiry, MultiGauge.Row<?>> row =
        one -> MultiGauge.Row.of(Tags.of("certificate", one.what()), one.end().getEpochSecond());
    beforeScrape.add(() -> gauge.register(expiries.get().stream().map(row).toList(), true));
  }

  public synchronized String scrape() {
    beforeScrape.forEach(Runnable::run);
    return registry.scrape();
  }
}
