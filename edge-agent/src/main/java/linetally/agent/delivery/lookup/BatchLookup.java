package linetally.agent.delivery.lookup;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import linetally.agent.delivery.state.ActiveDelivery;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.event.ActionId;
import linetally.agent.rules.BusinessKeyMatcher;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.LookupRound;
import linetally.agent.rules.LookupRules;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RecoveryRules;
import linetally.agent.rules.RouteEvidence;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.Rules;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.Memory;

/** Carries out a {@link LookupRound}: its query, then one for the anchors of what it missed. */
public record BatchLookup(
    EntryMatcher matcher,
    WorkingSet workingSet,
    StoreClient store,
    RollbackDetector rollbacks,
    Consumer<ActiveDelivery> onUnguardedEntry) {

  void start(List<ActiveDelivery> batch, RouteTime now) {
    LookupRound round = new LookupRound(workingSet.evidence(), now);
    batch.forEach(delivery -> delivery.lookups().begin());
    store.ask(
        batch.stream().map(delivery -> delivery.event().actionId()).toList(),
        () ->
            batch.stream()
                .flatMap(one -> Stream.of(one.event().recordedAt(), one.event().fields().time()))
                .min(Comparator.naturalOrder())
                .orElseThrow(),
        answer -> answered(round, batch, answer));
  }

  private void answered(LookupRound round, List<ActiveDelivery> batch, StoreClient.Answer answer) {
    RouteTime now = answer.at();
    List<ActiveDelivery> missed = new ArrayList<>();
    for (ActiveDelivery delivery : batch) {
      List<StoreEntry> own = answer.of(delivery.event().actionId());
      EntryMatcher.Match match =
          Memory.PROCESS.during(
              own.isEmpty() ? 0 : delivery.event().treeSize(),
              () -> matcher.match(delivery.event(), delivery.history(), own));
      LookupResult result =
          answer.failure() == null
              ? match.result()
              : matcher.unreliable(delivery.event(), answer.failure());
      if (result.count() == 1) {
        workingSet.state().update(route -> route.withStoreComparing(match.compared()));
      }
      if (result.showsEntry() && !own.get(0).hasGuardRow() && own.get(0).doubt() == null) {
        onUnguardedEntry.accept(delivery);
      }
      workingSet.state().update(route -> route.withEntries(delivery.candidate(), own));
      Optional<HistoryEvent.Held> held = BusinessKeyMatcher.hold(delivery.history(), own);
      if ((result.showsEntry() || held.isPresent()) && RecoveryRules.isUnsent(delivery.history())) {
        foundUnsent(delivery, match, now);
      }
      held.ifPresent(hold -> workingSet.add(delivery, hold, now));
      if (result.kind() != LookupResult.Kind.NOT_SEEN || result.isRefusal()) {
        take(round, delivery, round.answer(result), now);
      } else {
        missed.add(delivery);
      }
    }
    Map<ActiveDelivery, ActionId> checks = new LinkedHashMap<>();
    for (ActiveDelivery delivery : missed) {
      RecoveryRules.whenUnseen(delivery.position(), delivery.history(), workingSet.evidence())
          .ifPresent(doubt -> workingSet.add(delivery, doubt, now));
      round
          .anchorToCheck(delivery.history(), now)
          .ifPresentOrElse(
              anchor -> checks.put(delivery, anchor),
              () -> take(round, delivery, round.answer(absence(delivery)), now));
    }
    if (!checks.isEmpty()) {
      store.ask(
          checks.values().stream().distinct().toList(),
          () -> Instant.MIN,
          found ->
              checks.forEach((one, id) -> take(round, one, round.miss(found.of(id)), found.at())));
    }
  }

  private LookupResult absence(ActiveDelivery delivery) {
    return workingSet.policy().guarding() == Policy.Guarding.ALONE && delivery.history().seen()
        ? LookupResult.NOT_IN_GUARD
        : LookupResult.NOT_SEEN;
  }

  /** The store has an entry, or the key, of an event that this ledger has not sent. */
  private void foundUnsent(ActiveDelivery delivery, EntryMatcher.Match match, RouteTime now) {
    History history = delivery.history();
    workingSet.state().update(route -> route.foundUnsent(delivery.lookups().wasAnswered(), now));
    boolean unexpected = match.result().showsEntry() && !history.heldBack();
    if (unexpected) {
      rollbacks.foundEntry(delivery, match, now);
    }
    if (RecoveryRules.mayBeAnothers(history, match)) {
      String incident = workingSet.state().incidents().idsInUse(delivery.event().actionId(), now);
      workingSet.add(delivery, RecoveryRules.notCompared(incident), now);
    } else if (unexpected && match.result().kind() == LookupResult.Kind.DIFFERENT) {
      workingSet.state().incidents().idsInUse(delivery.event().actionId(), now);
    }
  }

  private void take(
      LookupRound round, ActiveDelivery delivery, HistoryEvent.LookedUp answer, RouteTime now) {
    if (Rules.contradicts(delivery.history(), answer.result(), workingSet.policy())) {
      workingSet.state().update(RouteEvidence::suspended);
      workingSet
          .state()
          .incidents()
          .contradicted(delivery.event().actionId(), answer.result(), now);
    }
    HistoryEvent news =
        LookupRules.toRecord(delivery.history(), answer, workingSet.evidence(), now);
    if (news == null) {
      workingSet.state().decide(delivery, now);
    } else {
      workingSet.add(delivery, news, now);
    }
    delivery.lookups().end(round, answer.result(), delivery.history(), workingSet.evidence(), now);
  }
}
