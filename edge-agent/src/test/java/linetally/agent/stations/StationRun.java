package linetally.agent.stations;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.SourceChange;
import linetally.agent.operation.maintenance.LedgerGaps;
import linetally.agent.source.Declarations;
import linetally.agent.source.IdleTimes;
import linetally.agent.source.SourceContext;
import linetally.agent.source.StationCheck;

/**
 * One seed: a station, four minutes of troubles, and then calm in which the source must catch up.
 */
final class StationRun {
  static final long LENGTH = 240_000;
  private static final long CALM = 70_000;

  /** The line stands for the last part of the calm. */
  private static final long REST = 15_000;

  private static final long STEP = 250;
  private static final long LAG = 8_000;

  /** A quarter of the seeds have no trouble, or only orderly restarts. */
  enum Weather {
    CALM,
    RESTARTS,
    TROUBLE
  }

  private static final class Crash extends RuntimeException {
    private static final long serialVersionUID = 1;

    Crash() {
      super(null, null, false, false);
    }
  }

  final Weather weather;
  final Station station;

  /** Whether the station's total checks its source. */
  final boolean hasTotal;

  final Set<String> reached = new HashSet<>();
  private final SplittableRandom random;
  private final WayToStore delivery;
  private final GapWidths widths = new GapWidths();
  private final SimulatedClock clock = new SimulatedClock();
  private final List<StationFault> troubles = new ArrayList<>();
  private final Consumer<Supplier<String>> story;
  private MemorySourceLedger ledger = new MemorySourceLedger();
  private MemorySourceLedger ledgersOwn = new MemorySourceLedger();

  private Runnable restore = () -> {};
  private Station.Run run;
  private StationCheck check;
  private long startAt;
  private long pollAt;
  private long linkAt;
  private boolean crashes;
  private boolean rebuilt;

  /**
   * Plans it.
   *
   * @param story told what happens
   */
  StationRun(long seed, Consumer<Supplier<String>> story) {
    this.story = story;
    random = new SplittableRandom(seed);
    hasTotal = seed % 2 == 1;
    weather = Weather.values()[Math.min(2, random.nextInt(8))];
    station =
        switch (random.nextInt(13)) {
          case 0, 1 -> new HandshakeStation(random.split(), clock);
          case 2 -> new CounterStation(random.split(), clock);
          case 3 ->
              random.nextInt(4) == 0
                  ? new ScannerStation(random.split(), clock)
                  : new DeviceStation(random.split(), clock);
          case 4, 5, 6 -> new RequestStation(random.split(), clock);
          case 7 -> new StateStation(random.split(), clock);
          case 8 -> new ReportStation(random.split(), clock);
          case 9 -> new LogStation(random.split(), clock);
          default -> new FileStation(random.split(), clock);
        };
    delivery =
        random.nextInt(5) == 0
            ? new RealDelivery(random.nextLong(), clock)
            : new DeliveryModel(random.split());
    // Each seed has only some of the troubles, so that no one of them hides the others.
    Arrays.stream(StationFault.values())
        .filter(
            fault ->
                weather == Weather.TROUBLE
                    ? random.nextInt(4) == 0
                    : weather == Weather.RESTARTS && fault == StationFault.ORDERLY_RESTART)
        .forEach(troubles::add);
    if (troubles.contains(StationFault.LEDGER_RESTORED)) {
      // A restored ledger cannot know a record of which only a changed copy is left.
      troubles.remove(StationFault.SPREADSHEET_COPY);
    }
    if (troubles.contains(StationFault.LEDGER_RESTORED)
        || troubles.contains(StationFault.PC_REBUILT)) {
      // Only the ledger knows which times and numbers it has met.
      troubles.removeAll(List.of(StationFault.VALUES_MOVE, StationFault.NUMBERS_RESTART));
    }
    if (troubles.contains(StationFault.PC_REBUILT)) {
      // A new ledger cannot know which ids the old one gave.
      troubles.removeAll(
          List.of(
              StationFault.SETTINGS_CHANGE,
              StationFault.SPREADSHEET_COPY,
              StationFault.OLD_PERSISTENT_DATA));
    }
  }

