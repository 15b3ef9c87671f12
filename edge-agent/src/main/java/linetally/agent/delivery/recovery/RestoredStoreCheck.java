package linetally.agent.delivery.recovery;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import linetally.agent.delivery.lookup.StoreClient;
import linetally.agent.delivery.state.Rechecks;
import linetally.agent.delivery.state.WorkingSet;
import linetally.agent.event.ActionId;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.Policy;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.StoreEntry;
import linetally.agent.rules.StoreInUse;

/**
 * Notices that a store which never forgets has gone back to a backup. After each break in the
 * connection, and each hour, it asks for a sample of the events that are past their recheck. If one
 * is missing, it goes back through them until it has passed that one and finds a whole page. It
 * decides nothing: what is missing is looked up as usual.
 */
public final class RestoredStoreCheck {
  private static final int PAGE = 256;
  private static final long HOUR = Duration.ofHours(1).toMillis();

  private final Rechecks rechecks;
  private final WorkingSet workingSet;
  private final StoreClient client;

  private long sampleAt;

  /** The last position that is still to be asked for, or 0. */
  private long through;

  /** The oldest position that the sample has missed. */
  private long oldestMissing;

  public RestoredStoreCheck(Rechecks rechecks, WorkingSet workingSet, StoreClient client) {
    this.rechecks = rechecks;
    this.workingSet = workingSet;
    this.client = client;
  }

  /** A store beside a guard table may be purged, and the guard's rows may not. */
  private boolean isKept(StoreEntry entry) {
    return workingSet.policy().isGuarded() ? entry.hasGuardRow() : !entry.isReservation();
  }

  /** The target has a new connection. */
  public void connected() {
    sampleAt = 0;
  }

  /** Asks about some events up to the newest that is taken up, and returns whether it did. */
  public boolean step(long newest, RouteTime now) {
    sampleAt = client.answers() ? sampleAt : 0;
    Policy policy = workingSet.policy();
    if (!client.free(now)
        || !client.answers()
        || !(policy.isGuarded()
            || (client.store().traits().neverForgets() && policy.retention() == Policy.FOREVER))
        || workingSet.full()
        || (through == 0 && now.millis() < sampleAt)) {
      return false;
    }
    if (through > 0) {
      askForPage();
    } else {
      sampleAt = now.millis() + HOUR;
      askForSample(newest);
    }
    return true;
  }

  /**
   * The newest events, and older ones at growing distances, because parts booked since a restore
   * stand before what it has lost.
   */
  private void askForSample(long newest) {
    List<Long> positions =
        LongStream.iterate(0, back -> back < newest, back -> back + 1 + back / 8)
            .mapToObj(back -> newest - back)
            .sorted()
            .toList();
    ask(
        positions,
        (missing, now) -> {
          if (!missing.isEmpty()) {
            through = newest;
            oldestMissing = missing.get(0);
          }
        });
  }

  private void askForPage() {
    long from = Math.max(1, through - Math.min(PAGE, client.store().lookupSize()) + 1);
    boolean asked =
        ask(
            LongStream.rangeClosed(from, through).boxed().toList(),
            (missing, now) -> {
              rechecks.recheck(missing, now);
              through = missing.isEmpty() && from <= oldestMissing ? 0 : from - 1;
            });
    through = asked ? through : from - 1;
  }

  /**
   * Asks for those that this store has simply confirmed, and returns whether there are any.
   *
   * @param onAnswer given the positions that are missing, in order
   */
  private boolean ask(List<Long> positions, BiConsumer<List<Long>, RouteTime> onAnswer) {
    StoreInUse inUse = workingSet.evidence().store().inUse().guardOnly();
    Map<ActionId, Long> confirmed = new LinkedHashMap<>();
    for (Delivery one :
        Iterables.concat(
            RouteLedger.pages(
                0,
                after ->
                    workingSet
                        .ledger()
                        .at(positions.stream().filter(at -> at > after).toList())))) {
      if (one.row() == null
          && one.history().status().confirmedByEvidence()
          && !inUse.isNewerThanStatus(one.history())) {
        confirmed.put(one.event().actionId(), one.position());
      }
    }
    if (!confirmed.isEmpty()) {
      client.ask(
          List.copyOf(confirmed.keySet()),
          () -> Instant.MIN,
          answer -> {
            confirmed.keySet().removeIf(id -> answer.of(id).stream().anyMatch(this::isKept));
            if (answer.failure() == null) {
              onAnswer.accept(List.copyOf(confirmed.values()), answer.at());
            }
          });
    }
    return !confirmed.isEmpty();
  }
}
