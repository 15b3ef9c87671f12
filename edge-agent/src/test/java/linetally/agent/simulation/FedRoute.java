package linetally.agent.simulation;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.ledger.NewEvent;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Policy;
import linetally.agent.rules.State;

/** The real route loop, for a simulation that brings its own events and its own clock. */
public final class FedRoute {
  private static final List<Policy> POLICIES =
      List.of(Policies.PRESENCE, Policies.FOREVER, Policies.GUARD);

  private final SimulatedRoute route;
  private boolean awaitsResume;

  /**
   * @param stored told of each entry that the store makes
   */
  public FedRoute(long seed, long wall, Consumer<Event> stored) {
    Policy policy = POLICIES.get(Math.floorMod(seed, POLICIES.size()));
    route = new SimulatedRoute(seed, policy, PlantBehaviour.of(policy));
    route.store.onStored = stored;
    route.compare = List.of();
    route.ledger = MemoryLedger.bornAt(wall);
  }

  public void record(NewEvent event) {
    if (event.hold() == null) {
      route.ledger.record(event.event());
    } else {
      route.ledger.hold(event.event(), event.hold());
    }
  }

  public void start(long wall) {
    setClock(wall);
    route.start();
  }

  public void kill() {
    route.kill();
  }

  private void setClock(long wall) {
    route.time.wallOffset = wall - route.time.now();
  }

  public void run(long wall, Duration time) {
    setClock(wall);
    route.run(time.toMillis(), Math.max(250, time.toMillis() / 200));
  }

  /** What a person does after a restore, and whenever an incident says that it is needed. */
  public void resume() {
    if (awaitsResume
        || route.ledger.checkpoint().incidents().stream()
            .anyMatch(
                open ->
                    open.kind() == Incident.Kind.NO_PROGRESS
                        && open.message().contains("route resume"))) {
      route.setPaused(false);
      awaitsResume = false;
    }
  }

  public void rebuild(long wall) {
    route.replaceLedger(MemoryLedger.bornAt(wall));
    awaitsResume = false;
  }

  /** Makes a backup, and returns what restores it. */
  public Runnable backUp() {
    MemoryLedger backup = route.ledger.copy();
    return () -> {
      route.restore(backup.copy());
      awaitsResume = true;
    };
  }

  public boolean isConfirmed(ActionId actionId) {
    return route.ledger.history(actionId).status().state() == State.CONFIRMED;
  }

  public boolean isCase(ActionId actionId) {
    return route.ledger.history(actionId).status().reason() != null;
  }

  public String historyOf(ActionId actionId) {
    return route.ledger.history(actionId).entries()
        + " "
        + route.ledger.checkpoint().incidents()
        + route.cases();
  }
}
