package linetally.agent.simulation;

import static linetally.agent.simulation.FaultPlan.SYNC_DELAY;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.delivery.PendingDecision;
import linetally.agent.delivery.recovery.RouteRecovery;
import linetally.agent.event.Event;
import linetally.agent.review.Case;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import linetally.agent.simulation.FaultPlan.Fault;
import linetally.agent.support.Async;

/** One seed: a route, a plant, a spell of faults, and then calm in which everything must settle. */
final class FaultRun {
  private static final long LENGTH = 40 * SYNC_DELAY;

  private final SplittableRandom random;
  private final SimulatedRoute route;
  private final FaultPlan plan;
  private MemoryLedger backup = new MemoryLedger();
  private boolean rollBack;
  private boolean calm;

  FaultRun(long seed) {
    random = new SplittableRandom(seed);
    plan = FaultPlan.of(random);
    route =
        new SimulatedRoute(
            random.nextLong(),
            plan.policy(),
            plan.declaredTruly() ? PlantBehaviour.of(plan.policy()) : PlantBehaviour.ANY);
  }

  /** Runs the seed, and returns what it reached. */
  Set<String> run() {
    prepare();
    route.start();
    route.run(LENGTH, SYNC_DELAY / 3);
    calmDown();
    Invariants.require(!moving(), "everything settles", route.ledger.checkpoint().counts());
    route.made.forEach(new FinalCheck(plan, route)::run);
    return route.reached;
  }

  private void prepare() {
    if (plan.byKey()) {
      shareKeys();
    }
    route.store.batchSize = random.nextBoolean() ? 100 : 2;
    route.store.slowest = random.nextBoolean() ? 20 : 2 * SYNC_DELAY;
    route.slowestCommit = random.nextBoolean() ? 3 : SYNC_DELAY;
    route.memory = random.nextInt(4) == 0 ? 1_500 : route.memory;
    route.ledger.page = random.nextBoolean() ? 256 : 3;
    route.target.lag = random.nextLong(SYNC_DELAY / 2);
    double faulty = random.nextDouble(0.3);
    List<WriteFault> possible = List.copyOf(plan.writeFaults());
    route.target.faults =
        event -> {
          WriteFault fault =
              calm || possible.isEmpty() || random.nextDouble() >= faulty
                  ? WriteFault.NONE
                  : possible.get(random.nextInt(possible.size()));
          route.reached.add("write " + fault);
          return fault;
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
    for (Fault fault : plan.faults()) {
      for (int i = random.nextInt(2); i >= 0; i--) {
        route.time.after(
            random.nextLong(LENGTH), () -> inject(fault, random.nextLong(10 * SYNC_DELAY)));
      }
    }
  }

  /**
   * Some parts have the serial of an earlier one, and some were booked by hand before they came.
   */
  private void shareKeys() {
    route.store.keys = route.ledger;
    route.parts =
        number -> {
          Event part =
              Events.part(
                      number, !calm && random.nextInt(4) == 0 ? random.nextInt(number + 1) : number)
                  .event();
          if (!calm
              && random.nextInt(8) == 0
              && route.made.stream()
                  .noneMatch(
                      made -> SimulatedStore.serial(made).equals(SimulatedStore.serial(part)))) {
            route.store.bookByHand(part);
            route.invariants.bookedByHand.add(SimulatedStore.serial(part));
          }
          return part;
        };
  }

  private void inject(Fault fault, long length) {
    if (calm) {
      return;
    }
    route.reached.add("fault " + fault);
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
                  route.setPaused(on);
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
    route.time.after(
        delay,
        () -> {
          if (route.loop != null && route.ledger == ledger) {
            CompletableFuture<Boolean> applied =
                route.loop.decide(List.of(pending, pending)).get(0);
            Async.whenDone(
                applied,
                () ->
                    route.reached.add(applied.join() ? "decision " + decision : "stale decision"));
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
            boolean held = restored && !plan.faults().contains(Fault.PAUSE);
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
      route.setPaused(false);
      route.make(1);
      route.run(60 * SYNC_DELAY, 6 * SYNC_DELAY);
    }
    route.run(Duration.ofHours(2).toMillis(), Duration.ofMinutes(5).toMillis());
  }

  private boolean moving() {
    return Stream.of(State.READY, State.SENDING, State.ACCEPTED, State.UNKNOWN)
        .anyMatch(state -> route.count(state) > 0);
  }

  /** The route and every history, for whoever has to find out why a seed fails. */
  String story() {
    return "%s%n%s%n".formatted(plan, route.ledger.checkpoint())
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
