package linetally.agent.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import linetally.agent.Events;
import linetally.agent.adapter.spi.Route;
import linetally.agent.adapter.spi.StoreFields;
import linetally.agent.delivery.PendingDecision;
import linetally.agent.delivery.ResumeResult;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.recovery.RouteRecovery;
import linetally.agent.delivery.send.SharedProbe;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.operation.incident.Incident;
import linetally.agent.review.EvidenceToken;
import linetally.agent.rules.Decision;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;

/** The real route loop between a simulated ledger, path, store and clock. */
final class SimulatedRoute {
  private static final Map<Integer, Event> PARTS = new ConcurrentHashMap<>();

  /** The agent's process dies here. */
  static final class Crash extends RuntimeException {
    private static final long serialVersionUID = 1;

    Crash() {
      super(null, null, false, false);
    }
  }

  /** Where a crash can hit. */
  enum Point {
    BEFORE_COMMIT,
    AFTER_COMMIT,
    BEFORE_WRITE,
    AFTER_WRITE
  }

  final SimulatedTime time = new SimulatedTime();
  final Set<String> reached = new HashSet<>();
  final SplittableRandom random;
  final Policy policy;
  final SimulatedStore store;
  final SimulatedTarget target;
  final List<Event> made = new ArrayList<>();
  final Invariants invariants;
  MemoryLedger ledger = new MemoryLedger();
  RouteLoop loop;

  Predicate<Point> crashes = point -> false;
  Function<Event, Reason> holds = event -> null;
  IntFunction<Event> parts = SimulatedRoute::part;
  Runnable onCrash = this::start;
  List<String> compare = List.of("quantity");
  String storeSettings = "query";
  long slowestCommit = 3;
  long memory = 12_000_000;

  /** When a person, or a loss that the ledger does not know of, has allowed one more repeat. */
  final List<Long> mishaps = new ArrayList<>();

  /** Null for parts that are posted just as they are given. */
  Station station;

  private boolean woken;

  SimulatedRoute(long seed, Policy policy, PlantBehaviour plant) {
    this.random = new SplittableRandom(seed);
    this.policy = policy;
    this.store = new SimulatedStore(time, plant, random);
    this.target = new SimulatedTarget(time, policy, plant, store, random);
    this.invariants = new Invariants(policy, store, reached);
    target.beforeSend =
        write -> {
          mayCrash(Point.BEFORE_WRITE);
          invariants.atSend(ledger, write);
        };
    target.afterSend = event -> mayCrash(Point.AFTER_WRITE);
  }

  static Event part(int number) {
    return PARTS.computeIfAbsent(number, first -> Events.part(number).event());
  }

  void start() {
    time.monotonicOffset = random.nextLong(-1_000_000_000, 1_000_000_000);
    ledger.beforeCommit =
        () -> {
          mayCrash(Point.BEFORE_COMMIT);
          time.pass(random.nextLong(random.nextInt(20) == 0 ? slowestCommit : 2));
        };
    ledger.afterCommit =
        changes -> {
          invariants.atCommit(ledger, changes);
          mayCrash(Point.AFTER_COMMIT);
        };
    loop =
        new RouteLoop(
            route(), ledger, new SharedProbe(), memory, time, random.split(), () -> woken = true);
  }

  Route route() {
    StoreFields fields = new StoreFields(compare, store.keys == null ? null : SimulatedStore.KEY);
    return new Route(
        "parts", target, policy.hasStore() ? store : null, fields, storeSettings, policy);
  }

  /** Pauses or resumes the route. The loop takes that in at its next step. */
  void setPaused(boolean paused) {
    if (paused) {
      Invariants.require(loop.pause().getNow(true), "a request is taken", paused);
      return;
    }
    long askedAt = time.now();
    CompletableFuture<Optional<ResumeResult>> resumed = loop.resume();
    Invariants.require(!resumed.isDone(), "a request is taken", paused);
    // A crash can lose the answer, and not the effect.
    if (!ledger.checkpoint().paused()
        && incidents().stream().noneMatch(Incident.Kind::needsResume)) {
      mishaps.add(askedAt);
    }
  }

  void kill() {
    loop = null;
    target.agentDied();
    store.agentDied();
  }

  /** Puts a new ledger or an old copy in place, while the agent is down. Nobody tells the agent. */
  void replaceLedger(MemoryLedger other) {
    mishaps.add(time.now());
    use(other);
  }

