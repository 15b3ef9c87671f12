package linetally.agent.rules;

import java.util.List;
import java.util.Optional;
import linetally.agent.event.ActionId;

/**
 * One lookup of some deliveries. A proof of absence needs three reads in this order: the witness,
 * then the event, then the anchor. So a round takes the witness before its query begins.
 */
public final class LookupRound {
  /** How long a "not seen" stays fresh enough to send on. */
  private static final long FRESH = 5_000;

  private final RouteEvidence route;
  private final long begun;

  /** Call this before the query begins. */
  public LookupRound(RouteEvidence route, RouteTime now) {
    this.route = route;
    this.begun = now.millis();
  }

  public long begun() {
    return begun;
  }

  /** An answer that is no part of a proof. */
  public HistoryEvent.LookedUp answer(LookupResult result) {
    return new HistoryEvent.LookedUp(result, begun, null, false);
  }

  /**
   * For a delivery that the query has missed: the anchor to ask for, if it can help prove absence.
   * Past the retention it cannot, because a later copy of the anchor can outlive the delivery's
   * entry.
   */
  public Optional<ActionId> anchorToCheck(History history, RouteTime now) {
    return Optional.ofNullable(history.anchor())
        .filter(
            anchor ->
                route.policy().provesAbsence()
                    && history.inDoubt()
                    && LookupRules.withinRetention(history, route.policy(), now)
                    && LookupRules.overdue(history, begun, route.policy(), now))
        .map(ActionId::new);
  }

  /** A lookup that began before the check after the start had ended clears nothing. */
  public LastLookup clearance(History history, LookupResult result, PathProof path, RouteTime now) {
    return result.kind() == LookupResult.Kind.NOT_SEEN && !route.restrictions().unchecked()
        ? new LastLookup(
            false,
            history.attempts().size(),
            Math.min(route.path().clear(), path.clear()),
            now.millis() + FRESH)
        : LastLookup.NONE;
  }

  /** The answer for a missed delivery, given its anchor's entries: none if that query failed. */
  public HistoryEvent.LookedUp miss(List<StoreEntry> ofAnchor) {
    boolean anchored = ofAnchor.stream().anyMatch(entry -> !entry.isRefusal());
    boolean ordered = anchored && route.policy().confidence() == Policy.Confidence.ORDERED;
    return new HistoryEvent.LookedUp(
        LookupResult.NOT_SEEN, begun, ordered ? route.sends().witness() : null, anchored);
  }
}
