package linetally.agent.source;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.EventForm;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.PurgedEvent;
import linetally.agent.ledger.RecordResult;
import linetally.agent.rules.State;
import linetally.agent.support.Memory;

/** The one way into the ledger. */
public final class Intake {

  /**
   * An event on offer. It is parsed only when its turn comes, so a batch holds one tree.
   *
   * @param bytes the length of its text
   */
  public record Offer(int bytes, Memory.Work<JsonNode, BadEvent> parser) {}

  /** A batch is recorded in parts of about this size, so that it is not held twice. */
  private static final int PART_BYTES = 256 * 1024;

  /**
   * What an event takes for each of its bytes until it is written: its stored form, and the words
   * that find it.
   */
  private static final int WAITING = 14;

  private final String site;
  private final Ledger ledger;
  private final Routing routing;
  private final InstantSource clock;

  private final Consumer<Optional<String>> onClock;

  /** The producer whose clock is wrong, if there is one. */
  private final AtomicReference<String> wrongClock = new AtomicReference<>();

  /**
   * Opens it.
   *
   * @param onClock told when a producer's clock is wrong and, with nothing, when it is right again
   */
  public Intake(
      String site,
      Ledger ledger,
      Routing routing,
      InstantSource clock,
      Consumer<Optional<String>> onClock) {
    this.onClock = onClock;
    this.site = site;
    this.ledger = ledger;
    this.routing = routing;
    this.clock = clock;
  }

  /** Records the good events, and then returns a receipt for each offer, in order. */
  public List<Receipt> record(List<Offer> offers) {
    return record(offers, Event.Arrival.POSTED);
  }

  /** The same for events that have come in another way. */
  public List<Receipt> record(List<Offer> offers, Event.Arrival arrival) {
    List<Receipt> receipts = new ArrayList<>(offers.size());
    while (receipts.size() < offers.size()) {
      List<Offer> part = new ArrayList<>();
      long bytes = 0;
      long largest = 0;
      for (int next = receipts.size(); next < offers.size() && bytes < PART_BYTES; next++) {
        // A larger one is refused before it is parsed.
        int size = Math.min(offers.get(next).bytes(), EventForm.MAX_BYTES);
        part.add(offers.get(next));
        bytes += size;
        largest = Math.max(largest, size);
      }
      receipts.addAll(
          Memory.PROCESS.during(
              Json.treeSize(largest) + WAITING * (bytes - largest),
              () -> recordPart(part, arrival)));
    }
    return receipts;
  }

  private List<Receipt> recordPart(List<Offer> offers, Event.Arrival arrival) {
    Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
    Receipt[] receipts = new Receipt[offers.size()];
    List<NewEvent> newEvents = new ArrayList<>();
    List<Integer> places = new ArrayList<>();
    for (int i = 0; i < offers.size(); i++) {
      try {
        Fields event = EventForm.read(site, offers.get(i).parser().run(), now).arrived(arrival);
        try {
          newEvents.add(routing.ofProducer(event));
          places.add(i);
          checkClock(event, now);
        } catch (BadEvent e) {
          // An event that was recorded before the routes changed is still a repeat.
          if (!ledger.knows(event.event().actionId())) {
            throw e;
          }
          receipts[i] = again(event);
        }
      } catch (BadEvent e) {
        receipts[i] = new Receipt.Refused(e.kind(), e.getMessage());
      }
    }
    List<RecordResult> results = newEvents.isEmpty() ? List.of() : ledger.record(newEvents);
    List<ActionId> repeats =
        IntStream.range(0, newEvents.size())
            .filter(i -> results.get(i) == RecordResult.REPEAT)
            .mapToObj(i -> newEvents.get(i).event().actionId())
            .toList();
    Map<ActionId, State> states =
        ledger.find(repeats, earlier -> earlier.history().status().state());
    for (int i = 0; i < newEvents.size(); i++) {
      Event event = newEvents.get(i).event();
      receipts[places.get(i)] =
          switch (results.get(i)) {
            case RECORDED -> new Receipt.Taken(event.actionId(), State.READY, false);
            case REPEAT ->
                states.containsKey(event.actionId())
                    ? new Receipt.Taken(event.actionId(), states.get(event.actionId()), true)
                    : again(event.fields());
            case CONFLICT -> again(event.fields());
            case CORRECTS_UNKNOWN ->
                new Receipt.Refused(
                    BadEvent.Kind.UNFIT,
                    "The field corrects names %s, and this agent has no such event."
                        .formatted(event.fields().corrects().orElseThrow()));
          };
    }
    return List.of(receipts);
  }

  private void checkClock(Fields event, Instant now) {
    String wrong = wrongClock.get();
    if (wrong == null) {
      StationClock.fault(event.id(), event.time(), 0, now)
          .filter(cause -> wrongClock.compareAndSet(null, event.source()))
          .ifPresent(
              cause -> onClock.accept(Optional.of("Producer " + event.source() + ": " + cause)));
    } else if (wrong.equals(event.source())
        && StationClock.agrees(event.time(), now)
        && wrongClock.compareAndSet(wrong, null)) {
      onClock.accept(Optional.empty());
    }
  }

  /** The receipt for an action id that the ledger knows. */
  private Receipt again(Fields given) {
    ActionId actionId = given.event().actionId();
    Optional<Delivery> earlier = ledger.find(actionId);
    if (earlier.isPresent()) {
      return again(
          actionId,
          Content.difference(earlier.get().event().fields().content(), given.content()),
          earlier.get().history().status().state());
    }
    PurgedEvent purged = ledger.purged().find(actionId).orElseThrow();
    return again(
        actionId,
        purged.had(given) ? Optional.empty() : Optional.of(PurgedEvent.DIFFERENCE),
        purged.state());
  }

  private static Receipt again(ActionId actionId, Optional<String> difference, State state) {
    return difference.isEmpty()
        ? new Receipt.Taken(actionId, state, true)
        : new Receipt.Conflict(
            actionId,
            "An event with this source and id was recorded before, with other content: %s. Give a new event its own id, and name the old one in corrects if it is a correction."
                .formatted(difference.get()));
  }
}