  /** The PC dies, and another starts with a new ledger. */
  void rebuild() {
    kill();
    replaceLedger(MemoryLedger.bornAt(time.wall()));
    start();
  }

  /** Restores a backup, while the agent is down. */
  void restore(MemoryLedger backup) {
    new RouteRecovery(route(), backup, time.wall())
        .restored(Instant.ofEpochMilli(time.wall()), progress -> {});
    use(backup);
  }

  /** Puts a ledger in place that knows that it last ran on another PC. */
  void moveHere(MemoryLedger copy) {
    new RouteRecovery(route(), copy, time.wall()).moved("another");
    use(copy);
  }

  private void use(MemoryLedger other) {
    ledger = other;
    invariants.ledgerReplaced(other);
  }

  private void mayCrash(Point point) {
    if (crashes.test(point)) {
      reached.add("crash " + point);
      throw new Crash();
    }
  }

  void offer(Event event) {
    Reason reason = holds.apply(event);
    if (reason == null) {
      ledger.record(event);
    } else {
      ledger.hold(event, reason);
    }
  }

  void enterByHand(Event part) {
    store.store(part, 1);
    invariants.doubledByOthers.add(part.actionId());
  }

  /** Records new parts of another station, and returns them. */
  List<Event> make(String source, int count) {
    int first = made.size();
    IntFunction<Event> usual = parts;
    parts =
        number ->
            Events.read(
                    "{'source':'%s','id':'B17-%d','type':'part.completed','data':{'serial':'07%2$08d','quantity':1}}"
                        .formatted(source, number))
                .event();
    make(count);
    parts = usual;
    return List.copyOf(made.subList(first, made.size()));
  }

  /** Records new parts, and returns the last. */
  Event make(int count) {
    for (int i = 0; i < count; i++) {
      Event part = parts.apply(made.size());
      made.add(station == null ? part : station.first(part, time.wall()));
      offer(made.get(made.size() - 1));
    }
    return made.get(made.size() - 1);
  }

  void run(Duration duration) {
    run(duration.toMillis(), Math.max(policy.syncDelay() / 10, duration.toMillis() / 20_000));
  }

  /**
   * Lets time pass.
   *
   * @param tick the longest that the loop waits between steps when nothing wakes it
   */
  void run(long duration, long tick) {
    int withoutPause = 0;
    for (long end = time.now() + duration; time.now() < end; ) {
      long pause = tick;
      try {
        woken = false;
        long wanted = loop == null ? tick : loop.step();
        pause = woken ? 0 : Math.min(wanted, tick);
      } catch (Crash e) {
        kill();
        onCrash.run();
      }
      withoutPause = pause == 0 ? withoutPause + 1 : 0;
      Invariants.require(withoutPause < 5_000, "the loop comes to rest", time.now());
      time.pass(Math.min(Math.min(pause, time.untilNext()), Math.max(0, end - time.now())));
    }
  }

  /** A decision on the case as it stands now, to be given later. */
  PendingDecision decision(Event event, Decision decision) {
    Delivery delivery = ledger.events.get(ledger.indexes.get(event.actionId()));
    EvidenceToken seen = EvidenceToken.of("pc1", delivery, delivery.history());
    return new PendingDecision(
        delivery.position(),
        new HistoryEvent.Decided(
            decision,
            "reviewer",
            false,
            HistoryEvent.Decided.Channel.API,
            "why",
            null,
            seen.digest(),
            null));
  }

  /** Decides the case as it stands now, and returns whether that was applied. */
  boolean decide(Event event, Decision decision) {
    CompletableFuture<Boolean> applied = loop.decide(List.of(decision(event, decision))).get(0);
    run(5_000, 50);
    return applied.getNow(false);
  }

  long count(State state) {
    return ledger.checkpoint().tally(ledger.recorded()).get(state);
  }

  History history(Event event) {
    return ledger.history(event.actionId());
  }

  List<Reason> cases() {
    return ledger.events.stream()
        .map(delivery -> delivery.history().status().reason())
        .filter(Objects::nonNull)
        .toList();
  }

  List<Incident.Kind> incidents() {
    return ledger.checkpoint().incidents().stream().map(Incident::kind).toList();
  }

  long countedTwice() {
    return made.stream().filter(event -> store.counted(event.actionId()) > 1).count();
  }
}
