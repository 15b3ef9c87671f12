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
import linetally.agent.event.Event;
import linetally.agent.operation.incident.Incident;
import linetally.agent.review.Case;
import linetally.agent.rules.Decision;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import linetally.agent.simulation.FaultPlan.Fault;
import linetally.agent.support.Async;

/** One seed: a route, a plant, a spell of faults, and then calm in which everything must settle. */
final class FaultRun {
  private static final long LENGTH = 40 * SYNC_DELAY;
  private static final long LITTLE_MEMORY = 15_000;
  private static final String OTHER_STATION = "line3/st50";

  /**
   * After the faults, each part is stored or held within so many sync delays, and three for each.
   */
  private static final int SETTLES_WITHIN = 100;

  private final SplittableRandom random;
  private final SimulatedRoute route;
  private final FaultPlan plan;

  /** Null if the next ledger is a new one. */
  private MemoryLedger backup;

  private boolean rollBack;
  private boolean calm;
  private boolean dropsStation;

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
    Invariants.require(
        !route.incidents().contains(Incident.Kind.NO_PROGRESS),
        "a route at rest says so",
        route.incidents());
    FinalCheck check = new FinalCheck(plan, route);
    route.made.forEach(check::run);
    if (plan.declaredTruly()
        && plan.policy().checksPath()
        && plan.keepsEntries()
        && !plan.faults().contains(Fault.WRONG_DATABASE)) {
      new RepeatJudge(route).run();
    }
    return route.reached;
  }

  private void prepare() {
    route.station = plan.station();
    route.ledger = MemoryLedger.bornAt(route.time.wall());
    if (plan.byKey()) {
      shareKeys();
    }
    route.store.batchSize = random.nextBoolean() ? 100 : 2;
    route.store.slowest = random.nextBoolean() ? 20 : 2 * SYNC_DELAY;
    route.slowestCommit = random.nextBoolean() ? 3 : SYNC_DELAY;
    route.memory = random.nextInt(4) == 0 ? LITTLE_MEMORY : route.memory;
    route.ledger.page = random.nextBoolean() ? 256 : 3;
    route.target.catchUpPace =
        random.nextBoolean()
            ? 0
            : random.nextLong(random.nextBoolean() ? SYNC_DELAY / 2 : 3 * SYNC_DELAY);
    route.compare =
        switch (random.nextInt(4)) {
          case 0 -> null;
          case 1 -> List.of();
          default -> route.compare;
        };
    route.target.lag = random.nextLong(SYNC_DELAY / 2);
    double faulty = random.nextDouble(0.3);
    List<WriteFault> possible = List.copyOf(plan.writeFaults());
    route.target.faults =
        event -> {
          if (dropsStation && event.fields().source().equals(OTHER_STATION)) {
            return WriteFault.DROPPED;
          }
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
                Reason.OVERLAP,
                Reason.HISTORY_LOST);
    int shift = random.nextInt(30);
    route.holds =
        event ->
            Iterables.get(
                holds, Math.floorMod(event.actionId().text().hashCode() + shift, 30), null);
    route.onCrash = this::restartLater;
    for (int i = 0; i < 10; i++) {
      int count = random.nextInt(100) == 0 ? 80 : 1 + random.nextInt(4);
      boolean other = random.nextInt(3) == 0;
      route.time.after(
          random.nextLong(LENGTH),
          () -> {
            if (other) {
              route.make(OTHER_STATION, count);
            } else {
              route.make(count);
            }
          });
    }
    for (Fault fault : plan.faults()) {
      for (int i = random.nextInt(fault == Fault.A_PERSON_DECIDES ? 6 : 2); i >= 0; i--) {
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
    if (plan.faults().contains(Fault.LEDGER_ROLLS_BACK)) {
      // A ledger that has lost one of two parts with one key cannot know whose an entry is.
      return;
    }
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
      case CONSUMER_STALLS -> {
        long until = route.time.now() + length * (1 + random.nextInt(6));
        route.target.stalledUntil = Math.max(route.target.stalledUntil, until);
      }
      case STATION_DROPPED -> dropsStation = true;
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
        backup = random.nextInt(4) == 0 ? null : route.ledger.copy();
        route.time.after(
            length,
            () -> {
              rollBack = !calm;
              killSoon();
            });
      }
      case A_PERSON_DECIDES -> {
        int oneIn = 1 + random.nextInt(3);
        List.copyOf(route.ledger.events).stream()
            .filter(delivery -> random.nextInt(oneIn) == 0)
            .forEach(
                delivery -> Case.of(delivery, "pc1").ifPresent(held -> decide(held, length / 2)));
      }
      case ENTERED_BY_HAND ->
          List.copyOf(route.ledger.events).stream()
              .filter(one -> one.history().inDoubt() && one.history().status().reason() != null)
              .filter(
                  one -> route.store.counted(one.event().actionId()) == 0 && random.nextBoolean())
              .forEach(one -> route.enterByHand(one.event()));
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

  /**
   * The person picks any safe decision, a retry in a stall or for rework, and gives it late and
   * twice.
   */
  private void decide(Case held, long delay) {
    Event event = held.delivery().event();
    Decision any = held.decisions().get(random.nextInt(held.decisions().size()));
    boolean stalled = route.time.now() < route.target.stalledUntil;
    boolean rework = plan.byKey() && held.delivery().history().status().reason() == Reason.SAME_KEY;
    Decision decision =
        (stalled || rework) && held.decisions().contains(Decision.RETRY) ? Decision.RETRY : any;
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
            MemoryLedger old =
                backup == null ? MemoryLedger.bornAt(route.time.wall() + 1_000) : backup.copy();
            // A third of the time each, the agent is told by a restore, notices the copy, or knows
            // nothing.
            boolean restored =
                backup != null && (route.time.now() % 3 == 1 || !plan.noticesOldCopy());
            boolean told = restored || backup == null;
            if (restored) {
              route.restore(old);
            } else if (!told && route.time.now() % 3 == 2) {
              route.moveHere(old);
            } else {
              route.replaceLedger(old);
            }
            route.store.keys = plan.byKey() ? old : null;
            // The producers offer everything again, a little later.
            route.time.after(
                1,
                () ->
                    route.made.forEach(
                        part -> route.offer(plan.station().again(part, route.time.wall(), told))));
          }
          route.start();
        });
  }

  /** The faults stop, a person resumes the route, and a part comes now and then. */
  private void calmDown() {
    calm = true;
    route.run(15 * SYNC_DELAY, SYNC_DELAY);
    while (route.time.now() < route.target.busyUntil()) {
      route.run(route.target.busyUntil() - route.time.now(), SYNC_DELAY);
    }

    List<Event> owed =
        route.made.stream()
            .filter(part -> !dropsStation || !part.fields().source().equals(OTHER_STATION))
            .toList();
    long deadline = route.time.now() + (SETTLES_WITHIN + 3L * route.made.size()) * SYNC_DELAY;
    while (!owed.stream().allMatch(this::storedOrHeld)) {
      Invariants.require(
          route.time.now() < deadline,
          "each part is stored or held in time",
          owed.stream().filter(part -> !storedOrHeld(part)).findFirst().orElseThrow());
      resumeIfAsked();
      route.make(1);
      route.run(5 * SYNC_DELAY, SYNC_DELAY / 2);
    }
    // An attempt counts only once a later part is seen, so a purged backlog needs many to reach its
    // cap.
    for (int round = 0; round < 300 && (round < 3 || moving()); round++) {
      resumeIfAsked();
      route.make(1);
      route.run(60 * SYNC_DELAY, 6 * SYNC_DELAY);
    }
    route.run(Duration.ofHours(2).toMillis(), Duration.ofMinutes(5).toMillis());
  }

  private void resumeIfAsked() {
    if (route.ledger.checkpoint().paused()
        || route.incidents().stream().anyMatch(Incident.Kind::needsResume)) {
      route.setPaused(false);
    }
  }

  private boolean storedOrHeld(Event part) {
    DeliveryStatus status = route.history(part).status();
    return route.store.counted(part.actionId()) > 0 || status.reason() != null || status.settled();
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
                    "%s (%s) counted %d %s%n%s"
                        .formatted(
                            delivery.event().fields().id(),
                            SimulatedStore.serial(delivery.event()),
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
