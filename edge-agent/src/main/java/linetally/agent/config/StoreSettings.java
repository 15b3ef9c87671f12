package linetally.agent.config;

import com.google.common.base.Ascii;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.delivery.BusinessKey;
import linetally.agent.delivery.BusinessKeyQuery;
import linetally.agent.delivery.QueryStore;
import linetally.agent.delivery.Store;
import linetally.agent.event.Template;
import linetally.agent.opcua.HistoryQuery;
import linetally.agent.opcua.MethodQuery;
import linetally.agent.opcua.RingQuery;
import linetally.agent.opcua.UaEndpoint;
import linetally.agent.rest.HttpQuery;
import linetally.agent.rest.HttpService;
import linetally.agent.rules.Policy;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.sql.SqlDatabase;
import linetally.agent.sql.SqlQuery;

/** Reads a route's store, and makes it. */
final class StoreSettings {
  private static final List<String> STORE_KEYS =
      List.of("type", "connection", "sync-delay", "confidence", "retention", "timeout");
  private static final long MAX_TIMEOUT = 60_000;

  private StoreSettings() {}

  static Section checkKeys(Section store) {
    List<String> own =
        switch (store
            .get("type")
            .oneOf("sql", "http", "opcua-method", "opcua-array", "opcua-history")) {
          case "sql" -> List.of("query", "range-query", "compare", "key", "clock-skew");
          case "http" ->
              List.of(
                  "path",
                  "range-path",
                  "entries",
                  "fields",
                  "next",
                  "total",
                  "not-found",
                  "compare",
                  "key",
                  "clock-skew");
          case "opcua-array" -> List.of("node");
          case "opcua-history" -> List.of("node", "clock-skew");
          default -> List.of("object", "method");
        };
    if (own.contains("node")
        && store
            .find("confidence")
            .filter(word -> !word.text().equalsIgnoreCase("presence"))
            .isPresent()) {
      throw store
          .get("confidence")
          .wrong(
              "can only be presence for this store: a ring forgets, and a history may be thinned"
                  + " out");
    }
    return store.allow(Stream.concat(STORE_KEYS.stream(), own.stream()).toArray(String[]::new));
  }

  static Store make(
      String route, Section store, Connections connections, List<String> compare, Policy policy) {
    long timeout = timeout(store, "timeout");
    Optional<BusinessKey> key = key(store);
    List<String> names = key.map(given -> List.copyOf(given.fields().keySet())).orElse(List.of());
    QueryStore.Query query =
        switch (Ascii.toLowerCase(store.get("type").text())) {
          case "sql" ->
              new SqlQuery(
                  connections.of(store, SqlDatabase.class),
                  store,
                  compare,
                  names,
                  timeout,
                  policy.confidence() == Policy.Confidence.BOUNDED);
          case "http" ->
              new HttpQuery(
                  connections.of(store, HttpService.class), store, compare, names, timeout);
          case "opcua-array" ->
              new RingQuery(connections.of(store, UaEndpoint.class), store, timeout);
          case "opcua-history" ->
              new HistoryQuery(
                  connections.of(store, UaEndpoint.class), store, policy.retention(), timeout);
          default -> new MethodQuery(connections.of(store, UaEndpoint.class), store, timeout);
        };
    return new QueryStore(
        route,
        key.isEmpty()
            ? query
            : new BusinessKeyQuery(
                route,
                key.get(),
                (BusinessKeyQuery.Rows) query,
                Duration.ofMillis(store.find("clock-skew").map(Setting::millis).orElse(300_000L))),
        timeout);
  }

  static Optional<BusinessKey> key(Section store) {
    return store
        .find("key")
        .map(
            given -> {
              Map<String, Template> fields = new LinkedHashMap<>();
              if (given.isSection()) {
                given
                    .section()
                    .keys()
                    .forEach(name -> fields.put(name, given.section().get(name).as(Template::new)));
              } else {
                given
                    .list()
                    .forEach(
                        field ->
                            fields.put(
                                field.text().replaceFirst("^data\\.", "").replace('.', '_'),
                                field.as(
                                    name ->
                                        new Template(
                                            "{data." + name.replaceFirst("^data\\.", "") + "}"))));
              }
              if (fields.isEmpty()
                  || fields.size() > 16
                  || !fields.keySet().stream()
                      .allMatch(name -> name.matches("(?!entry_(id|time)$)[A-Za-z_]\\w{0,62}"))) {
                throw given.wrong(
                    "must have 1 to 16 fields, whose names are letters, digits and underscores");
              }
              return new BusinessKey(fields);
            });
  }

  static long timeout(Section section, String key) {
    long millis = section.find(key).map(Setting::millis).orElse(10_000L);
    if (millis > MAX_TIMEOUT) {
      throw section.get(key).wrong("may be at most 60s");
    }
    return millis;
  }
}