  private void tell(Supplier<String> what) {
    story.accept(
        () -> "%7.2f %s".formatted((clock.wall() - SimulatedClock.START) / 1_000.0, what.get()));
  }

  private List<Gap> gaps() {
    return Stream.concat(ledger.openGaps().stream(), ledgersOwn.gaps.stream()).toList();
  }

  private StationInvariants invariants() {
    return new StationInvariants(station, delivery, ledger, gaps(), clock.wall());
  }

  /** Runs the seed, and returns whether it had a case, a gap or a period that did not balance. */
  boolean run() {
    long partAt = 3_000;
    // A total gives its number only when the line has stood for its lag.
    long end = LENGTH + CALM + (hasTotal ? LAG : 0);
    for (long now = 0; now < end; now += STEP, clock.pass(STEP)) {
      if (now >= partAt && now < LENGTH + CALM - REST) {
        station.make();
        tell(() -> "made " + (station.made.size() - 1) + ": " + station);
        partAt =
            now + 2_000 + random.nextInt(now < LENGTH && random.nextInt(8) == 0 ? 15_000 : 3_000);
      } else if (now == LENGTH + CALM - REST) {
        station.finish();
      }
      if (now > 3_000
          && now < LENGTH
          && !troubles.isEmpty()
          && random.nextInt(weather == Weather.RESTARTS ? 300 : 70) == 0) {
        suffer(troubles.get(random.nextInt(troubles.size())));
      }
      station.linked = now >= linkAt;
      station.cycle();
      runAgent(now);
      if (run == null || !station.linked || ledger.state().continuity().restored()) {
        widths.troubleAt(clock.wall());
      }
      if (run != null && now % 17_000 == 0) {
        invariants().checkVerdicts(check);
      }
    }
    delivery.finish();
    run.close().run();
    if (run.context().readUntil() < clock.wall() - SourceContext.PROMPT) {
      throw new AssertionError("the source catches up: it waits for " + run.context().waitsFor());
    }
    if (check.checkedUntil() < clock.wall() - SourceContext.PROMPT) {
      throw new AssertionError("the total checks the source once the line stands");
    }
    invariants().checkEveryPart();
    reached.add(delivery.hasCases() ? "a case of " + station.kind() : "no case");
    reached.add(delivery.getClass().getSimpleName());
    reached.add(gaps().isEmpty() ? "no gap" : "a gap of " + station.kind());
    return invariants().checkVerdicts(check) > 0 || delivery.hasCases() || !gaps().isEmpty();
  }

  private void runAgent(long now) {
    try {
      if (run == null && now >= startAt) {
        ledger.beforeCommit = this::perhapsCrash;
        ledger.afterCommit = this::committed;
        ledger.declarations =
            new Declarations(
                IdleTimes.NONE, true, hasTotal ? station.witness() : Declarations.Witness.NONE);
        run = station.start(ledger);
        check = new StationCheck(run.context(), ledger, hasTotal ? station::total : null, LAG);
        delivery.start();
        pollAt = now;
        tell(() -> "the agent starts");
      }
      if (run != null && now >= pollAt) {
        boolean showsPast = station.showsItsPast();
        if (rebuilt && station.linked) {
          station.meetNewLedger(showsPast);
        }
        pollAt = now + check.around(run.reader()::poll);
        rebuilt &= !station.linked;
      }
    } catch (IOException e) {
      pollAt = now + 1_000;
    } catch (Crash e) {
      tell(() -> "crash");
      // The first reading may have been committed.
      rebuilt &= ledger.state().continuity().since() == 0;
      stop();
    }

    // A person resumes the route once the source has caught up.
    delivery.pass(STEP, run != null && !ledger.state().continuity().restored());
  }

