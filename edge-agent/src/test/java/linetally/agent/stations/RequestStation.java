package linetally.agent.stations;

import com.fasterxml.jackson.databind.node.BooleanNode;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.source.SourceContext;
import linetally.agent.source.plc.PulseListener;
import linetally.agent.source.plc.Range;
import linetally.agent.source.plc.RequestHandshake;
import linetally.agent.source.plc.StationTags;
import linetally.agent.source.record.TagMapping;

/** A PLC that raises a Boolean for each part, in one of the three ways. */
final class RequestStation extends Station implements StationTags {
  private enum Style {
    ACK("Boolean handshake with ack"),
    RESET("Boolean handshake with reset"),
    PULSE("a pulse");

    final String kind;

    Style(String kind) {
      this.kind = kind;
    }
  }

  private record Part(int number, Instant time) {}

  private final Style style = Style.values()[random.nextInt(3)];
  private final boolean hasEpoch = random.nextBoolean();
  private final boolean hasTime = random.nextBoolean();
  private final boolean hasSerial = random.nextBoolean();
  private final boolean hasOwnId = hasSerial && random.nextBoolean();
  private final MemorySubscription pulses = new MemorySubscription(clock, BooleanNode.FALSE);
  private final Deque<Part> queue = new ArrayDeque<>();
  private Part shown = new Part(-1, Instant.EPOCH);
  private boolean request;
  private boolean ack;
  private boolean presenting;
  private boolean losesReply;
  private int epoch = 1;
  private boolean moves;
  private Part done;

  /** The tags as a gateway shows them for a moment after a write. */
  private Numbers stale;

  private long staleUntil;

  RequestStation(SplittableRandom random, SimulatedClock clock) {
    super(random, clock);
  }

  @Override
  String kind() {
    return style.kind;
  }

  @Override
  boolean keepsPartsForTheAgent() {
    return style != Style.PULSE;
  }

  @Override
  Run start(MemorySourceLedger ledger) {
    SourceContext context = ledger.context(null, clock);
    TagMapping mapping =
        new TagMapping(section(hasOwnId ? "{id: '{serial}'}" : "{}"), List.of("serial"));
    PulseListener listener = new PulseListener(context, mapping);
    RequestHandshake handshake = new RequestHandshake(context, mapping);
    return new Run(
        context,
        () -> {
          checkLink();
          if (style == Style.PULSE) {
            return Math.min(250, listener.poll(this, pulses));
          }
          long pause = handshake.poll(this);
          // The real source reads again at once, and a change of the request wakes it.
          return Math.min(250, pause == 0 ? handshake.poll(this) : pause);
        });
  }

  @Override
  void stopped() {
    pulses.end();
  }

  @Override
  void make() {
    if (style == Style.PULSE) {
      lower();
      present(new Part(newPart(), time()));
    } else if (queue.size() < 8) {
      queue.add(new Part(newPart(), time()));
    }
  }

  private void present(Part part) {
    shown = part;
    request = true;
    pulses.set(BooleanNode.TRUE, part.number());
  }

  private void lower() {
    if (request) {
      request = false;
      pulses.set(BooleanNode.FALSE, -1);
    }
  }

  @Override
  void cycle() {
    if (clock.monotonic() < staleUntil) {
      return;
    }
    if (!linked) {
      pulses.end();
    }
    if (style == Style.PULSE) {
      if (random.nextInt(3) == 0) {
        lower();
      }
      return;
    }
    if (presenting && (style == Style.ACK ? ack : !request)) {
      done = queue.remove();
      presenting = false;
      request = false;
    }
    if (!presenting && !ack && !queue.isEmpty()) {
      presenting = true;
      present(queue.element());
    }
  }

  @Override
  boolean suffer(StationFault fault) {
    // Without an epoch, nothing shows that a queue is gone.
    if (fault == StationFault.RESET && hasEpoch && style != Style.PULSE) {
      queue.clear();
      presenting = false;
      request = false;
      ack = false;
      shown = new Part(-1, Instant.EPOCH);
      epoch++;
      staleUntil = 0;
    } else if (fault == StationFault.VALUES_MOVE
        && hasTime
        && !isClockStuck()
        && style != Style.PULSE) {
      moves = true;
    } else if (fault == StationFault.REPEAT
        && (hasOwnId || (hasTime && !isClockStuck()))
        && style != Style.PULSE
        && done != null
        && queue.isEmpty()) {
      queue.add(done);
    } else if (fault == StationFault.BURST) {
      IntStream.range(0, random.nextInt(2, 6)).forEach(i -> make());
    } else if (fault == StationFault.REPLY_LOST) {
      losesReply = true;
    } else {
      return hasTime
          && !(fault == StationFault.STATION_CLOCK_STICKS && (moves || queue.contains(done)))
          && super.suffer(fault);
    }
    return true;
  }

  @Override
  List<Integer> partsOf(Fields event) {
    pulses.taken.removeIf(part -> part < 0);
    return List.of(
        style == Style.PULSE ? pulses.taken.remove(pulses.taken.size() - 1) : shown.number());
  }

  @Override
  boolean showsItsPast() {
    return false;
  }

  @Override
  public Range range() {
    return new Range(0, 1);
  }

  @Override
  public Numbers numbers() {
    if (clock.monotonic() < staleUntil) {
      return stale;
    }
    return new Numbers(
        request ? 1 : 0,
        style == Style.ACK ? (Long) (ack ? 1L : 0L) : null,
        hasEpoch ? Integer.toString(epoch) : "");
  }

  @Override
  public Reading part(Numbers numbers) {
    return new Reading(
        numbers,
        hasTime ? shown.time().toString() : "",
        hasTime && shown.time().isAfter(Instant.EPOCH) ? shown.time() : null,
        Json.object()
            .put("serial", hasSerial ? serial(shown.number()) : "")
            .put("warmth", moves ? clock.monotonic() / 250 : 0),
        "");
  }

  @Override
  public void acknowledge(long bit) throws IOException {
    if (moves && clock.monotonic() >= staleUntil) {
      stale = numbers();
      staleUntil = clock.monotonic() + 300;
    }
    ack = style == Style.ACK && bit == 1;
    request &= style == Style.ACK;
    if (losesReply) {
      losesReply = false;
      throw new IOException("no answer");
    }
  }

  @Override
  public String toString() {
    return "%s%s%s%s at %s/%s"
        .formatted(
            kind(),
            hasEpoch ? ", epoch " + epoch : "",
            hasTime ? ", time" : "",
            hasOwnId ? ", id" : hasSerial ? ", serial" : "",
            request,
            ack);
  }
}
