package linetally.agent.stations;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import linetally.agent.Events;
import linetally.agent.event.Fields;
import linetally.agent.source.Declarations;
import linetally.agent.source.SourceContext;
import linetally.agent.source.StationTotal;
import linetally.agent.support.settings.Section;

/** A modelled station, with the real source that reads it. It knows what it has made. */
abstract class Station {
  private static final Map<String, Section> SETTINGS = new ConcurrentHashMap<>();

  /** One run of the agent's source. */
  interface Reader {
    /** Returns how long the next poll can wait. */
    long poll() throws IOException;
  }

  record Run(SourceContext context, Reader reader, Runnable close) {
    Run(SourceContext context, Reader reader) {
      this(context, reader, () -> {});
    }
  }

  final SplittableRandom random;
  final SimulatedClock clock;

  /** When each part was made, by the PC's clock. A part's number is its place here. */
  final List<Long> made = new ArrayList<>();

  boolean linked = true;

  /** The parts from before a new ledger's first reading, which showed no sign of them. */
  final BitSet beyondKnowing = new BitSet();

  private Instant stuckAt;
  private long clockError;

  Station(SplittableRandom random, SimulatedClock clock) {
    this.random = random;
    this.clock = clock;
  }

  static Section section(String yaml) {
    return SETTINGS.computeIfAbsent(yaml, Events::section);
  }

  /** Its line in the table of false alarms. */
  abstract String kind();

  /** Whether it may raise no alarm across an orderly restart, too. */
  abstract boolean keepsPartsForTheAgent();

  /** Whether it can ever show that nothing was missed. */
  boolean canProve() {
    return true;
  }

  abstract Run start(MemorySourceLedger ledger);

  Declarations.Witness witness() {
    return Declarations.Witness.TOTAL;
  }

  /** A retentive counter that rises when a part is made. */
  StationTotal.Reading total() throws IOException {
    checkLink();
    return new StationTotal.Reading(
        (65_500 + made.stream().filter(time -> time != Long.MAX_VALUE).count()) % 65_536,
        65_536,
        "total");
  }

  void stopped() {}

  /** The ledger has been replaced by an old one, or a new one. */
  void ledgerLost() {}

  /** Makes a part, unless it cannot just now. */
  abstract void make();

  /** One cycle of its program. */
  void cycle() {}

  /** Finishes what it has begun, because the line stops. */
  void finish() {}

  /**
   * The parts that an event stands for, at the moment of its commit. -1 is one that was never made.
   */
  abstract List<Integer> partsOf(Fields event);

  /** For a station whose events are not known by their values. */
  boolean hasTheValuesOf(List<Integer> parts, Fields event) {
    return true;
  }

  /**
   * The part whose row may be cut in this event, while nothing shows that its file grows; or -1.
   */
  int cutRow(Fields event) {
    return -1;
  }

  /** Whether a new ledger can read this part from a file. */
  boolean stillShows(int part) {
    return false;
  }

  void meetNewLedger(boolean showsPast) {
    beyondKnowing.clear();
    IntStream.range(0, showsPast ? 0 : made.size())
        .filter(part -> !stillShows(part))
        .forEach(beyondKnowing::set);
  }

  /** Whether a new ledger, reading it now, can see that it has made parts before. */
  abstract boolean showsItsPast();

  /** Returns whether that has happened. */
  boolean suffer(StationFault fault) {
    switch (fault) {
      case STATION_CLOCK_STICKS ->
          stuckAt =
              random.nextBoolean()
                  ? Instant.EPOCH
                  : Instant.ofEpochMilli(SimulatedClock.START).minus(Duration.ofDays(2));
      case STATION_CLOCK_STEPS -> clockError += random.nextBoolean() ? -3_600_000 : 7_200_000;
      default -> {
        return false;
      }
    }
    return true;
  }

  boolean isClockStuck() {
    return stuckAt != null;
  }

  /** By the station's own clock. */
  Instant time() {
    return stuckAt != null
        ? stuckAt
        : Instant.ofEpochMilli(SimulatedClock.START + clock.monotonic() + clockError);
  }

  int newPart() {
    made.add(clock.wall());
    return made.size() - 1;
  }

  void checkLink() throws IOException {
    if (!linked) {
      throw new IOException("the link is down");
    }
  }

  /** The part whose serial the event has, if its other values are that part's too. */
  List<Integer> bySerial(Fields event) {
    JsonNode data = event.value("data");
    Matcher serial =
        Pattern.compile("P(\\d{4})").matcher(data.path("serial").asText(data.path("raw").asText()));
    if (!serial.find()) {
      return List.of(-1);
    }
    int part = Integer.parseInt(serial.group(1));
    return List.of(
        data.has("raw") || data.path("torque").asText().equals(torque(part)) ? part : -1);
  }

  static String serial(int part) {
    return "P" + Strings.padStart(Integer.toString(part), 4, '0');
  }

  static String torque(int part) {
    return (10 + part % 7) + ".25";
  }
}
