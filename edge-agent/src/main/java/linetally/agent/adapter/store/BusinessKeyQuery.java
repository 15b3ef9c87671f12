package linetally.agent.adapter.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.rules.BusinessKey;
import linetally.agent.rules.BusinessKeyMatcher;
import linetally.agent.rules.KeyedEvent;
import linetally.agent.rules.StoreEntry;
import org.jspecify.annotations.Nullable;

/** Makes lookups by action id of a store that can only be asked by a business key. */
public class BusinessKeyQuery implements StoreQuery {
  private static final int MAX_WITH_ONE_KEY = 500;

  private final String route;
  private final BusinessKey key;
  private final StoreQuery rows;
  private final @Nullable KeyLedger ledger;
  private final boolean deciding;

  /**
   * Prepares it.
   *
   * @param ledger absent in a check
   * @param deciding whether its answers decide deliveries. Otherwise it writes nothing to the
   *     ledger.
   */
  public BusinessKeyQuery(
      String route,
      BusinessKey key,
      StoreQuery rows,
      @Nullable KeyLedger ledger,
      boolean deciding) {
    this.route = route;
    this.key = key;
    this.rows = rows;
    this.ledger = ledger;
    this.deciding = deciding;
  }

  /** Each event costs a round trip. */
  @Override
  public int batchSize() {
    return 1;
  }

  @Override
  public boolean givesFields() {
    return true;
  }

  @Override
  public List<StoreEntry> entries(List<ActionId> actionIds, Instant since) {
    Map<ActionId, Delivery> events =
        ledger == null ? Map.of() : ledger.find(actionIds, Function.identity());
    if (ledger == null || events.isEmpty()) {
      // A check or a test has no event, so it only tries the query.
      try {
        rows.withKey(Maps.toMap(key.fields().keySet(), name -> "0"));
      } catch (StoreFault e) {
        if (!e.isOfOneEvent()) {
          throw e;
        }
      }
      return List.of();
    }
    try {
      return entries(ledger, actionIds, events);
    } finally {
      save(ledger);
    }
  }

  private List<StoreEntry> entries(
      KeyLedger keys, List<ActionId> actionIds, Map<ActionId, Delivery> events) {
    List<StoreEntry> all = new ArrayList<>();
    for (Delivery event : actionIds.stream().map(events::get).filter(Objects::nonNull).toList()) {
      try {
        lookUp(keys, event, key.of(event.event().fields()))
            .forEach(entry -> all.add(entry.of(event.event().actionId())));
      } catch (BadEvent | StoreFault e) {
        if (e instanceof StoreFault ofStore && !ofStore.isOfOneEvent()) {
          throw ofStore;
        }
        all.add(
            BusinessKeyMatcher.unusableKey(
                event.event().actionId(), String.valueOf(e.getMessage())));
      }
    }
    return all;
  }

  private List<StoreEntry> lookUp(KeyLedger keys, Delivery event, Map<String, JsonNode> values) {
    Map<HashCode, StoreEntry> entries = new LinkedHashMap<>();
    for (StoreEntry entry : rows.withKey(Maps.transformValues(values, Json::text))) {
      if (key.fits(values, entry) && entries.put(claimOf(entry), entry) != null) {
        throw StoreFault.ofOneEvent(
            "two rows have the entry_id " + entry.entryId() + "; it must be unique");
      }
    }
    if (entries.size() > MAX_WITH_ONE_KEY) {
      throw StoreFault.ofOneEvent(
          "more than "
              + MAX_WITH_ONE_KEY
              + " entries have this key. Add a field to the key that tells them apart, such as the"
              + " time");
    }

    ActionId self = event.event().actionId();
    HashCode hash = key.hash("route " + route, values);
    before(keys, hash);
    List<KeyedEvent> noted = new ArrayList<>(keys.sharing(hash));
    Map<HashCode, ActionId> claims = keys.claims(entries.keySet());
    if (claims.containsValue(self)
        && noted.stream().noneMatch(one -> one.actionId().equals(self))) {
      // It was noted when the route had another name.
      keys.keyOf(self)
          .filter(former -> !former.equals(hash))
          .map(keys::sharing)
          .ifPresent(noted::addAll);
    }
    BusinessKeyMatcher matcher =
        new BusinessKeyMatcher(
            self,
            event.history(),
            BusinessKey.words(values),
            entries,
            claims,
            noted,
            keys.find(
                noted.stream()
                    .map(KeyedEvent::actionId)
                    .filter(other -> !other.equals(self))
                    .toList(),
                Delivery::history));
    return decide(keys, event, hash, matcher);
  }

  /** Called before the ledger is asked about a key. */
  void before(KeyLedger keys, HashCode hash) {}

  /** Called at the end of a batch. */
  void save(KeyLedger keys) {}

  /** The event's entries, given all that is known under its key. */
  List<StoreEntry> decide(
      KeyLedger keys, Delivery event, HashCode hash, BusinessKeyMatcher matcher) {
    ActionId self = matcher.self();
    if (deciding && matcher.isBeforeSend()) {
      KeyedEvent own = new KeyedEvent(self, List.copyOf(matcher.entries().keySet()));
      if (!matcher.noted().contains(own)) {
        keys.save(Map.of(own, hash), Map.of());
      }
      return matcher.reservation().stream().toList();
    }
    BusinessKeyMatcher.Answer answer = matcher.answer(key.skew());
    return deciding && answer.claim() != null && !keys.claim(answer.claim(), self)
        ? List.of()
        : answer.entries();
  }

  /** With the key's values, because two tables can have the same entry id. */
  private HashCode claimOf(StoreEntry entry) {
    if (entry.entryId() == null) {
      throw StoreFault.ofOneEvent("an entry has no entry_id, which a store with a key needs");
    }
    return key.hash(table() + "entry " + entry.entryId(), entry.values());
  }

  /** Stands for the entries' table, if the target says which that is. */
  String table() {
    return "";
  }

  @Override
  public boolean readsRanges() {
    return rows.readsRanges();
  }

  @Override
  public List<StoreEntry> between(Instant from, Instant to) {
    List<StoreEntry> all = new ArrayList<>();
    for (List<StoreEntry> some : Lists.partition(rows.between(from, to), 256)) {
      Map<HashCode, ActionId> claims =
          ledger == null ? Map.of() : ledger.claims(some.stream().map(this::claimOf).toList());
      some.forEach(
          entry ->
              all.add(
                  Optional.ofNullable(claims.get(claimOf(entry))).map(entry::of).orElse(entry)));
    }
    return all;
  }

  @Override
  public void abort() {
    rows.abort();
  }

  @Override
  public void close() {
    rows.close();
  }
}
