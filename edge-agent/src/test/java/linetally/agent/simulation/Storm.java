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
import linetally.agent.delivery.Proposal;
import linetally.agent.delivery.Restoration;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.review.Case;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Fact;
import linetally.agent.rules.History;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Policy.Confidence;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;

/** One seed: a route, a plant, a spell of faults, and then calm in which everything must settle. */
final class Storm {
  private static final long SYNC_DELAY = 1_000;
  private static final long LENGTH = 40 * SYNC_DELAY;

  /** Faults that last a while, or strike the agent's PC. */
  enum Trouble {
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
  private final World world;
  private final boolean declaredTruly;
  private final Set<Fate> fates = EnumSet.noneOf(Fate.class);
  private final Set<Trouble> troubles = EnumSet.noneOf(Trouble.class);
  private final Set<ActionId> doubledByOthers = new HashSet<>();
  private MemoryLedger backup = new MemoryLedger();
  private boolean rollBack;
  private boolean calm;

  Storm(long seed) {
    random = new SplittableRandom(seed);
    Policy policy = policy();
    declaredTruly = !policy.resends() || !policy.hasStore() || random.nextInt(5) > 0;
    world =
        new World(
            random.nextLong(),
            policy,
            declaredTruly ? Truth.of(policy) : new Truth(0, false, false, false));
    // Each seed has only some of the faults, so that no one of them hides the others.
    Arrays.stream(Fate.values()).filter(fate -> random.nextInt(5) < 2).forEach(fates::add);
    Arrays.stream(Trouble.values()).filter(trouble -> random.nextInt(5) < 2).forEach(troubles::add);
    if (!declaredTruly
        || fates.contains(Fate.DELIVERED_TWICE)
        || troubles.contains(Trouble.A_PERSON_DECIDES)) {
      // A store that forgets cannot show a duplicate.
      troubles.remove(Trouble.PURGE);
    }
    if (!policy.deduplicatesForever() || !declaredTruly) {
      // Without a deduplicating receiver, a ledger that went back is caught only if the store shows
      // what it sent.
      if (!policy.hasStore()
          || !declaredTruly
          || troubles.contains(Trouble.PURGE)
          || troubles.contains(Trouble.WRONG_DATABASE)) {
        troubles.remove(Trouble.LEDGER_ROLLS_BACK);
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
    world.start();
    world.run(LENGTH, SYNC_DELAY / 3);
    calmDown();
    check();
    return world.reached;
  }

  private void plan() {
    world.receiver.batchSize = random.nextBoolean() ? 100 : 2;
    world.receiver.slowest = random.nextBoolean() ? 20 : 2 * SYNC_DELAY;
    world.slowestCommit = random.nextBoolean() ? 3 : SYNC_DELAY;
    world.memory = random.nextInt(4) == 0 ? 1_500 : world.memory;
    world.ledger.page = random.nextBoolean() ? 256 : 3;
    world.path.lag = random.nextLong(SYNC_DELAY / 2);
    double faulty = random.nextDouble(0.3);
    List<Fate> possible = List.copyOf(fates);
    world.path.fates =
        event -> {
          Fate fate =
              calm || possible.isEmpty() || random.nextDouble() >= faulty
                  ? Fate.FINE
                  : possible.get(random.nextInt(possible.size()));
          world.reached.add("fate " + fate);
          if (fate == Fate.DELIVERED_TWICE) {
            doubledByOthers.add(event.actionId());
          }
          return fate;
        };
    double crashRate = random.nextBoolean() ? 0 : 0.02;
    world.crashes = point -> !calm && random.nextDouble() < crashRate;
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
    world.holds =
        event ->
            Iterables.get(
                holds, Math.floorMod(event.actionId().text().hashCode() + shift, 30), null);
    world.onCrash = this::restartLater;
    for (int i = 0; i < 10; i++) {
      int count = random.nextInt(100) == 0 ? 80 : 1 + random.nextInt(4);
      world.time.after(random.nextLong(LENGTH), () -> world.make(count));
    }
    for (Trouble trouble : troubles) {
      for (int i = random.nextInt(2); i >= 0; i--) {
        world.time.after(
            random.nextLong(LENGTH), () -> strike(trouble, random.nextLong(10 * SYNC_DELAY)));
      }
    }
  }

  private void strike(Trouble trouble, long length) {
    if (calm) {
      return;
    }
    world.reached.add("trouble " + trouble);
    switch (trouble) {
      case LINK_DOWN -> during(length, world.path::setDown);
      case STORE_DOWN -> during(length, on -> world.receiver.down = on);
      case WRONG_DATABASE -> during(length, on -> world.receiver.wrongDatabase = on);
      case CONSUMER_STALLS -> world.path.stalledUntil = world.time.now() + length;
      case PURGE -> world.receiver.purgeOlderThan(length / 10);
      case CLOCK_STEPS ->
          world.time.wallOffset =
              random.nextBoolean()
                  ? Instant.parse("2000-01-01T00:00:00Z").toEpochMilli()
                  : world.time.wallOffset + random.nextLong(-7_200_000, 7_200_000);
      case KILL -> killSoon();
      case TARGET_CHANGES -> {
        world.path.destination += "'";
        killSoon();
      }
      case LEDGER_ROLLS_BACK -> {
        backup = random.nextInt(4) == 0 ? new MemoryLedger() : world.ledger.copy();
        world.time.after(
            length,
            () -> {
              rollBack = !calm;
              killSoon();
            });
      }
      case A_PERSON_DECIDES ->
          List.copyOf(world.ledger.events)
              .forEach(
                  recorded -> Case.of(recorded, "pc1").ifPresent(held -> decide(held, length / 2)));
      case PAUSE ->
          during(
              length,
              on -> {
                if (world.loop != null) {
                  var unused = on ? world.loop.pause() : world.loop.resume();
                }
              });
    }
  }

  /** The person picks any of the safe decisions, right or wrong, and gives it late and twice. */
  private void decide(Case held, long delay) {
    Event event = held.recorded().event();
    Decision decision = held.decisions().get(random.nextInt(held.decisions().size()));
    Proposal proposal = world.proposal(event, decision);
    MemoryLedger ledger = world.ledger;
    if (decision == Decision.RETRY) {
      doubledByOthers.add(event.actionId());
    }
    world.time.after(
        delay,
        () -> {
          if (world.loop != null && world.ledger == ledger) {
            var unused =
                world
                    .loop
                    .decide(List.of(proposal, proposal))
                    .get(0)
                    .thenAccept(
                        applied ->
                            world.reached.add(applied ? "decision " + decision : "stale decision"));
          }
        });
  }

  private void during(long length, Consumer<Boolean> fault) {
    fault.accept(true);
    world.time.after(length, () -> fault.accept(false));
  }

  private void killSoon() {
    Predicate<World.Point> usual = world.crashes;
    world.crashes =
        point -> {
          world.crashes = usual;
          return !calm;
        };
  }

  private void restartLater() {
    world.time.after(
        random.nextLong(3 * SYNC_DELAY),
        () -> {
          if (rollBack) {
            rollBack = false;
            MemoryLedger old = backup.copy();
            // A third of the time each, the agent is told by a restore, notices the copy, or knows
            // nothing.
            boolean restored = world.time.now() % 3 == 1;
            if (restored) {
              long unused =
                  new Restoration(
                          world.route(),
                          old,
                          Instant.ofEpochMilli(world.time.wall()),
                          world.time.wall())
                      .run(progress -> {});
            } else if (world.time.now() % 3 == 2) {
              Restoration.moved(world.route(), old, "another", world.time.wall());
            }
            world.replaceLedger(old);
            // A restore holds the producers' repeats, unless a person resumes the route too soon.
            boolean held = restored && !troubles.contains(Trouble.PAUSE);
            if (!world.policy.deduplicatesForever() && !held) {
              world.path.drainWithin(SYNC_DELAY - 1);
            }
            // The producers offer everything again, a little later.
            world.time.after(1, () -> world.made.forEach(world::offer));
          }
          world.start();
        });
  }

  /** The faults stop, a person resumes the route, and a part comes now and then. */
  private void calmDown() {
    calm = true;
    world.run(15 * SYNC_DELAY, SYNC_DELAY);
    // An attempt counts only once a later part is seen, so a purged backlog needs many to reach its
    // cap.
    for (int round = 0; round < 300 && (round < 3 || moving()); round++) {
      var unused = world.loop.resume();
      world.make(1);
      world.run(60 * SYNC_DELAY, 6 * SYNC_DELAY);
    }
    world.run(Duration.ofHours(2).toMillis(), Duration.ofMinutes(5).toMillis());
  }

  private boolean moving() {
    return Stream.of(State.READY, State.SENDING, State.ACCEPTED, State.UNKNOWN)
        .anyMatch(state -> world.count(state) > 0);
  }

  private void check() {
    Invariants.require(!moving(), "everything settles", world.ledger.progress().counts());
    for (Event event : world.made) {
      int counted = world.receiver.counted(event.actionId());
      History history = world.history(event);
      Reason reason = history.standing().reason();
      boolean closed =
          history.standing().settled() && !history.decisions().isEmpty() && history.retry() == null;
      Invariants.require(
          counted > 0 || reason != null || closed, "no part is silently lost", event);
      Invariants.require(
          history.decisions().stream().map(Fact.Decided::evidence).distinct().count()
              == history.decisions().size(),
          "a decision works once",
          event);
      if (world.policy.hasStore() && history.standing().state() == State.CANCELLED) {
        Invariants.require(counted == 0, "a cancelled event that lands becomes a case", event);
      }
      if (counted > 1) {
        Invariants.require(
            !declaredTruly || doubledByOthers.contains(event.actionId()),
            "no part is counted twice",
            event);
        boolean knowinglyClosed =
            closed && history.shown() != null && history.shown().finding().count() == counted;
        Invariants.require(
            reason == Reason.DUPLICATE || knowinglyClosed || !world.policy.hasStore(),
            "every duplicate becomes a case",
            event);
        world.reached.add(
            declaredTruly ? "duplicate by others" : "duplicate by a false declaration");
      }
      if (reason != null
          && reason.isDoubt()
          && world.policy.hasStore()
          && !troubles.contains(Trouble.PURGE)) {
        Invariants.require(counted == 0, "a case closes when its entry appears", event);
      }
      if (world.policy.deduplicatesForever() && declaredTruly && history.decisions().isEmpty()) {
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
            .formatted(world.policy, declaredTruly, fates, troubles, world.ledger.progress())
        + world.ledger.events.stream()
            .map(
                recorded ->
                    "%s counted %d %s%n%s"
                        .formatted(
                            recorded.event().fields().id(),
                            world.receiver.counted(recorded.event().actionId()),
                            recorded.listing(),
                            recorded.history().notes().stream()
                                .map(note -> "  " + note.at().millis() + " " + note.fact() + "\n")
                                .collect(Collectors.joining())))
            .collect(Collectors.joining());
  }
}
