package linetally.agent.review.balance;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.Maps;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.event.ActionId;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Ledger;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.State;
import linetally.agent.rules.StoreEntry;
import linetally.agent.rules.StoreInUse;
import linetally.agent.support.Failures;
import linetally.agent.support.Memory;
import linetally.agent.support.text.Phrase;
import org.jspecify.annotations.Nullable;

/**
 * One route's part of a balance. It asks the store on its own connection. Where that contradicts a
 * confirmation, it has the route look again, which makes a case.
 */
final class RouteBalance {

  /** More would fill the route's memory. The next balance goes on. */
  private static final int MAX_RECHECKS = 1_000;

  /** Some events, and the store's answer for them if it was asked. */
  private record Page(
      List<Delivery> events,
      Map<ActionId, Fields> parsed,
      @Nullable CompletableFuture<Map<ActionId, List<StoreEntry>>> answer) {}

  private final Ledger ledger;
  private final String name;
  private final Balance balance;
  private final PeriodScope scope;
  private final Consumer<Phrase> progress;
  private final Balances.@Nullable Reference reference;
  private @Nullable Store store;
  private @Nullable UnknownEntries unknown;
  private @Nullable Page asked;
  private final SortedSet<Long> contradicted = new TreeSet<>();
  private long unchecked;

  private boolean failed;

  /** Once an entry has had the quantity's field, one without it has no quantity. */
  private boolean givesQuantity;

  /**
   * Prepares it.
   *
   * @param reference null if the route has no store, or is no longer configured
   */
  RouteBalance(
      Ledger ledger,
      String name,
      Balances.@Nullable Reference reference,
      Balance balance,
      PeriodScope scope,
      Consumer<Phrase> progress) {
    this.scope = scope;
    this.ledger = ledger;
    this.name = name;
    this.reference = reference;
    this.balance = balance;
    this.progress = progress;
  }

  void run() {
    Period period = balance.period();
    try (Store opened = reference == null ? null : reference.open().get()) {
      store = opened;
      UnknownEntries others =
          opened != null && opened.traits().readsRanges()
              ? new UnknownEntries(ledger, name, opened, balance, progress)
              : null;
      unknown = others;

      ledger.search().between(name, period.from(), period.to(), scope.recordedBefore(), this::page);
      page(List.of());
      if (others != null && !failed) {
        asking(
            () -> {
              if (!others.list()) {
                notChecked("range-query");
              }
            });
      } else if (opened != null && !failed && opened.traits().showsBookings()) {
        balance.verdict().hasNoRangeQuery(name);
      } else if (opened != null && !failed) {
        balance.verdict().hasOnlyItsGuard(name);
      }
    }
    if (reference != null && !contradicted.isEmpty()) {
      reference
          .recheck()
          .apply(List.copyOf(contradicted))
          .completeOnTimeout(false, 5, SECONDS)
          .join();
    }
    if (unchecked > 0 && !failed) {
      notChecked(
          "not-looked-up",
          unchecked,
          Phrase.of(reference == null ? "note.because-no-store" : "note.because-forgotten"));
    }
    long purged = ledger.purged().between(name, period.from(), period.to());
    if (purged > 0) {
      balance.verdict().lacksEvents();
      notChecked("purged", purged);
    }
  }

  private void notChecked(String what, Object... facts) {
    balance
        .verdict()
        .notChecked(
            Phrase.of("unchecked." + what, name),
            Phrase.of("note.of-route", name, Phrase.of("note." + what, facts)));
  }

  private void asking(Runnable question) {
    try {
      question.run();
    } catch (CompletionException | StoreFault e) {
      failed = true;
      balance.verdict().failStore();
      notChecked("store-failed", Failures.describe(e));
    }
  }

  /**
   * Asks the store about a page. While it answers, the page before is counted and the next is read.
   */
  private void page(List<Delivery> near) {
    Map<ActionId, Fields> parsed = Maps.newHashMapWithExpectedSize(near.size());
    near.forEach(delivery -> parsed.put(delivery.event().actionId(), delivery.event().fields()));
    parsed.values().removeIf(fields -> !scope.dates(fields) && scope.mayHold(fields).isEmpty());
    List<Delivery> events =
        near.stream().filter(delivery -> parsed.containsKey(delivery.event().actionId())).toList();
    Page before = asked;
    Map<ActionId, List<StoreEntry>> entries = new HashMap<>();
    if (before != null && before.answer() != null) {
      asking(() -> entries.putAll(requireNonNull(before.answer()).join()));
    }
    asked =
        new Page(
            events,
            parsed,
            store == null || failed || events.isEmpty() ? null : lookUp(store, events));
    if (before != null) {
      count(before, entries);
    }
  }

