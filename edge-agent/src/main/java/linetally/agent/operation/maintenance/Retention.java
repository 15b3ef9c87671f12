package linetally.agent.operation.maintenance;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.Purger;

/**
 * Purges what has been settled for long enough. Age is each route's running time, so that no step
 * of the wall clock purges anything.
 */
public final class Retention {
  private final Ledger ledger;
  private final long keep;
  private final LongSupplier monotonic;

  /** By route: its running time less the monotonic clock. It is never ahead of the loop's. */
  private final Map<String, Long> offsets = new HashMap<>();

  public Retention(Ledger ledger, long keep, LongSupplier monotonic) {
    this.ledger = ledger;
    this.keep = keep;
    this.monotonic = monotonic;
    ledger
        .routeNames()
        .forEach(
            name ->
                offsets.put(name, ledger.route(name).checkpoint().clock() - monotonic.getAsLong()));
  }

  /**
   * Purges in small commits for as long as it is wanted, and returns how many deliveries that were.
   */
  public long run(BooleanSupplier wanted) {
    long purged = round(wanted);
    // An event's first delivery goes only after its others.
    return purged > 0 && offsets.size() > 1 ? purged + round(wanted) : purged;
  }

  private long round(BooleanSupplier wanted) {
    long purged = 0;
    for (Map.Entry<String, Long> route : offsets.entrySet()) {
      long age = route.getValue() + monotonic.getAsLong();
      for (long from = 1; from != 0 && age >= keep && wanted.getAsBoolean(); ) {
        Purger.Batch batch = ledger.purger().purge(route.getKey(), from, age - keep);
        purged += batch.purged();
        from = batch.next();
      }
    }
    return purged;
  }
}
