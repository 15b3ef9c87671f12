package linetally.agent.config;

import linetally.agent.intake.RouteMatch;
import linetally.agent.rules.Policy;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.spi.Connector;
import linetally.agent.spi.StoreFields;
import linetally.agent.spi.StoreSettings;
import linetally.agent.spi.TargetSettings;
import org.jspecify.annotations.Nullable;

/**
 * One route of the configuration.
 *
 * @param store absent only if the target's reply names the entry
 */
public record ConfiguredRoute(
    String name,
    RouteMatch match,
    Policy policy,
    End<TargetSettings> target,
    @Nullable End<StoreSettings> store) {
  private static final long MAX_TIMEOUT = 60_000;

  /** A target or a store, with the name of its connection and its timeout in milliseconds. */
  public record End<T>(T settings, String connection, long timeout) {}

  static ConfiguredRoute read(Section route, AdapterTypes types, Connector.Context context) {
    route.allow(
        "name",
        "match",
        "target",
        "store",
        "max-attempts",
        "max-unconfirmed",
        "send-timeout",
        "review-after",
        "recheck-after");
    String name = route.get("name").name();
    Section block = route.get("target").section();
    End<TargetSettings> target =
        new End<>(
            types.read(
                block,
                context.named(name),
                Connector::targets,
                "type",
                "connection",
                "deduplicates"),
            block.get("connection").text(),
            timeout(route, "send-timeout"));
    End<StoreSettings> store =
        route
            .find("store")
            .map(Setting::section)
            .map(own -> readStore(own, types, context.named(name)))
            .orElse(null);
    RouteMatch match =
        route
            .find("match")
            .map(globs -> globs.section().allow("type", "source"))
            .map(globs -> new RouteMatch(glob(globs, "type"), glob(globs, "source")))
            .orElse(RouteMatch.ALL);
    return new ConfiguredRoute(
        name,
        match,
        PolicyReader.read(route, target, store == null ? null : store.settings()),
        target,
        store);
  }

  private static End<StoreSettings> readStore(
      Section store, AdapterTypes types, Connector.Context context) {
    return new End<>(
        types.read(
            store,
            context,
            Connector::stores,
            "type",
            "connection",
            "sync-delay",
            "confidence",
            "retention",
            "timeout"),
        store.get("connection").text(),
        timeout(store, "timeout"));
  }

  private static long timeout(Section section, String key) {
    long millis = section.find(key).map(Setting::millis).orElse(10_000L);
    if (millis > MAX_TIMEOUT) {
      throw section.get(key).wrong("may be at most 60s");
    }
    return millis;
  }

  private static String glob(Section match, String key) {
    return match.find(key).map(Setting::text).orElse("*");
  }

  public StoreFields fields() {
    return store == null ? StoreFields.NONE : store.settings().fields();
  }
}