  private CompletableFuture<Map<ActionId, List<StoreEntry>>> lookUp(
      Store open, List<Delivery> events) {
    List<ActionId> ids = events.stream().map(delivery -> delivery.event().actionId()).toList();
    Instant since =
        events.stream()
            .map(delivery -> delivery.event().recordedAt())
            .reduce(balance.period().from(), BinaryOperator.minBy(Comparator.naturalOrder()));
    return open.lookUp(ids, since).thenApply(answer -> Store.group(ids, answer));
  }

  private void count(Page page, Map<ActionId, List<StoreEntry>> entries) {
    givesQuantity =
        givesQuantity
            || entries.values().stream()
                .flatMap(List::stream)
                .anyMatch(entry -> balance.quantity(entry) != null);
    for (Delivery delivery : page.events()) {
      Fields fields = requireNonNull(page.parsed().get(delivery.event().actionId()));
      List<StoreEntry> own = entries.get(delivery.event().actionId());
      LookupResult result = own == null ? null : result(delivery, own);
      unchecked +=
          result == null
                  && (reference != null || !delivery.also() || delivery.history().named() != null)
              ? 1
              : 0;
      Optional<Discrepancy.Remark> remark = Discrepancy.remark(delivery.history(), result);
      if (unknown != null && result != null && result.count() == 1) {
        unknown.note(delivery, fields);
      }
      boolean ofSite = store != null && store.traits().showsBookings();
      BigDecimal stored = own == null || !ofSite ? null : storedQuantity(own);
      if (remark.isEmpty() && result != null && result.count() == 1) {
        remark = otherQuantity(balance.quantity(fields), stored);
      }
      if (scope.dates(fields)) {
        balance.count(delivery, fields, ofSite ? result : null, stored);
      } else if (delivery.history().status().settled()) {
        remark = remark.filter(found -> found.kind().differs());
      } else {
        remark =
            Optional.of(
                new Discrepancy.Remark(Discrepancy.Kind.OPEN, scope.mayHold(fields).orElseThrow()));
      }
      remark.ifPresent(found -> balance.add(found, delivery, fields, recheck(delivery, found)));
    }
    progress.accept(Phrase.of("progress.checked", balance.total().recorded().events()));
  }

  private @Nullable BigDecimal storedQuantity(List<StoreEntry> entries) {
    List<StoreEntry> real = entries.stream().filter(entry -> !entry.isReservation()).toList();
    return givesQuantity || real.isEmpty()
        ? real.stream()
            .map(entry -> requireNonNullElse(balance.quantity(entry), BigDecimal.ZERO))
            .reduce(BigDecimal.ZERO, BigDecimal::add)
        : null;
  }

  /** The store's {@code compare} may leave the quantity out, and the sums must still agree. */
  private static Optional<Discrepancy.Remark> otherQuantity(
      @Nullable BigDecimal recorded, @Nullable BigDecimal stored) {
    return recorded == null || stored == null || stored.compareTo(recorded) == 0
        ? Optional.empty()
        : Optional.of(
            new Discrepancy.Remark(
                Discrepancy.Kind.DIFFERENT,
                Phrase.of("remark.quantity", recorded.toPlainString(), stored.toPlainString()),
                false));
  }

  /** Notes the delivery for another lookup, if the store contradicts what it has confirmed. */
  private boolean recheck(Delivery delivery, Discrepancy.Remark remark) {
    return remark.kind().differs()
        && remark.canBeCase()
        && delivery.history().status().confirmedByEvidence()
        && contradicted.size() < MAX_RECHECKS
        && contradicted.add(delivery.position());
  }

  /** What the entries say of a delivery, or null if they cannot speak for it. */
  private @Nullable LookupResult result(Delivery delivery, List<StoreEntry> own) {
    if (reference == null) {
      return null;
    }
    EntryMatcher matcher = reference.matcher();
    LookupResult result =
        Memory.PROCESS.during(
            delivery.event().treeSize(),
            () -> matcher.match(delivery.event(), delivery.history(), own).result());
    boolean forgotten =
        !result.showsEntry() && mayBeForgotten(delivery, result, reference.retention());
    return forgotten || result.kind() == LookupResult.Kind.UNRELIABLE ? null : result;
  }

  private boolean mayBeForgotten(Delivery delivery, LookupResult absence, long retention) {
    StoreInUse inUse = ledger.route(name).checkpoint().store();
    long age = System.currentTimeMillis() - delivery.event().recordedAt().toEpochMilli();
    return delivery.history().status().state() == State.CONFIRMED
        && (age >= retention
            || (inUse != null && inUse.behind(absence).isNewerThanStatus(delivery.history())));
  }
}
