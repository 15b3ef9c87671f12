package linetally.agent.stations;

import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.ledger.NewEvent;
import linetally.agent.simulation.FedRoute;

/** The real route loop, with a simulated target and store. */
final class RealDelivery extends WayToStore {
  /** By identity, because a later ledger can give the same id to another part. */
  private final IdentityHashMap<Event, Content> contents = new IdentityHashMap<>();

  private final SimulatedClock clock;
  private final FedRoute route;

  RealDelivery(long seed, SimulatedClock clock) {
    this.clock = clock;
    route = new FedRoute(seed, clock.wall(), event -> store.add(contents.get(event)));
  }

  @Override
  void record(NewEvent newEvent, Content content) {
    recorded.put(newEvent.event().actionId(), content);
    contents.put(newEvent.event(), content);
    route.record(newEvent);
  }

  @Override
  void start() {
    route.start(clock.wall());
  }

  @Override
  void stop() {
    route.kill();
  }

  @Override
  void pass(long millis, boolean resumes) {
    if (resumes) {
      route.resume();
    }
    route.run(clock.wall(), Duration.ofMillis(millis));
  }

  @Override
  void finish() {
    // The person comes by every two minutes.
    for (int i = 0; i < 5; i++) {
      pass(120_000, true);
    }
    for (ActionId actionId : recorded.keySet()) {
      if (isOpen(actionId) && !isCase(actionId)) {
        throw new AssertionError("each event is confirmed or a case: " + route.historyOf(actionId));
      }
    }
  }

  @Override
  void rebuild() {
    recorded = new LinkedHashMap<>();
    route.rebuild(clock.wall());
  }

  @Override
  Runnable backUp() {
    Map<ActionId, Content> known = new LinkedHashMap<>(recorded);
    Runnable restore = route.backUp();
    return () -> {
      recorded = new LinkedHashMap<>(known);
      restore.run();
    };
  }

  @Override
  boolean isCase(ActionId actionId) {
    return route.isCase(actionId);
  }

  @Override
  boolean isOpen(ActionId actionId) {
    return !route.isConfirmed(actionId);
  }
}
