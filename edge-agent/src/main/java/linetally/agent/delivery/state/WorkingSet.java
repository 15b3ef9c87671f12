package linetally.agent.delivery.state;

import java.util.Collection;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import linetally.agent.adapter.spi.Route;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import org.jspecify.annotations.Nullable;

/**
 * The bounded set of deliveries that a route's loop holds in memory. Everything else waits in the
 * ledger, so memory grows neither with the backlog nor with the cases. It keeps the unconfirmed
 * window and the lookup timers in step with each history.
 */
public final class WorkingSet {
  private static final int SPARE_DELIVERIES = 4_000;

  private final RouteLedger ledger;
  private final RouteState state;
  private final UnconfirmedWindow window;
  private final NavigableMap<Long, ActiveDelivery> byPosition = new TreeMap<>();
  private long memory;
  private long bytes;
  private long movedAt;

  public WorkingSet(Route route, RouteLedger ledger, long memory) {
    this.ledger = ledger;
    this.state = new RouteState(route, ledger);
    this.memory = memory;
    this.window =
        new UnconfirmedWindow(policy(), evidence().sends().lastSeen(), () -> this.memory * 3 / 4);
  }

  /** In recorded order. */
  public Collection<ActiveDelivery> all() {
    return byPosition.values();
  }

  public @Nullable ActiveDelivery get(long position) {
    return byPosition.get(position);
  }

  public boolean holds(ActiveDelivery delivery) {
    return delivery.equals(get(delivery.position()));
  }

  /** Whether nothing has happened to it, and it is not here yet. */
  boolean isFresh(Delivery stored) {
    return stored.history().entries().isEmpty()
        && stored.row() == null
        && get(stored.position()) == null;
  }

  public boolean full() {
    return byPosition.size() > policy().maxUnconfirmed() + SPARE_DELIVERIES || bytes > memory;
  }

  /** About how much heap its deliveries take. */
  public long bytes() {
    return bytes;
  }

  public void limitMemory(long most) {
    memory = most;
  }

  long memory() {
    return memory;
  }

  ActiveDelivery take(Delivery stored, RouteTime now) {
    ActiveDelivery delivery = state.takeUp(stored, now);
    if (byPosition.put(stored.position(), delivery) != null) {
      throw new IllegalStateException("Position " + stored.position() + " was taken up twice");
    }
    bytes += delivery.size();
    window.place(delivery);
    return delivery;
  }

  public ActiveDelivery takeOrGet(Delivery stored, RouteTime now) {
    return Optional.ofNullable(get(stored.position())).orElseGet(() -> take(stored, now));
  }

  /** Lets go of one from ahead of the first fresh position, if nothing came of it. */
  public void putBack(ActiveDelivery delivery, long nextFresh) {
    if (holds(delivery)
        && delivery.position() >= nextFresh
        && !delivery.listed()
        && delivery.history().entries().isEmpty()
        && !delivery.lookups().underWay()) {
      drop(delivery);
    }
  }

  /** The same, and has the store asked at once if the delivery is still looked for. */
  ActiveDelivery takeAndLookUp(Delivery stored, RouteTime now) {
    ActiveDelivery delivery = take(stored, now);
    if (LookupRules.next(delivery.history(), policy(), now) != RouteTime.NEVER) {
      delivery.lookups().request(now);
    }
    return delivery;
  }

  void drop(ActiveDelivery delivery) {
    byPosition.remove(delivery.position());
    bytes -= delivery.size();
    window.letGo(delivery);
  }

  public void add(ActiveDelivery delivery, HistoryEvent event, RouteTime now) {
    History before = delivery.history();
    state.add(delivery, event, now);
    window.seenThrough(evidence().sends().lastSeen(), now);
    window.place(delivery);
    if (event instanceof HistoryEvent.AttemptEnded end
        ? end.result().kind().mayHaveActed() || !delivery.sendable()
        : !delivery.sending() && !before.status().equals(delivery.history().status())) {
      movedAt = now.millis();
    }
    if (event instanceof HistoryEvent.AttemptStarted
        || event instanceof HistoryEvent.AttemptEnded
        || event instanceof HistoryEvent.Decided) {
      delivery.lookups().restart(delivery.history(), policy(), now);
    }
  }

  /** Asks the rules again about the deliveries for which time alone may have changed the answer. */
  public void reconsider(RouteTime now) {
    for (ActiveDelivery delivery : all()) {
      if (delivery.askAgainAt() <= now.millis()) {
        state.decide(delivery, now);
      }
    }
  }

  /** When a send last had an effect, or an answer last changed a status. */
  public long movedAt() {
    return movedAt;
  }

  public UnconfirmedWindow window() {
    return window;
  }

  public RouteLedger ledger() {
    return ledger;
  }

  public RouteState state() {
    return state;
  }

  public RouteEvidence evidence() {
    return state.evidence();
  }

  public Policy policy() {
    return state.evidence().policy();
  }
}
