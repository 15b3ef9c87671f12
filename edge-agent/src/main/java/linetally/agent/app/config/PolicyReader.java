package linetally.agent.app.config;

import linetally.agent.adapter.spi.StoreSettings;
import linetally.agent.adapter.spi.TargetSettings;
import linetally.agent.rules.Policy;
import linetally.agent.support.Words;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;

/** Reads a route's policy, and points to a setting that cannot be true. */
final class PolicyReader {
  /** A guard row shows with its commit. This is for a commit that is still on its way. */
  private static final long GUARD_DELAY = 2_000;

  private PolicyReader() {}

  static boolean saysNoStore(Section route) {
    return route
        .find("store")
        .filter(store -> !store.isSection())
        .map(store -> store.oneOf("none"))
        .isPresent();
  }

  static Policy read(
      Section route, ConfiguredRoute.End<TargetSettings> target, @Nullable StoreSettings store) {
    boolean guarded = target.settings().guard().isPresent();
    long deduplicates =
        guarded
            ? Policy.FOREVER
            : route
                .get("target")
                .section()
                .find("deduplicates")
                .map(Setting::millisOrForever)
                .orElse(0L);
    // Without a store, the send timeout is the only measure of how long to wait.
    long syncDelay =
        store != null
            ? store(route).get("sync-delay").millis()
            : guarded ? Math.min(GUARD_DELAY, target.timeout()) : target.timeout();
    if (guarded && store != null && store(route).has("confidence")) {
      throw store(route)
          .get("confidence")
          .wrong("is not needed, because the guard table makes each resend safe. Remove it");
    }
    TargetSettings.Traits traits = target.settings().traits();
    Policy policy =
        new Policy(
            deduplicates,
            traits.takeover(),
            saysNoStore(route)
                ? Policy.Confidence.NOT_WANTED
                : store == null && !guarded ? Policy.Confidence.NONE : confidence(store(route)),
            syncDelay,
            store == null
                ? Policy.FOREVER
                : store.retention(store(route).find("retention").map(Setting::millisOrForever)),
            route.number("max-attempts", 1, 100, deduplicates == Policy.FOREVER ? 10 : 3),
            route.number(
                "max-unconfirmed",
                1,
                10_000,
                store == null ? StoreSettings.MAX_UNCONFIRMED : store.maxUnconfirmed()),
            route.millis("review-after", 3 * syncDelay),
            route.millis("recheck-after", 10 * syncDelay),
            !guarded
                ? Policy.Guarding.NONE
                : store == null ? Policy.Guarding.ALONE : Policy.Guarding.WITH_STORE,
            store != null && store.fields().key() != null);
    refuseWhatCannotBeTrue(route, policy, traits, store);
    return policy;
  }

  private static Section store(Section route) {
    return route.names("store");
  }

  private static Policy.Confidence confidence(Section store) {
    return store
        .find("confidence")
        .flatMap(
            word ->
                Words.parse(Policy.Confidence.class, word.oneOf("presence", "ordered", "bounded")))
        .orElse(Policy.Confidence.PRESENCE);
  }

  /** A policy may promise only what its target and its store can keep. */
  private static void refuseWhatCannotBeTrue(
      Section route, Policy policy, TargetSettings.Traits target, @Nullable StoreSettings store) {
    if (!policy.hasStore() && !target.namesEntry() && !policy.endsAtTarget()) {
      throw route.wrong(
          "has route %s, which needs a store to confirm its events. Only a sql target with its guard, a target with entry-id, and an also route with store: none can do without"
              .formatted(route.get("name").name()));
    }
    if (target.queues() && policy.deduplicates() > 0 && !policy.deduplicatesForever()) {
      throw route
          .get("target")
          .section()
          .get("deduplicates")
          .wrong(
              "can only be \"forever\" for MQTT, because a broker can hold a resend past any"
                  + " expiry");
    }
    if (store != null && !store.complete() && policy.provesAbsence()) {
      throw store(route)
          .get("confidence")
          .wrong(
              "can only be presence for this store: a ring forgets, and a history may be thinned"
                  + " out");
    }
    if (policy.byKey() && policy.resends() && !policy.isGuarded()) {
      throw store(route)
          .get("key")
          .wrong("proves presence only, so it goes with neither confidence nor deduplicates");
    }
    if (Math.min(policy.reviewAfter(), policy.recheckAfter()) < policy.syncDelay()) {
      throw route
          .get(policy.reviewAfter() < policy.syncDelay() ? "review-after" : "recheck-after")
          .wrong("may not be shorter than the sync delay of " + Words.duration(policy.syncDelay()));
    }
  }
}
