package linetally.agent.delivery;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.ledger.Ledger;
import org.jspecify.annotations.Nullable;

/** Makes lookups by action id of a store that can only be asked by a business key. */
public final class BusinessKeyQuery implements QueryStore.Query {
  /** Each event costs a round trip, and they share one timeout. */
  private static final int BATCH = 10;

  private static final int MAX_WITH_ONE_KEY = 500;

  /** A store's rows. Each has its entry id and the key's fields. */
  public interface Rows extends QueryStore.Query {
    /** At least the rows that have these values. */
    List<StoreEntry> withKey(Map<String, String> values);
  }

  private final String route;
  private final BusinessKey key;
  private final Rows rows;
  private final Duration skew;
  private volatile @Nullable Ledger ledger;
  private volatile boolean deciding;

  /**
   * Prepares it.
   *
   * @param skew how far the store's clock may be behind this PC's
   */
  public BusinessKeyQuery(String route, BusinessKey key, Rows rows, Duration skew) {
    this.route = route;
    this.key = key;
    this.rows = rows;
    this.skew = skew;
  }

  @Override
  public void attach(Ledger open, boolean forTheRoute) {
    ledger = open;
    deciding = forTheRoute;
  }

  @Override
  public int batchSize() {
    return BATCH;
  }

  @Override
  public boolean mayCut() {
    return false;
  }

  @Override
  public List<StoreEntry> entries(List<ActionId> actionIds, Instant since) {
    Ledger open = ledger;
    if (open == null) {
      // A check has no events, so it only tries the query.
      try {
        List<StoreEntry> unused = rows.withKey(Maps.toMap(key.fields().keySet(), name -> "0"));
      } catch (StoreFault e) {
        if (!e.isOfOneEvent()) {
          throw e;
        }
      }
      return List.of();
    }
    Map<ActionId, Delivery> events = open.find(actionIds, Function.identity());
    List<StoreEntry> all = new ArrayList<>();
    // In recorded order, so that of two events with one key it is the second that is held.
    for (Delivery event :
        events.values().stream().sorted(Comparator.comparingLong(Delivery::position)).toList()) {
      try {
        lookUp(open, event, key.of(event.event().fields()))
            .forEach(entry -> all.add(entry.of(event.event().actionId())));
      } catch (BadEvent | StoreFault e) {
        if (e instanceof StoreFault fault && !fault.isOfOneEvent()) {
          throw fault;
        }
        // One event that cannot be looked up goes to a person, and holds up no other.
        StoreEntry trouble =
            StoreEntry.reservation(
                event.event().actionId(),
                "It cannot be looked up by its key: "
                    + Ascii.truncate(String.valueOf(e.getMessage()), 300, "..."));
        if (BusinessKeyMatcher.sent(event.history())) {
          all.add(new StoreEntry(trouble.actionId(), "unknown", Map.of(), trouble.doubt()));
        } else if (deciding) {
          all.add(trouble);
        }
      }
    }
    return all;
  }

  private List<StoreEntry> lookUp(Ledger open, Delivery event, Map<String, JsonNode> values) {
    Map<HashCode, StoreEntry> entries = new LinkedHashMap<>();
    for (StoreEntry entry : rows.withKey(Maps.transformValues(values, Json::text))) {
      if (key.fits(values, entry) && entries.put(claimOf(entry), entry) != null) {
        throw StoreFault.ofOneEvent(
            "two rows have the entry_id " + entry.entryId() + "; it must be unique");
      }
    }
    if (entries.size() > MAX_WITH_ONE_KEY) {
      throw StoreFault.tooLarge(MAX_WITH_ONE_KEY + " entries with one key");
    }
    KeyLedger keys = open.keys();
    ActionId self = event.event().actionId();
    HashCode hash = key.hash("route " + route, values);
    List<KeyLedger.Keyed> noted = keys.sharing(hash);
    BusinessKeyMatcher matcher =
        new BusinessKeyMatcher(
            event,
            BusinessKey.words(values),
            entries,
            keys.claims(entries.keySet()),
            noted,
            open.find(
                noted.stream()
                    .map(KeyLedger.Keyed::actionId)
                    .filter(other -> !other.equals(self))
                    .toList(),
                Delivery::history));
    if (deciding
        && !BusinessKeyMatcher.sent(event.history())
        && !event.history().status().settled()) {
      KeyLedger.Keyed own = new KeyLedger.Keyed(self, List.copyOf(entries.keySet()));
      if (!noted.contains(own)) {
        keys.note(Map.of(own, hash));
      }
      return matcher.reservation().map(why -> StoreEntry.reservation(self, why)).stream().toList();
    }
    BusinessKeyMatcher.Answer answer = matcher.answer(skew);
    return deciding && answer.claim() != null && !keys.claim(answer.claim(), self)
        ? List.of()
        : answer.entries();
  }

  /** With the key's values, because two tables can have the same entry id. */
  private HashCode claimOf(StoreEntry entry) {
    if (entry.entryId() == null) {
      throw StoreFault.ofOneEvent("an entry has no entry_id, which a store with a key needs");
    }
    return key.hash("entry " + entry.entryId(), entry.values());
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
          ledger == null
              ? Map.of()
              : ledger.keys().claims(some.stream().map(this::claimOf).toList());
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
