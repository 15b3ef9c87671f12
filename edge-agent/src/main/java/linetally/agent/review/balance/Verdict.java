package linetally.agent.review.balance;

import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import linetally.agent.source.SourceContext;
import linetally.agent.source.StationCheck;
import linetally.agent.support.text.Phrase;

/**
 * Whether everything is counted. The balance and the console's overview both ask this class. The
 * answer is yes only if all three hold:
 *
 * <ol>
 *   <li>No event of the period's {@link PeriodScope} is open or differs.
 *   <li>No open gap overlaps the period.
 *   <li>Every source of parts has been read through it, and its total has checked that time.
 * </ol>
 */
public final class Verdict {
  /** The answer in a word. */
  public enum Result {
    BALANCED,
    NOT_BALANCED,
    NOT_CHECKED
  }

  private final Map<Discrepancy.Kind, Long> discrepancies = new EnumMap<>(Discrepancy.Kind.class);
  private final List<Phrase> unchecked = new ArrayList<>();
  private final List<Phrase> notes = new ArrayList<>();
  private final List<String> withoutRanges = new ArrayList<>();
  private final List<String> onlyGuarded = new ArrayList<>();
  private final List<String> withoutWitness = new ArrayList<>();
  private final List<String> lateSources = new ArrayList<>();
  private long firstRead;
  private long events;
  private long open;
  private boolean storeFailed;
  private boolean lacksEvents;

  public void count(long recorded, long stillOpen) {
    events += recorded;
    open += stillOpen;
  }

  public void add(Discrepancy.Kind kind, long count) {
    if (count > 0) {
      discrepancies.merge(kind, count, Long::sum);
    }
  }

  /**
   * Notes what could not be checked.
   *
   * @param what in a few words, for the verdict's sentence
   * @param note the same with its cause
   */
  void notChecked(Phrase what, Phrase note) {
    unchecked.add(what);
    notes.add(note);
  }

  void failStore() {
    storeFailed = true;
  }

  boolean storeFailed() {
    return storeFailed;
  }

  void lacksEvents() {
    lacksEvents = true;
  }

  /**
   * Whether it has all its events and the stores' answers, so that another can be held against it.
   */
  public boolean comparable() {
    return !storeFailed && !lacksEvents;
  }

  public boolean hasCheckedAll() {
    return unchecked.isEmpty();
  }

  void hasOnlyItsGuard(String route) {
    onlyGuarded.add(route);
  }

  void hasNoRangeQuery(String route) {
    withoutRanges.add(route);
  }

  /** Holds a source against a span, in epoch milliseconds. */
  public void source(SourceContext source, long from, long until) {
    if (!source.declarations().counts()) {
      return;
    }
    if (source.declarations().lacksWitness()) {
      withoutWitness.add(source.name());
    }
    // A time that is still to come is from before the clock was set back.
    long read = source.readUntil() > source.clocks().wall() ? 0 : source.readUntil();
    if (read < until) {
      Phrase cause =
          Phrase.of(
              source.health().isBlocked()
                  ? "note.source-blocked"
                  : source.waitsFor().isEmpty() ? "note.source-behind" : "note.source-waits",
              source.waitsFor());
      notChecked(
          Phrase.of("unchecked.source", source.name()),
          Phrase.of(
              read == 0 ? "note.source" : "note.source-after",
              source.name(),
              cause,
              Instant.ofEpochMilli(read)));
    }
    long since = source.state().continuity().since();
    if (since > from) {
      lateSources.add(source.name());
      firstRead = Math.max(firstRead, since);
    }
  }

  /** Holds a source's total against the time up to which it must have checked the source. */
  public void total(StationCheck check, long until) {
    SourceContext source = check.context();
    if (source.declarations().counts()
        && check.checkedUntil() < until
        && source.readUntil() >= until) {
      notChecked(
          Phrase.of("unchecked.total", source.name()),
          Phrase.of(check.fails() ? "note.total-fails" : "note.total-waits", source.name()));
    }
  }

  /** An open event that also differs is counted only as a difference. */
  public long open() {
    return open + count(Discrepancy.Kind.PENDING) + count(Discrepancy.Kind.OPEN);
  }

  public long count(Discrepancy.Kind kind) {
    return discrepancies.getOrDefault(kind, 0L);
  }

  /** Open gaps are among them. */
  public long differences() {
    return Arrays.stream(Discrepancy.Kind.values())
        .filter(Discrepancy.Kind::differs)
        .mapToLong(this::count)
        .sum();
  }

  long discrepancies() {
    return discrepancies.values().stream().mapToLong(Long::longValue).sum();
  }

  public Result result() {
    boolean off = open() + differences() > 0;
    return storeFailed || (!off && !unchecked.isEmpty())
        ? Result.NOT_CHECKED
        : off ? Result.NOT_BALANCED : Result.BALANCED;
  }

  /** The result with its grounds. */
  public Phrase sentence() {
    return switch (result()) {
      case BALANCED -> Phrase.of(events == 0 ? "verdict.empty" : "verdict.balanced");
      case NOT_BALANCED -> Phrase.of("verdict.not-balanced", grounds());
      case NOT_CHECKED -> {
        Phrase first = Phrase.of("verdict.not-checked", unchecked.size(), unchecked.get(0));
        yield grounds().isEmpty() ? first : Phrase.of("verdict.so-far", first, grounds());
      }
    };
  }

  /** What differs or is open, worst first. */
  public List<Phrase> grounds() {
    List<Phrase> grounds = new ArrayList<>();
    Maps.filterKeys(discrepancies, Discrepancy.Kind::differs)
        .forEach((kind, count) -> grounds.add(Phrase.about("ground", kind, count)));
    if (open() > 0) {
      grounds.add(Phrase.of("ground.open", open()));
    }
    return grounds;
  }

  /** What the settings or the ledger's age keep it from checking, a sentence each. */
  private List<Phrase> limits() {
    List<Phrase> limits = new ArrayList<>();
    if (!withoutWitness.isEmpty()) {
      limits.add(Phrase.of("limit.no-total", some(withoutWitness)));
    }
    if (!onlyGuarded.isEmpty()) {
      limits.add(Phrase.of("limit.only-guard", some(onlyGuarded)));
    }
    if (!withoutRanges.isEmpty()) {
      limits.add(Phrase.of("limit.no-range", some(withoutRanges)));
    }
    if (!lateSources.isEmpty()) {
      limits.add(
          Phrase.of("limit.first-reading", Instant.ofEpochMilli(firstRead), some(lateSources)));
    }
    return limits;
  }

  private static Phrase some(List<String> names) {
    return Phrase.of(names.size() > 1 ? "and-more" : "plain", names.get(0), names.size() - 1);
  }

  /** Why the result is that something is not checked. */
  public List<Phrase> causes() {
    return List.copyOf(notes);
  }

  /** All that was not checked, a sentence each. */
  public List<Phrase> notes() {
    return Stream.concat(notes.stream(), limits().stream()).toList();
  }
}
