package linetally.agent.stations;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import linetally.agent.Events;
import linetally.agent.adapter.folder.FolderSource;
import linetally.agent.adapter.mqtt.MessagePoller;
import linetally.agent.adapter.spi.Source;
import linetally.agent.event.Json;
import linetally.agent.source.Declarations;
import linetally.agent.source.IdleTimes;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.StationCheck;
import linetally.agent.source.StationTotal;
import linetally.agent.source.plc.Counter;
import linetally.agent.source.plc.FieldValues;
import linetally.agent.source.plc.HandshakePoller;
import linetally.agent.source.plc.PlannedResets;
import linetally.agent.source.plc.Range;
import linetally.agent.source.plc.StateListener;
import linetally.agent.source.plc.StationTags;
import linetally.agent.source.polling.SourcePolls;

/**
 * A line for a simulated week, with the real sources and the manual's settings: an assembly
 * handshake, a tester's folder, a scanner, and a press with two counters and a state.
 */
final class WeekLine {
  static final ZoneId ZONE = ZoneId.of("Europe/Berlin");
  private static final IdleTimes IDLE =
      IdleTimes.read(Station.section("idle: ['Fri 22:00-Mon 06:00', '22:00-06:00']"), ZONE)
          .orElseThrow();
  private static final PlannedResets RESETS =
      PlannedResets.read(
          Station.section("{resets: '00:00', reset-with: order, fields: {order: x}}"),
          List.of(),
          ZONE);

  /** One of its sources, and the station's side of it. */
  abstract class Part {
    final String name;
    final MemorySourceLedger ledger = new MemorySourceLedger();
    final List<Long> made = new ArrayList<>();
    boolean losesNext;
    StationCheck check;
    private SourcePolls polls;

    Part(String name, boolean counts) {
      this.name = name;
      ledger.declarations =
          new Declarations(
              IDLE, counts, counts ? Declarations.Witness.TOTAL : Declarations.Witness.NONE);
      parts.add(this);
    }

    /** Reports the part that has just been made. */
    abstract void report(int number);

    abstract Station.Run open();

    void make() {
      made.add(clock.wall());
      if (!losesNext) {
        report(made.size());
      }
      losesNext = false;
    }

    private StationTotal.Reading total() throws IOException {
      checkPlc();
      return new StationTotal.Reading(made.size() % 1_000, 1_000, name);
    }

    private void start() {
      Station.Run run = open();
      check =
          new StationCheck(
              run.context(),
              ledger,
              ledger.declarations.counts() ? this::total : null,
              StationCheck.LAG);
      polls = new SourcePolls(new Polled(run.reader()), check);
    }
  }

  private record Polled(Station.Reader reader) implements Source {
    @Override
    public long poll(SourceContext context) throws IOException {
      return reader.poll();
    }

    @Override
    public List<String> check() {
      throw new UnsupportedOperationException();
    }

    @Override
    public List<SourceBatch> sample(Sampling sampling) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean neverHas(String field) {
      throw new UnsupportedOperationException();
    }
  }

  final SimulatedClock clock = new SimulatedClock();
  final List<Part> parts = new ArrayList<>();
  private final MemoryFolder folder = new MemoryFolder(clock);
  private final MemoryBroker broker = new MemoryBroker(1_000);
  private final MemorySubscription state = new MemorySubscription(clock, IntNode.valueOf(0));
  final Assembly assembly = new Assembly();
  final Part tester = new Tester();
  final Part scanner = new Scanner();
  final Press good = new Press("good");
  final Press scrap = new Press("scrap");
  final Part states = new States();
  private boolean on = true;
  private boolean cut;
  private boolean running;
  private int order = 4_711;
  private int rotations;

  private void checkPlc() throws IOException {
    if (!on || cut) {
      throw new IOException("the PLC does not answer.");
    }
  }

  final class Assembly extends Part implements StationTags {
    private final Deque<Integer> queue = new ArrayDeque<>();
    private int shown;
    private long sequence;
    private long ack;
    private int epoch;

    Assembly() {
      super("assembly", true);
    }

    @Override
    void report(int number) {
      queue.add(number);
    }

    @Override
    Station.Run open() {
      SourceContext context = ledger.context(null, clock);
      HandshakePoller poller = new HandshakePoller(context, Events.AS_READ);
      return new Station.Run(context, () -> poller.poll(this));
    }

    @Override
    public Range range() {
      return new Range(0, 65_535);
    }

