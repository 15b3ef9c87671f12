package linetally.agent.simulation;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.delivery.PendingDecision;
import linetally.agent.delivery.recovery.RouteRecovery;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.review.Case;
import linetally.agent.rules.Decision;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Policy.Confidence;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;

/** One seed: a route, a plant, a spell of faults, and then calm in which everything must settle. */
final class FaultRun {
  private static final long SYNC_DELAY = 1_000;
  private static final long LENGTH = 40 * SYNC_DELAY;

  /** Faults that last a while, or strike the agent's PC. */
  enum Fault {
    LINK_DOWN,
    CONSUMER_STALLS,
    STORE_DOWN,
    WRONG_DATABASE,
    PURGE,
    CLOCK_STEPS,
    KILL,
    LEDGER_ROLLS_BACK,
    TARGET_CHANGES,
    PAUSE,
    A_PERSON_DECIDES
  }

  private final SplittableRandom random;
  private final SimulatedRoute route;
  private final boolean declaredTruly;
  private final Set<WriteFault> writeFaults = EnumSet.noneOf(WriteFault.class);
  private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
  private final Set<ActionId> doubledByOthers = new HashSet<>();
  private MemoryLedger backup = new MemoryLedger();
  private boolean rollBack;
  private boolean calm;

  FaultRun(long seed) {
    random = new SplittableRandom(seed);
    Policy policy = policy();
    declaredTruly = !policy.resends() || !policy.hasStore() || random.nextInt(5) > 0;
    route =
        new SimulatedRoute(
            random.nextLong(),
            policy,
            declaredTruly ? PlantBehaviour.of(policy) : new PlantBehaviour(0, false, false, false));
    // Each seed has only some of the faults, so that no one of them hides the others.
    Arrays.stream(WriteFault.values())
        .filter(fault -> random.nextInt(5) < 2)
        .forEach(writeFaults::add);
    Arrays.stream(Fault.values()).filter(fault -> random.nextInt(5) < 2).forEach(faults::add);
    if (!declaredTruly
        || writeFaults.contains(WriteFault.DELIVERED_TWICE)
        || faults.contains(Fault.A_PERSON_DECIDES)) {
      // A store that forgets cannot show a duplicate.
      faults.remove(Fault.PURGE);
    }
    if (!policy.deduplicatesForever() || !declaredTruly) {
      // Without a deduplicating receiver, a ledger that went back is caught only if the store shows
      // what it sent.
      if (!policy.hasStore()
          || !declaredTruly
          || faults.contains(Fault.PURGE)
          || faults.contains(Fault.WRONG_DATABASE)) {
        faults.remove(Fault.LEDGER_ROLLS_BACK);
      }
    }
  }

  private Policy policy() {
    int kind = random.nextInt(9);
    long deduplicates = kind == 0 || kind == 1 ? Policy.FOREVER : kind == 2 ? 30 * SYNC_DELAY : 0;
    Confidence confidence =
        switch (kind) {
          case 3, 4 -> Confidence.ORDERED;
          case 5, 6 -> Confidence.BOUNDED;
          case 7 -> Confidence.PRESENCE;
          default -> random.nextInt(kind == 8 ? 2 : 6) == 0 ? Confidence.NONE : Confidence.PRESENCE;
        };
    boolean mqtt = kind != 2 && confidence != Confidence.NONE && random.nextBoolean();
    return new Policy(
        deduplicates,
        mqtt,
        confidence,
        SYNC_DELAY,
        Policy.FOREVER,
        deduplicates == Policy.FOREVER ? 10 : 2 + random.nextInt(2),
        random.nextBoolean() ? 500 : 1 + random.nextInt(10),
        3 * SYNC_DELAY,
        10 * SYNC_DELAY);
  }

  /** Runs the seed, and returns what it reached. */
  Set<String> run() {
    plan();
    route.start();
    route.run(LENGTH, SYNC_DELAY / 3);
    calmDown();
    check();
    return route.reached;
  }

