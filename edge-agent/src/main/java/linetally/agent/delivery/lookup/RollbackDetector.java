package linetally.agent.delivery.lookup;

import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.RecoveryRules;
import linetally.agent.rules.Rollback;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;

/**
 * Runs the check after a start that {@link RecoveryRules} describes. A lost past has sent the
 * oldest events first, so it looks up those in the working set. The rest are looked up before their
 * sends.
 */
public final class RollbackDetector {
  /** How long the check waits for a slow store. */
  private static final long LONGEST = 2_000;

  private final WorkingSet workingSet;
  private final long startAt;
  private final Rollback suspicion;
  private long endAt = RouteTime.NEVER;

  public RollbackDetector(WorkingSet workingSet, RouteTime now) {
    this.workingSet = workingSet;
    this.startAt = RecoveryRules.checkAt(workingSet.policy(), now);
    this.suspicion = workingSet.evidence().suspicion(now);
  }

  public void step(RouteTime now) {
    if (!workingSet.evidence().restrictions().unchecked() || now.millis() < startAt) {
      return;
    }
    boolean asked = true;
    for (ActiveDelivery delivery : workingSet.all()) {
      if (delivery.sendable() && !delivery.repeat() && isInherited(delivery)) {
        boolean answered = delivery.lookups().ask(startAt, now);
        endAt = answered ? Math.min(endAt, now.millis() + LONGEST) : endAt;
        asked &= answered;
      }
    }
    if (asked || now.millis() >= endAt) {
      workingSet.state().update(RouteEvidence::checked);
    }
  }

  /** What an earlier rollback covers is in doubt already. */
  private boolean isInherited(ActiveDelivery delivery) {
    return delivery.position() > workingSet.evidence().suspectThrough()
        && delivery.position() <= suspicion.inherited();
  }

  /** The store has an entry for an event that this ledger never sent. */
  void foundEntry(ActiveDelivery delivery, EntryMatcher.Match match, RouteTime now) {
    if ((workingSet.policy().looksFirst() && isInherited(delivery))
        || RecoveryRules.showsAnotherLedger(delivery.candidate(), match, workingSet.evidence())) {
      workingSet.state().update(route -> route.wentBack(suspicion, workingSet.ledger().recorded()));
      workingSet.state().incidents().wentBack(delivery.event().actionId(), now);
      workingSet.all().forEach(other -> examine(other, now));
    }
  }

  /** Has a suspect delivery looked up. With no store, it is in doubt at once. */
  public void examine(ActiveDelivery delivery, RouteTime now) {
    RouteEvidence route = workingSet.evidence();
    if (!route.policy().hasStore()) {
      RecoveryRules.whenUnseen(delivery.position(), delivery.history(), route)
          .ifPresent(doubt -> workingSet.add(delivery, doubt, now));
    } else if (RecoveryRules.isSuspect(delivery.position(), delivery.history(), route)) {
      delivery.lookups().request(now);
    }
  }
}
