package linetally.agent.delivery.recovery;

import com.google.common.collect.Iterables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import linetally.agent.adapter.spi.Route;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.RouteState;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryChange;
import linetally.agent.ledger.ListingRow;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.RecoveryRules;
import linetally.agent.rules.Rollback;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;

/** Prepares a route, before its loop starts, of a ledger that was restored, salvaged or moved. */
public final class RouteRecovery {
  private static final int PAGE = 256;

  private final RouteLedger ledger;
  private final RouteCheckpoint start;
  private final RouteTime now;
  private final RouteState state;
  private final RouteEvidence inherited;
  private long unfinished;

  public RouteRecovery(Route route, RouteLedger ledger, long wall) {
    this.ledger = ledger;
    start = ledger.checkpoint();
    now = new RouteTime(start.clock() + 1, start.clock() + 1, wall);
    state = new RouteState(route, ledger);
    inherited = state.evidence();
  }

  /** The ledger last ran elsewhere. Its deliveries are put in doubt as the loop comes to them. */
  public void moved(String from) {
    state.update(route -> route.copied(ledger.recorded(), now));
    String cause =
        "this ledger last ran as %s, so the events that it inherited may have been sent from"
            + " there.";
    state.incidents().copied(cause.formatted(from), now);
    state.commit(List.of(), start.untouched(), start.active(), start.unrechecked(), now);
  }

  /** Puts a backup's unfinished deliveries in doubt. Use the ledger only after this returns. */
  public void restored(Instant backupMade, Consumer<String> progress) {
    state.update(route -> route.restored(now));
    putInDoubt("restored from a backup of " + backupMade, progress);
  }

  /**
   * The same for a salvaged ledger.
   *
   * @param whole whether it has lost nothing, so that no repeat and no decision is to be waited for
   */
  public void salvaged(boolean whole, Consumer<String> progress) {
    boolean goesOn = whole && !inherited.restrictions().suspended();
    state.update(route -> route.restored(now));
    if (goesOn) {
      long token = inherited.path().unprovenToken();
      state.update(
          route -> route.resumed(ledger.recorded()).withPast(start.past()).withToken(token));
    }
    putInDoubt("damaged, and has been salvaged", progress);
  }

  private void putInDoubt(String how, Consumer<String> progress) {
    state.incidents().restored(how, state.evidence(), now);
    // Before the first active position, only a listed delivery can be unfinished.
    Iterables.concat(
            RouteLedger.pages(0, after -> ledger.unsettled(after, start.active(), PAGE)),
            RouteLedger.pages(start.active() - 1, after -> ledger.range(after + 1, PAGE)))
        .forEach(page -> doubt(page, progress));
    commit(List.of());
  }

  /** Whether the route holds each new event in doubt, until a person resumes it. */
  public boolean holdsNewEvents() {
    return state.evidence().suspectThrough() == Rollback.UNTIL_RESUMED;
  }

  /** How many deliveries the restore has put in doubt. */
  public long unfinished() {
    return unfinished;
  }

  private void doubt(List<Delivery> page, Consumer<String> progress) {
    List<DeliveryChange> changes = new ArrayList<>();
    for (Delivery stored : page) {
      if (!stored.history().status().settled()) {
        ActiveDelivery delivery = state.takeUp(stored, now);
        RecoveryRules.afterRestore(delivery.history(), inherited)
            .ifPresent(doubt -> state.add(delivery, doubt, now));
        delivery.takeChange(ListingRow.due(delivery.history(), 1)).ifPresent(changes::add);
        unfinished++;
      }
    }
    commit(changes);
    progress.accept("Put " + unfinished + " events in doubt");
  }

  private void commit(List<DeliveryChange> changes) {
    long end = ledger.recorded() + 1;
    state.commit(changes, end, end, start.unrechecked(), now);
  }
}
