package linetally.agent.adapter.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.Policy;
import linetally.agent.rules.StoreInUse;
import linetally.agent.source.IdleTimes;
import org.jspecify.annotations.Nullable;

/**
 * Where one kind of event goes.
 *
 * @param store absent if the target's reply names the entry, or the route ends at its target
 * @param storeSettings everything in the settings that fixes which entries the store shows
 */
public record Route(
    String name,
    Target target,
    @Nullable Store store,
    StoreFields fields,
    String storeSettings,
    Policy policy,
    IdleTimes idle) {
  public Route(
      String name,
      Target target,
      @Nullable Store store,
      StoreFields fields,
      String storeSettings,
      Policy policy) {
    this(name, target, store, fields, storeSettings, policy, IdleTimes.NONE);
  }

  public Route idleIn(IdleTimes times) {
    return new Route(name, target, store, fields, storeSettings, policy, times);
  }

  /** Whether the plant makes nothing at a time, in epoch milliseconds. */
  public boolean isIdle(long wall) {
    return idle.hold(wall, wall);
  }

  /** A short digest of the target's destination, which each attempt records. */
  public String destination() {
    return digest(target.destination());
  }

  public String storeDigest() {
    return digest(storeSettings);
  }

  public static String digest(String settings) {
    return Hashing.sha256().hashString(settings, UTF_8).toString().substring(0, 12);
  }

  public EntryMatcher matcher() {
    return new EntryMatcher(fields.compare(), fields.key(), target::message, destination());
  }

  /**
   * Its store in a run, from what the ledger has noted of the last one.
   *
   * @param anchor the action id that the route confirmed last
   */
  public StoreInUse storeInUse(@Nullable StoreInUse noted, @Nullable String anchor, long run) {
    StoreInUse last =
        noted == null
            ? null
            : target
                .guard()
                .map(guard -> guard.name().migrate(noted, anchor))
                .orElse(new StoreInUse(noted.digest(), noted.since(), null));
    return StoreInUse.atStart(last, storeDigest(), run);
  }
}
