package linetally.agent.stations;

import com.fasterxml.jackson.databind.node.IntNode;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import linetally.agent.Events;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.source.SourceContext;
import linetally.agent.source.plc.FieldValues;
import linetally.agent.source.plc.StateListener;

/** A machine with a state tag. Each change is a part. */
final class StateStation extends Station {
  private final MemorySubscription state = new MemorySubscription(clock, IntNode.valueOf(0));

  StateStation(SplittableRandom random, SimulatedClock clock) {
    super(random, clock);
  }

  @Override
  String kind() {
    return "a state tag";
  }

  @Override
  boolean keepsPartsForTheAgent() {
    return false;
  }

  @Override
  Run start(MemorySourceLedger ledger) {
    SourceContext context = ledger.context(null, clock);
    StateListener listener = new StateListener(context, Events.AS_READ);
    return new Run(
        context,
        () -> {
          checkLink();
          return Math.min(
              250,
              listener.poll(
                  state,
                  () ->
                      new StateListener.Beside(
                          new FieldValues(Json.object().put("part", made.size() - 1), ""),
                          state.stamp,
                          IntNode.valueOf(valueOf(made.size() - 1)))));
        });
  }

  @Override
  void stopped() {
    state.end();
  }

  @Override
  void cycle() {
    if (!linked) {
      state.end();
    }
  }

  private static int valueOf(int part) {
    return (part + 1) % 3;
  }

  @Override
  void make() {
    int part = newPart();
    state.set(IntNode.valueOf(valueOf(part)), part);
  }

  @Override
  boolean suffer(StationFault fault) {
    if (fault == StationFault.BURST) {
      IntStream.range(0, random.nextInt(2, 8)).forEach(i -> make());
    }
    return fault == StationFault.BURST;
  }

  /** The next change that was taken with this value. */
  @Override
  List<Integer> partsOf(Fields event) {
    while (!state.taken.isEmpty()) {
      int part = state.taken.remove(0);
      if (valueOf(part) == event.value("data.to").asInt()) {
        return List.of(part);
      }
    }
    return List.of(-1);
  }

  @Override
  boolean hasTheValuesOf(List<Integer> parts, Fields event) {
    return parts.equals(List.of(event.value("data.part").asInt()));
  }

  @Override
  boolean showsItsPast() {
    return false;
  }

  @Override
  public String toString() {
    return kind();
  }
}