  private void plan() {
    route.store.batchSize = random.nextBoolean() ? 100 : 2;
    route.store.slowest = random.nextBoolean() ? 20 : 2 * SYNC_DELAY;
    route.slowestCommit = random.nextBoolean() ? 3 : SYNC_DELAY;
    route.memory = random.nextInt(4) == 0 ? 1_500 : route.memory;
    route.ledger.page = random.nextBoolean() ? 256 : 3;
    route.target.lag = random.nextLong(SYNC_DELAY / 2);
    double faulty = random.nextDouble(0.3);
    List<WriteFault> possible = List.copyOf(writeFaults);
    route.target.faults =
        event -> {
          WriteFault fate =
              calm || possible.isEmpty() || random.nextDouble() >= faulty
                  ? WriteFault.NONE
                  : possible.get(random.nextInt(possible.size()));
          route.reached.add("fate " + fate);
          if (fate == WriteFault.DELIVERED_TWICE) {
            doubledByOthers.add(event.actionId());
          }
          return fate;
        };
    double crashRate = random.nextBoolean() ? 0 : 0.02;
    route.crashes = point -> !calm && random.nextDouble() < crashRate;
    List<Reason> holds =
        random.nextBoolean()
            ? List.of()
            : List.of(
                Reason.CONFLICT,
                Reason.AMBIGUOUS,
                Reason.UNREADABLE,
                Reason.SAME_KEY,
                Reason.OVERLAP);
    int shift = random.nextInt(30);
    route.holds =
        event ->
            Iterables.get(
                holds, Math.floorMod(event.actionId().text().hashCode() + shift, 30), null);
    route.onCrash = this::restartLater;
    for (int i = 0; i < 10; i++) {
      int count = random.nextInt(100) == 0 ? 80 : 1 + random.nextInt(4);
      route.time.after(random.nextLong(LENGTH), () -> route.make(count));
    }
    for (Fault fault : faults) {
      for (int i = random.nextInt(2); i >= 0; i--) {
        route.time.after(
            random.nextLong(LENGTH), () -> inject(fault, random.nextLong(10 * SYNC_DELAY)));
      }
    }
  }

  private void inject(Fault fault, long length) {
    if (calm) {
      return;
    }
    route.reached.add("trouble " + fault);
    switch (fault) {
      case LINK_DOWN -> during(length, route.target::setDown);
      case STORE_DOWN -> during(length, on -> route.store.down = on);
      case WRONG_DATABASE -> during(length, on -> route.store.wrongDatabase = on);
      case CONSUMER_STALLS -> route.target.stalledUntil = route.time.now() + length;
      case PURGE -> route.store.purgeOlderThan(length / 10);
      case CLOCK_STEPS ->
          route.time.wallOffset =
              random.nextBoolean()
                  ? Instant.parse("2000-01-01T00:00:00Z").toEpochMilli()
                  : route.time.wallOffset + random.nextLong(-7_200_000, 7_200_000);
      case KILL -> killSoon();
      case TARGET_CHANGES -> {
        route.target.destination += "'";
        killSoon();
      }
      case LEDGER_ROLLS_BACK -> {
        backup = random.nextInt(4) == 0 ? new MemoryLedger() : route.ledger.copy();
        route.time.after(
            length,
            () -> {
              rollBack = !calm;
              killSoon();
            });
      }
      case A_PERSON_DECIDES ->
          List.copyOf(route.ledger.events)
              .forEach(
                  delivery -> Case.of(delivery, "pc1").ifPresent(held -> decide(held, length / 2)));
      case PAUSE ->
          during(
              length,
              on -> {
                if (route.loop != null) {
                  var unused = on ? route.loop.pause() : route.loop.resume();
                }
              });
    }
  }

  /** The person picks any of the safe decisions, right or wrong, and gives it late and twice. */
  private void decide(Case held, long delay) {
    Event event = held.delivery().event();
    Decision decision = held.decisions().get(random.nextInt(held.decisions().size()));
    PendingDecision pending = route.decision(event, decision);
    MemoryLedger ledger = route.ledger;
    if (decision == Decision.RETRY) {
      doubledByOthers.add(event.actionId());
    }
    route.time.after(
        delay,
        () -> {
          if (route.loop != null && route.ledger == ledger) {
            var unused =
                route
                    .loop
                    .decide(List.of(pending, pending))
                    .get(0)
                    .thenAccept(
                        applied ->
                            route.reached.add(applied ? "decision " + decision : "stale decision"));
          }
        });
  }

  private void during(long length, Consumer<Boolean> fault) {
    fault.accept(true);
    route.time.after(length, () -> fault.accept(false));
  }

  private void killSoon() {
    Predicate<SimulatedRoute.Point> usual = route.crashes;
    route.crashes =
        point -> {
          route.crashes = usual;
          return !calm;
        };
  }

