package linetally.agent.delivery;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Optional;
import linetally.agent.adapter.spi.Guard;
import linetally.agent.adapter.spi.Route;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.RouteState;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.GuardRow;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import linetally.agent.support.Async;
import org.jspecify.annotations.Nullable;

/** Keeps a guard table and its ledger in step: the table's identity, and people's decisions. */
final class GuardWatch {
  /** For so long, a person's answer waits for the guard table. It is tried on after that. */
  private static final long PATIENCE = 3_000;

  private final @Nullable Guard guard;
  private final String name;
  private final RouteState state;

  GuardWatch(Route route, RouteState state) {
    this.guard = route.target().guard().orElse(null);
    this.name = route.name();
    this.state = state;
    expect();
  }

  /** Until something is confirmed, any table will do. */
  private void expect() {
    if (guard != null) {
      RouteEvidence evidence = state.evidence();
      guard.expect(evidence.sends().anchor() == null ? null : evidence.store().inUse().guard());
    }
  }

  /** Call it before the step's commit, so that an identity is on disk before anything is sent. */
  void step(boolean connected, RouteTime now) {
    Optional.ofNullable(guard)
        .flatMap(Guard::takeIdentity)
        .ifPresent(table -> state.update(route -> route.withGuard(table.text(), table.born())));
    expect();
    Optional<String> fault = Optional.ofNullable(guard).flatMap(Guard::fault);
    if (fault.isPresent()) {
      state
          .incidents()
          .raise(
              Incident.Kind.GUARD_CHANGED,
              "%s. Only the table that this route has booked with knows which parts are booked, so the route has stopped. Events wait. Correct the connection, or have that table put back with all its rows. If only an older copy of it is left, or this is another database on purpose, run: edge-agent route resume %s"
                  .formatted(fault.get(), name),
              now);
    } else if (connected) {
      state.incidents().registry().close(Incident.Kind.GUARD_CHANGED);
    }
  }

  /** Has the guard note the delivery, if a person has closed it. */
  void keepOut(ActiveDelivery delivery, Runnable then) {
    DeliveryStatus status = delivery.history().status();
    if (guard == null || !status.settled() || status.confirmedByEvidence()) {
      then.run();
    } else {
      Async.whenDone(
          guard
              .keepOut(delivery.event(), GuardRow.of(status.state()))
              .copy()
              .orTimeout(PATIENCE, MILLISECONDS),
          then);
    }
  }

  /**
   * The site's table has the delivery's entry, and the guard has no row: it was entered by hand, or
   * the guard is older.
   */
  void foundUnguarded(ActiveDelivery delivery) {
    if (guard != null && !delivery.sending()) {
      Async.whenDone(guard.keepOut(delivery.event(), guard.rowOf(delivery.event())), () -> {});
    }
  }
}
