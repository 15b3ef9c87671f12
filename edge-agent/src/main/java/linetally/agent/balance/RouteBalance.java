package linetally.agent.balance;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import linetally.agent.event.ActionId;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.derby.Ledger;
import linetally.agent.rules.EntryMatcher;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.State;
import linetally.agent.rules.StoreEntry;
import linetally.agent.rules.StoreFault;
import linetally.agent.rules.StoreInUse;
import linetally.agent.spi.Store;
import linetally.agent.support.Failures;
import linetally.agent.support.Memory;
import org.jspecify.annotations.Nullable;

/** One route's part of a balance. It asks the store on its own connection, and changes nothing. */
final class RouteBalance {
  private static final int MAX_SPLITS = 5_000;

  private final Ledger ledger;
  private final String name;
  private final Balance balance;
  private final PeriodScope scope;
  private final Consumer<String> progress;
  private final Balances.@Nullable Reference reference;
  private @Nullable Store store;
  private long unchecked;
  private int largestAnswer;
  private int splits;
  private boolean failed;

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
      Consumer<String> progress) {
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

      ledger.search().between(name, period.from(), period.to(), scope.recordedBefore(), this::page);
      if (opened != null && opened.readsRanges() && !failed) {
        asking(() -> neverSent(opened, period.from(), period.to()));
      } else if (opened != null && !failed) {
        balance.verdict().hasNoRangeQuery(name);
      }
    }
    if (unchecked > 0 && !failed) {
      String why =
          reference == null
              ? "it has no store"
              : "its store does not keep entries that long, has changed since, or cannot be asked"
                  + " for their keys";
      notChecked(
          "events of route %s were not looked up",
          unchecked + " events were not looked up, because " + why + ".");
    }
    long purged = ledger.purger().between(name, period.from(), period.to());
    if (purged > 0) {
      notChecked(
          "events of route %s have been purged",
          "about " + purged + " events of this period have been purged, and are not in the sums.");
    }
  }

  private void notChecked(String what, String note) {
    balance.verdict().notChecked(what.formatted(name), "Route " + name + ": " + note, failed);
  }

  private void asking(Runnable question) {
    try {
      question.run();
    } catch (CompletionException | StoreFault e) {
      failed = true;
      notChecked(
          "the store of route %s cannot be read",
          "the store cannot be read (" + Failures.describe(e) + "). Try again once it can.");
    }
  }

  private void page(List<Delivery> near) {
    Map<ActionId, Fields> parsed = Maps.newHashMapWithExpectedSize(near.size());
    near.forEach(delivery -> parsed.put(delivery.event().actionId(), delivery.event().fields()));
    parsed.values().removeIf(fields -> !scope.dates(fields) && scope.mayHold(fields).isEmpty());
    List<Delivery> events =
        near.stream().filter(delivery -> parsed.containsKey(delivery.event().actionId())).toList();
    Map<ActionId, List<StoreEntry>> entries = new HashMap<>();
    Store open = store;
    if (open != null && !failed && !events.isEmpty()) {
      List<ActionId> ids = events.stream().map(delivery -> delivery.event().actionId()).toList();
      Instant since =
          events.stream()
              .map(delivery -> delivery.event().recordedAt())
              .reduce(balance.period().from(), BinaryOperator.minBy(Comparator.naturalOrder()));
      asking(() -> entries.putAll(EntryMatcher.group(ids, open.lookUp(ids, since).join())));
    }
    for (Delivery delivery : events) {
      Fields fields = requireNonNull(parsed.get(delivery.event().actionId()));
      List<StoreEntry> own = entries.get(delivery.event().actionId());
      LookupResult result = own == null ? null : result(delivery, own);
      unchecked +=
          result == null
                  && (reference != null || !delivery.also() || delivery.history().named() != null)
              ? 1
              : 0;
      if (scope.dates(fields)) {
        balance.count(delivery, fields);
        Discrepancy.of(delivery, fields, result).ifPresent(balance::add);
      } else if (delivery.history().status().settled()) {
        Discrepancy.of(delivery, fields, result)
            .filter(discrepancy -> discrepancy.kind().differs())
            .ifPresent(balance::add);
      } else {
        String why = scope.mayHold(fields).orElseThrow();
        balance.add(Discrepancy.of(Discrepancy.Kind.OPEN, delivery, fields, why));
      }
    }
    progress.accept("Checked %,d events".formatted(balance.total().recorded().events()));
  }

  /** What the entries say of a delivery, or null if they cannot speak for it. */
  private @Nullable LookupResult result(Delivery delivery, List<StoreEntry> own) {
    if (reference == null || (own.isEmpty() && mayBeForgotten(delivery, reference.retention()))) {
      return null;
    }
    EntryMatcher matcher = reference.matcher();
    LookupResult result =
        Memory.PROCESS.during(
            delivery.event().treeSize(),
            () -> matcher.match(delivery.event(), delivery.history(), own).result());
    return result.kind() == LookupResult.Kind.UNRELIABLE ? null : result;
  }

  private boolean mayBeForgotten(Delivery delivery, long retention) {
    StoreInUse inUse = ledger.route(name).checkpoint().store();
    long age = System.currentTimeMillis() - delivery.event().recordedAt().toEpochMilli();
    return delivery.history().status().state() == State.CONFIRMED
        && (age >= retention || (inUse != null && inUse.isNewerThanStatus(delivery.history())));
  }

  /**
   * Lists the entries of a span that the ledger does not know. An answer that is too large, or as
   * large as any so far and so perhaps cut short, is asked for again in halves.
   */
  private void neverSent(Store open, Instant from, Instant to) {
    long span = Duration.between(from, to).toMillis();
    if (!listUnlessCut(open, from, to, span > 1)) {
      neverSent(open, from, from.plusMillis(span / 2));
      neverSent(open, from.plusMillis(span / 2), to);
    }
  }

  private boolean listUnlessCut(Store open, Instant from, Instant to, boolean divisible) {
    progress.accept("Reading route " + name + "'s entries from " + from);
    List<StoreEntry> answer;
    try {
      answer = open.between(from, to).join();
    } catch (CompletionException e) {
      if (divisible
          && e.getCause() instanceof StoreFault fault
          && fault.isTooLarge()
          && ++splits < MAX_SPLITS) {
        return false;
      }
      throw e;
    }
    if (divisible && answer.size() > 1 && answer.size() >= largestAnswer) {
      largestAnswer = answer.size();
      if (++splits > MAX_SPLITS) {
        throw new StoreFault(
            "its range query gives too few entries at a time, or ignores the times");
      }
      return false;
    }
    for (List<StoreEntry> some : Lists.partition(answer, 256)) {
      Set<ActionId> known =
          ledger.known(
              some.stream().flatMap(entry -> ActionId.parse(entry.actionId()).stream()).toList());
      for (StoreEntry entry : some) {
        if (ActionId.parse(entry.actionId()).filter(known::contains).isEmpty()) {
          String actionId = Ascii.truncate(entry.actionId().strip(), 200, "...");
          String entryId = Ascii.truncate(Strings.nullToEmpty(entry.entryId()), 200, "...");
          String detail = "The store has an entry that this ledger never sent";
          balance.add(
              new Discrepancy(Discrepancy.Kind.NEVER_SENT, actionId, name, "", entryId, detail));
        }
      }
    }
    return true;
  }
}
