package linetally.agent.adapter.store;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.hash.HashCode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.rules.BusinessKeyMatcher;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.GuardedKeyMatcher;
import linetally.agent.rules.KeyedEvent;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.StoreEntry;
import org.jspecify.annotations.Nullable;

/** Asks a store by a business key, beside a guard table that says which events are committed. */
public final class GuardedKeyQuery extends BusinessKeyQuery {
  /** Nobody enters a part by hand sooner after it was made. */
  private static final Duration PROMPT = Duration.ofMinutes(1);

  private final Instant opened = Instant.now();
  private final String table;
  private final EntryMatcher matcher;
  private final Predicate<ActionId> committed;
  private final boolean deciding;

  /** What the ledger is still to be told. One commit serves a whole batch. */
  private final Map<KeyedEvent, HashCode> notes = new HashMap<>();

  private final Map<HashCode, ActionId> claims = new HashMap<>();
  private final Set<HashCode> touched = new HashSet<>();

  public GuardedKeyQuery(
      String route,
      String table,
      EntryMatcher matcher,
      StoreQuery rows,
      @Nullable KeyLedger ledger,
      boolean deciding,
      Predicate<ActionId> committed) {
    super(route, requireNonNull(matcher.key()), rows, ledger, deciding);
    this.table = table;
    this.matcher = matcher;
    this.committed = committed;
    this.deciding = deciding;
  }

  @Override
  String table() {
    return table;
  }

  @Override
  public int batchSize() {
    return 128;
  }

  @Override
  void before(KeyLedger keys, HashCode key) {
    if (!touched.add(key)) {
      save(keys);
      touched.add(key);
    }
  }

  @Override
  List<StoreEntry> decide(KeyLedger keys, Delivery event, HashCode key, BusinessKeyMatcher found) {
    GuardedKeyMatcher.Answer answer =
        new GuardedKeyMatcher(
                found,
                committed.test(found.self()),
                entry ->
                    matcher.match(event.event(), event.history(), List.of(entry)).result().kind()
                        == LookupResult.Kind.ONCE,
                isNew(event.event(), keys))
            .answer();
    if (!deciding) {
      // With nothing noted of the event, any entry of its key may be another's.
      return answer.earlier() == null ? answer.entries() : List.of();
    }
    if (answer.earlier() != null
        && !found.noted().contains(new KeyedEvent(found.self(), answer.earlier()))) {
      notes.put(new KeyedEvent(found.self(), answer.earlier()), key);
    }
    if (answer.claim() != null) {
      claims.put(answer.claim(), found.self());
    }
    return answer.entries();
  }

  /**
   * Just after a restart, what waited at the stations comes in, and may have no time of its own. So
   * may an old file.
   */
  private boolean isNew(Event event, KeyLedger keys) {
    Instant lately = Instant.now().minus(PROMPT);
    return !event.arrival().isFound()
        && lately.isBefore(Comparators.min(event.recordedAt(), event.fields().time()))
        && !(keys.isRestarted() && lately.isBefore(opened));
  }

  @Override
  void save(KeyLedger keys) {
    if (!notes.isEmpty() || !claims.isEmpty()) {
      keys.save(Map.copyOf(notes), Map.copyOf(claims));
    }
    notes.clear();
    claims.clear();
    touched.clear();
  }
}