    @Override
    public Numbers numbers() throws IOException {
      checkPlc();
      if (sequence == ack && !queue.isEmpty()) {
        shown = queue.remove();
        sequence++;
      }
      return new Numbers(sequence, ack, Integer.toString(epoch));
    }

    @Override
    public Reading part(Numbers numbers) {
      return new Reading(numbers, "", null, Json.object().put("serial", "A" + shown), "");
    }

    @Override
    public void acknowledge(long number) {
      ack = number;
    }
  }

  private final class Tester extends Part {
    Tester() {
      super("tester", true);
    }

    @Override
    void report(int number) {
      String head = folder.text("results.csv").isEmpty() ? "time;serial\r\n" : "";
      folder.append(
          "results.csv", head + Instant.ofEpochMilli(clock.wall()) + ";T" + number + "\r\n");
    }

    @Override
    Station.Run open() {
      FolderSource source =
          new FolderSource(
              FolderSource.Settings.read(
                  Station.section("{path: in, id: '{serial}', time: '{time}'}"), ZONE),
              folder);
      SourceContext context = ledger.context(source.mapping(), clock);
      return new Station.Run(
          context,
          () -> {
            folder.mounted = on && !cut;
            return source.poll(context);
          });
    }
  }

  private final class Scanner extends Part {
    Scanner() {
      super("scanner", true);
    }

    @Override
    void report(int number) {
      broker.publish("scanner", "{\"code\":\"S%d\"}".formatted(number), 1);
    }

    @Override
    Station.Run open() {
      MessagePoller poller =
          new MessagePoller(
              MessagePoller.Settings.read(Station.section("{topic: scanner, id: '{code}'}"), ZONE));
      SourceContext context = ledger.context(poller.mapping(), clock);
      return new Station.Run(
          context,
          () -> {
            broker.reachable = !cut;
            return poller.poll(context, () -> broker.live(poller));
          });
    }
  }

  final class Press extends Part {
    private long count;

    Press(String name) {
      super(name, true);
    }

    @Override
    void report(int number) {
      count++;
    }

    @Override
    Station.Run open() {
      SourceContext context = ledger.context(null, clock);
      Counter counter =
          new Counter(context, 65_536, new Counter.Rate(1, 1_000), 5_000, RESETS, Events.AS_READ);
      return new Station.Run(
          context,
          () -> {
            checkPlc();
            counter.take(
                count, new FieldValues(Json.object().put("order", order), ""), clock.wall());
            return 5_000;
          });
    }
  }

  private final class States extends Part {
    States() {
      super("state", false);
    }

    @Override
    void report(int number) {
      state.set(IntNode.valueOf(number % 3), number);
    }

    @Override
    Station.Run open() {
      SourceContext context = ledger.context(null, clock);
      StateListener listener = new StateListener(context, Events.AS_READ);
      var none =
          new StateListener.Beside(
              new FieldValues(Json.object(), ""), 0, MissingNode.getInstance());
      return new Station.Run(
          context,
          () -> {
            checkPlc();
            return listener.poll(state, () -> none);
          });
    }
  }

  void startPc() {
    parts.forEach(Part::start);
    running = true;
  }

  void stopPc() {
    parts.forEach(part -> part.check.context().save());
    broker.disconnect();
    state.end();
    running = false;
  }

  boolean isRunning() {
    return running;
  }

  /** Polls each source, and lets the time pass. The handshake must be polled twice as often. */
  void run(long millis) {
    for (List<Part> due : List.of(parts, List.<Part>of(assembly))) {
      if (running) {
        due.forEach(part -> part.polls.next(false));
      }
      clock.pass(millis / 2);
    }
  }

  /** No subscription outlasts it here, so that each cut leaves the most to be settled. */
  void cut(boolean yes) {
    cut = yes;
    state.end();
  }

  /** Only the totals are retentive. */
  void switchPlcs(boolean yes) {
    on = yes;
    state.end();
    assembly.sequence = 0;
    assembly.ack = 0;
    assembly.epoch++;
    resetCounters();
  }

  void resetCounters() {
    good.count = 0;
    scrap.count = 0;
  }

  void nextOrder() {
    order++;
  }

  /** The tester begins a new file, and moves the last but one to its archive. */
  void rotate() {
    if (rotations > 0) {
      folder.rename("results-" + rotations + ".csv", "archive/results-" + rotations + ".csv");
    }
    folder.rename("results.csv", "results-" + ++rotations + ".csv");
  }
}