  private void perhapsCrash() {
    if (crashes && clock.monotonic() < LENGTH && random.nextInt(6) == 0) {
      crashes = false;
      throw new Crash();
    }
  }

  private void committed(SourceChange change) {
    for (NewEvent newEvent : change.newEvents()) {
      Fields event = newEvent.event().fields();
      WayToStore.Content content = contentOf(event);
      delivery.record(newEvent, content);
      tell(
          () ->
              "recorded %s as %s %s %s"
                  .formatted(
                      content.parts(),
                      event.id(),
                      event.value("data"),
                      newEvent.hold() == null ? "" : newEvent.hold()));
    }
    change
        .gaps()
        .forEach(
            gap ->
                tell(
                    () ->
                        "gap from %s: %s"
                            .formatted(
                                gap.start() == null
                                    ? null
                                    : (gap.start() - SimulatedClock.START) / 1_000.0,
                                gap.detail())));
    if (station.canProve()) {
      change.gaps().forEach(widths::check);
    }
    perhapsCrash();
  }

  private WayToStore.Content contentOf(Fields event) {
    List<Integer> parts = station.partsOf(event);
    return new WayToStore.Content(
        event, parts, station.cutRow(event), station.hasTheValuesOf(parts, event));
  }

  private void stop() {
    if (run != null) {
      run.close().run();
    }
    run = null;
    station.stopped();
    delivery.stop();
    startAt =
        clock.monotonic() + 1_000 + random.nextInt(weather == Weather.TROUBLE ? 25_000 : 15_000);
  }

  private void suffer(StationFault fault) {
    switch (fault) {
      case ORDERLY_RESTART, KILL -> {
        crashes = false;
        if (run != null && fault == StationFault.ORDERLY_RESTART) {
          run.context().save();
        }
        if (run != null) {
          stop();
        }
      }
      case CRASH -> crashes = true;
      case LINK_DOWN -> linkAt = clock.monotonic() + 5_000 + random.nextInt(20_000);
      case LEDGER_RESTORED -> backUpOrRestore();
      case PC_REBUILT -> {
        stop();
        station.ledgerLost();
        ledger = new MemorySourceLedger();
        ledgersOwn = new MemorySourceLedger();
        delivery.rebuild();
        widths.forgotten(SimulatedClock.START, clock.wall());
        restore = () -> {};
        rebuilt = true;
      }
      case PC_CLOCK_STEPS -> {
        troubles.remove(fault);
        widths.clockStepped();
        clock.step(random.nextBoolean() ? 2_400_000 : -2_400_000);
      }
      default -> {
        if (!station.suffer(fault)) {
          return;
        }
        if (fault == StationFault.SETTINGS_CHANGE) {
          stop();
        }
      }
    }
    reached.add(fault.name());
    widths.troubleAt(clock.wall());
    tell(() -> fault + ": " + station);
  }

  private void backUpOrRestore() {
    if (random.nextBoolean()) {
      restore.run();
      return;
    }
    MemorySourceLedger source = ledger.copy();
    MemorySourceLedger own = ledgersOwn.copy();
    Runnable events = delivery.backUp();
    Instant made = Instant.ofEpochMilli(clock.wall());
    BitSet beyondKnowing = (BitSet) station.beyondKnowing.clone();
    boolean wasNew = rebuilt;
    tell(() -> "a backup is made");
    restore =
        () -> {
          stop();
          station.ledgerLost();
          ledger = source.copy();
          ledgersOwn = own.copy();
          events.run();
          widths.forgotten(made.toEpochMilli(), clock.wall());
          station.beyondKnowing.or(beyondKnowing);
          rebuilt = wasNew;
          LedgerGaps.restored(
              name -> name.equals(Gaps.OF_LEDGER) ? ledgersOwn : ledger,
              List.of("station"),
              made,
              clock.wall());
          reached.add("a restore");
          tell(() -> "the backup is restored");
        };
  }
}
