package linetally.agent.review.balance;

import static java.util.Comparator.comparing;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Comparators;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.event.ActionId;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Ledger;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.History;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.text.Phrase;
import org.jspecify.annotations.Nullable;

/**
 * Lists the store's entries of a period that the ledger does not know, by the store's range query.
 *
 * <p>A column without a zone can hold UTC or the plant's time. An entry whose time the ledger knows
 * shows which: the query must return it for that time.
 */
final class UnknownEntries {
  private static final int MAX_SPLITS = 5_000;

  /** How far the store's clock may be off. */
  private static final Duration NEAR = Duration.ofMinutes(5);

  /** An entry has the time of its event, or that of its booking. */
  private record Known(ActionId actionId, Instant made, Instant booked) {
    Duration uncertainty() {
      return Duration.between(made, booked).abs();
    }
  }

  private final Ledger ledger;
  private final String route;
  private final Store store;
  private final Balance balance;
  private final Consumer<Phrase> progress;
  private @Nullable Known known;
  private int largestAnswer;
  private int splits;

  UnknownEntries(
      Ledger ledger, String route, Store store, Balance balance, Consumer<Phrase> progress) {
    this.ledger = ledger;
    this.route = route;
    this.store = store;
    this.balance = balance;
    this.progress = progress;
  }

  /** Takes in a delivery whose entry the store has. */
  void note(Delivery delivery, Fields fields) {
    History history = delivery.history();
    Attempt send = history.lastEffective();
    if (send != null && !send.presumed() && history.status().confirmedByEvidence()) {
      Instant booked = Instant.ofEpochMilli(history.since().wall());
      Known next = new Known(delivery.event().actionId(), fields.time(), booked);
      known = known == null ? next : Comparators.min(known, next, comparing(Known::uncertainty));
    }
  }

  /**
   * Lists them. Returns false if the query leaves out an entry of this period that it should give.
   */
  boolean list() {
    boolean ofPeriod = known != null;
    if (!ofPeriod) {
      Optional.ofNullable(ledger.route(route).checkpoint().anchor())
          .map(ActionId::new)
          .flatMap(
              id ->
                  ledger.deliveries(id).stream().filter(one -> one.route().equals(route)).findAny())
          .ifPresent(last -> note(last, last.event().fields()));
    }
    Optional<ZoneId> zone =
        Stream.of(ZoneOffset.UTC, balance.zone()).filter(this::fits).findFirst();
    read(zone.orElse(ZoneOffset.UTC), balance.period().from(), balance.period().to())
        .forEachRemaining(this::addUnknown);
    return zone.isPresent() || !ofPeriod;
  }

  /** Whether the query returns the known entry, if it is asked in this zone. */
  private boolean fits(ZoneId zone) {
    Known entry = known;
    return entry == null
        || Stream.of(entry.booked(), entry.made())
            .anyMatch(
                time ->
                    Iterators.any(
                        read(zone, time.minus(NEAR), time.plus(NEAR)),
                        some -> actionIds(some).contains(entry.actionId())));
  }

  /** The entries of a span, an answer at a time. */
  private Iterator<List<StoreEntry>> read(ZoneId zone, Instant from, Instant to) {
    Deque<Range<Instant>> spans = new ArrayDeque<>();
    // Stores are asked in UTC, so the plant's time is given as if it were that.
    Instant start = LocalDateTime.ofInstant(from, zone).toInstant(ZoneOffset.UTC);
    Instant end = LocalDateTime.ofInstant(to, zone).toInstant(ZoneOffset.UTC);
    spans.add(Range.closedOpen(start, Comparators.max(start, end)));
    return new AbstractIterator<>() {
      @Override
      protected @Nullable List<StoreEntry> computeNext() {
        return spans.isEmpty() ? endOfData() : readFirst(spans);
      }
    };
  }

  /**
   * An answer that is too large, or as large as any so far and so perhaps cut short, is asked for
   * again in halves.
   */
  private List<StoreEntry> readFirst(Deque<Range<Instant>> spans) {
    Range<Instant> span = spans.pop();
    Instant from = span.lowerEndpoint();
    long millis = Duration.between(from, span.upperEndpoint()).toMillis();
    progress.accept(Phrase.of("progress.entries", route, from));
    try {
      List<StoreEntry> answer = store.between(from, span.upperEndpoint()).join();
      if (millis <= 1 || answer.size() <= 1 || answer.size() < largestAnswer) {
        return answer;
      }
      largestAnswer = answer.size();
    } catch (CompletionException e) {
      if (millis <= 1 || !(e.getCause() instanceof StoreFault fault && fault.isTooLarge())) {
        throw e;
      }
    }
    if (++splits > MAX_SPLITS) {
      throw new StoreFault("its range query gives too few entries at a time, or ignores the times");
    }
    Instant middle = from.plusMillis(millis / 2);
    spans.push(Range.closedOpen(middle, span.upperEndpoint()));
    spans.push(Range.closedOpen(from, middle));
    return List.of();
  }

  private static List<ActionId> actionIds(List<StoreEntry> entries) {
    return entries.stream().flatMap(entry -> ActionId.parse(entry.actionId()).stream()).toList();
  }

  private void addUnknown(List<StoreEntry> answer) {
    for (List<StoreEntry> some : Lists.partition(answer, 256)) {
      Set<ActionId> own = ledger.known(actionIds(some));
      for (StoreEntry entry : some) {
        if (ActionId.parse(entry.actionId()).filter(own::contains).isEmpty()) {
          balance.add(
              Discrepancy.of(
                  Discrepancy.Kind.NEVER_SENT,
                  Ascii.truncate(entry.actionId().strip(), 200, "..."),
                  route,
                  "",
                  Ascii.truncate(Strings.nullToEmpty(entry.entryId()), 200, "..."),
                  Phrase.of("remark.never-sent"),
                  balance.quantity(entry)));
        }
      }
    }
  }
}
