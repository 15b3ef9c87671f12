package linetally.agent.config;

import org.eclipse.milo.opcua.sdk.core.Reference;
import com.google.common.base.Ascii;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import linetally.agent.balance.Balances;
import linetally.agent.delivery.BusinessKey;
import linetally.agent.delivery.Route;
import linetally.agent.delivery.Target;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.intake.RouteMatch;
import linetally.agent.mqtt.MqttBroker;
import linetally.agent.mqtt.MqttTarget;
import linetally.agent.opcua.MethodTarget;
import linetally.agent.opcua.TagsTarget;
import linetally.agent.opcua.UaEndpoint;
import linetally.agent.rules.Policy;
import linetally.agent.rules.Words;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.jspecify.annotations.Nullable;

/** One route of the configuration, made but not connected. */
record RouteSettings(
    Route route,
    RouteMatch match,
    String targetConnection,
    @Nullable String storeConnection,
    Balances.@Nullable Reference reference,
    @Nullable BusinessKey key) {
  private static final long HISTORY_RETENTION = Duration.ofDays(2).toMillis();

  static RouteSettings read(Section section, Connections connections) {
    section.allow(
        "name",
        "match",
        "target",
        "store",
        "max-attempts",
        "max-unconfirmed",
        "send-timeout",
        "review-after",
        "recheck-after");
    String name = section.get("name").name();
    long sendTimeout = StoreSettings.timeout(section, "send-timeout");
    Section targetSection = section.get("target").section();
    Target target =
        switch (targetSection.get("type").oneOf("mqtt", "opcua-method", "opcua-tags")) {
          case "mqtt" ->
              new MqttTarget(
                  name,
                  connections.of(targetSection, MqttBroker.class),
                  targetSection,
                  sendTimeout);
          case "opcua-method" ->
              new MethodTarget(
                  connections.of(targetSection, UaEndpoint.class), targetSection, sendTimeout);
          default ->
              new TagsTarget(
                  name,
                  connections.of(targetSection, UaEndpoint.class),
                  targetSection,
                  sendTimeout);
        };

    Optional<Section> store =
        section.find("store").map(Setting::section).map(StoreSettings::checkKeys);
    if (store.isEmpty() && !target.namesEntry()) {
      throw section.wrong(
          "has route "
              + name
              + ", which needs a store to confirm its events. Only an opcua-method target with"
              + " entry-id can do without");
    }
    Policy policy = policy(section, targetSection, target, store, sendTimeout);
    if (policy.resends() && store.flatMap(StoreSettings::key).isPresent()) {
      throw store
          .get()
          .get("key")
          .wrong("proves presence only, so it goes with neither confidence nor deduplicates");
    }
    List<String> compare =
        store
            .flatMap(block -> block.find("compare"))
            .map(
                fields ->
                    fields.list().stream()
                        .map(field -> field.text().replaceFirst("^data\\.", ""))
                        .toList())
            .orElse(List.of());
    RouteMatch match =
        section
            .find("match")
            .map(block -> block.section().allow("type", "source"))
            .map(globs -> new RouteMatch(glob(globs, "type"), glob(globs, "source")))
            .orElse(RouteMatch.ALL);
    return new RouteSettings(
        new Route(
            name,
            target,
            store
                .map(block -> StoreSettings.make(name, block, connections, compare, policy))
                .orElse(null),
            compare,
            policy),
        match,
        targetSection.get("connection").text(),
        store.map(block -> block.get("connection").text()).orElse(null),
        store
            .map(
                block ->
                    new Balances.Reference(
                        () -> StoreSettings.make(name, block, connections, compare, policy),
                        compare,
                        policy.retention()))
            .orElse(null),
        store.flatMap(StoreSettings::key).orElse(null));
  }

  /** Refuses an event that could not be sent, or not be looked up. */
  void checkFit(Fields event) throws BadEvent {
    String unused = route.target().address(event);
    if (key != null) {
      var unusedToo = key.of(event);
    }
  }

  private static String glob(Section match, String key) {
    return match.find(key).map(Setting::text).orElse("*");
  }

  private static Policy policy(
      Section route,
      Section targetSection,
      Target target,
      Optional<Section> store,
      long sendTimeout) {
    long deduplicates = targetSection.find("deduplicates").map(Setting::millisOrForever).orElse(0L);
    if (deduplicates != 0 && deduplicates != Policy.FOREVER && target instanceof MqttTarget) {
      throw targetSection
          .get("deduplicates")
          .wrong(
              "can only be \"forever\" for MQTT, because a broker can hold a resend past any"
                  + " expiry");
    }
    // Without a store, the send timeout is the only measure of how long to wait.
    long syncDelay = store.map(block -> block.get("sync-delay").millis()).orElse(sendTimeout);
    String type = store.map(block -> Ascii.toLowerCase(block.get("type").text())).orElse("");
    // A ring forgets by design, and keeps so few ids that not many may be unseen at once.
    boolean ring = type.equals("opcua-array");
    return new Policy(
        deduplicates,
        target.takeover(),
        store
            .map(
                block ->
                    block
                        .find("confidence")
                        .map(
                            word ->
                                Words.parse(
                                        Policy.Confidence.class,
                                        word.oneOf("presence", "ordered", "bounded"))
                                    .orElseThrow())
                        .orElse(Policy.Confidence.PRESENCE))
            .orElse(Policy.Confidence.NONE),
        syncDelay,
        ring
            ? 0
            : store
                .flatMap(block -> block.find("retention"))
                .map(Setting::millisOrForever)
                .orElse(type.equals("opcua-history") ? HISTORY_RETENTION : Policy.FOREVER),
        route
            .find("max-attempts")
            .map(number -> number.number(1, 100))
            .orElse(deduplicates == Policy.FOREVER ? 10 : 3),
        route
            .find("max-unconfirmed")
            .map(number -> number.number(1, 10_000))
            .orElse(ring ? 8 : 500),
        afterSyncDelay(route, "review-after", syncDelay).orElse(3 * syncDelay),
        afterSyncDelay(route, "recheck-after", syncDelay).orElse(10 * syncDelay));
  }

  private static Optional<Long> afterSyncDelay(Section route, String key, long syncDelay) {
    return route
        .find(key)
        .map(
            setting -> {
              if (setting.millis() < syncDelay) {
                throw setting.wrong(
                    "may not be shorter than the sync delay of " + Words.duration(syncDelay));
              }
              return setting.millis();
            });
  }
}