  private void restartLater() {
    route.time.after(
        random.nextLong(3 * SYNC_DELAY),
        () -> {
          if (rollBack) {
            rollBack = false;
            MemoryLedger old = backup.copy();
            // A third of the time each, the agent is told by a restore, notices the copy, or knows
            // nothing.
            boolean restored = route.time.now() % 3 == 1;
            RouteRecovery recovery = new RouteRecovery(route.route(), old, route.time.wall());
            if (restored) {
              recovery.restored(Instant.ofEpochMilli(route.time.wall()), progress -> {});
            } else if (route.time.now() % 3 == 2) {
              recovery.moved("another");
            }
            route.replaceLedger(old);
            // A restore holds the producers' repeats, unless a person resumes the route too soon.
            boolean held = restored && !faults.contains(Fault.PAUSE);
            if (!route.policy.deduplicatesForever() && !held) {
              route.target.drainWithin(SYNC_DELAY - 1);
            }
            // The producers offer everything again, a little later.
            route.time.after(1, () -> route.made.forEach(route::offer));
          }
          route.start();
        });
  }

  /** The faults stop, a person resumes the route, and a part comes now and then. */
  private void calmDown() {
    calm = true;
    route.run(15 * SYNC_DELAY, SYNC_DELAY);
    // An attempt counts only once a later part is seen, so a purged backlog needs many to reach its
    // cap.
    for (int round = 0; round < 300 && (round < 3 || moving()); round++) {
      var unused = route.loop.resume();
      route.make(1);
      route.run(60 * SYNC_DELAY, 6 * SYNC_DELAY);
    }
    route.run(Duration.ofHours(2).toMillis(), Duration.ofMinutes(5).toMillis());
  }

  private boolean moving() {
    return Stream.of(State.READY, State.SENDING, State.ACCEPTED, State.UNKNOWN)
        .anyMatch(state -> route.count(state) > 0);
  }

  private void check() {
    Invariants.require(!moving(), "everything settles", route.ledger.checkpoint().counts());
    for (Event event : route.made) {
      int counted = route.store.counted(event.actionId());
      History history = route.history(event);
      Reason reason = history.status().reason();
      boolean closed =
          history.status().settled() && !history.decisions().isEmpty() && history.retry() == null;
      Invariants.require(
          counted > 0 || reason != null || closed, "no part is silently lost", event);
      Invariants.require(
          history.decisions().stream().map(HistoryEvent.Decided::evidence).distinct().count()
              == history.decisions().size(),
          "a decision works once",
          event);
      if (route.policy.hasStore() && history.status().state() == State.CANCELLED) {
        Invariants.require(counted == 0, "a cancelled event that lands becomes a case", event);
      }
      if (counted > 1) {
        Invariants.require(
            !declaredTruly || doubledByOthers.contains(event.actionId()),
            "no part is counted twice",
            event);
        boolean knowinglyClosed =
            closed && history.shown() != null && history.shown().result().count() == counted;
        Invariants.require(
            reason == Reason.DUPLICATE || knowinglyClosed || !route.policy.hasStore(),
            "every duplicate becomes a case",
            event);
        route.reached.add(
            declaredTruly ? "duplicate by others" : "duplicate by a false declaration");
      }
      if (reason != null
          && reason.isDoubt()
          && route.policy.hasStore()
          && !faults.contains(Fault.PURGE)) {
        Invariants.require(counted == 0, "a case closes when its entry appears", event);
      }
      if (route.policy.deduplicatesForever() && declaredTruly && history.decisions().isEmpty()) {
        Invariants.require(
            reason != Reason.NOT_SEEN
                && reason != Reason.STORE_UNREACHABLE
                && reason != Reason.NO_LOOKUP,
            "a deduplicating route mends what was lost",
            event);
      }
    }
  }

  /** The route and every history, for whoever has to find out why a seed fails. */
  String story() {
    return "%s, declared truly: %s%n%s %s%n%s%n"
            .formatted(route.policy, declaredTruly, writeFaults, faults, route.ledger.checkpoint())
        + route.ledger.events.stream()
            .map(
                delivery ->
                    "%s counted %d %s%n%s"
                        .formatted(
                            delivery.event().fields().id(),
                            route.store.counted(delivery.event().actionId()),
                            delivery.row(),
                            delivery.history().entries().stream()
                                .map(
                                    entry ->
                                        "  " + entry.at().millis() + " " + entry.event() + "\n")
                                .collect(Collectors.joining())))
            .collect(Collectors.joining());
  }
}
