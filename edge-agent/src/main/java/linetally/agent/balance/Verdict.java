package linetally.agent.balance;

import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.intake.SourceContext;
import linetally.agent.support.Words;

/**
 * Whether everything is counted. The balance and the console's overview both ask this class. The
 * answer is yes only if all three hold:
 *
 * <ol>
 *   <li>No event of the period's {@link PeriodScope} is open or differs.
 *   <li>No open gap overlaps the period.
 *   <li>Every source has been read through it.
 * </ol>
 */
public final class Verdict {
  /** The answer in a word. */
  public enum Result {
    BALANCED,
    NOT_BALANCED,
    NOT_CHECKED
  }

  private final ZoneId zone;
  private final Map<Discrepancy.Kind, Long> discrepancies = new EnumMap<>(Discrepancy.Kind.class);
  private final List<String> unchecked = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final List<String> withoutRanges = new ArrayList<>();
  private final List<String> lateSources = new ArrayList<>();
  private long firstRead;
  private long events;
  private long open;
  private boolean storeFailed;

  public Verdict(ZoneId zone) {
    this.zone = zone;
  }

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
  void notChecked(String what, String note, boolean becauseStoreFailed) {
    unchecked.add(what);
    notes.add(note);
    storeFailed |= becauseStoreFailed;
  }

  void hasNoRangeQuery(String route) {
    withoutRanges.add(route);
  }

  /** Holds a source against a span, in epoch milliseconds. */
  public void source(SourceContext source, long from, long until) {
    // A time that is still to come is from before the clock was set back.
    long read = source.readUntil() > source.clocks().wall() ? 0 : source.readUntil();
    if (read < until) {
      String cause =
          source.health().isBlocked()
              ? "cannot be read just now"
              : source.waitsFor().isEmpty()
                  ? "has not caught up yet"
                  : "waits for " + source.waitsFor();
      notChecked(
          "source " + source.name() + " may have more records",
          "Source %s %s, so it may still have records%s."
              .formatted(source.name(), cause, read == 0 ? "" : " from after " + local(read)),
          false);
    }
    long since = source.state().continuity().since();
    if (since > from) {
      lateSources.add(source.name());
      firstRead = Math.max(firstRead, since);
    }
  }

  private String local(long time) {
    return Period.local(Instant.ofEpochMilli(time), zone);
  }

  public long open() {
    return open + count(Discrepancy.Kind.OPEN);
  }

  public long count(Discrepancy.Kind kind) {
    return discrepancies.getOrDefault(kind, 0L);
  }

  /** Open gaps are among them. */
  public long differences() {
    return Arrays.stream(Discrepancy.Kind.values())
        .filter(kind -> kind.differs() && kind != Discrepancy.Kind.OPEN)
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

  /** The result with its grounds, and with what was not checked. */
  public String sentence() {
    String grounds = grounds();
    return switch (result()) {
      case BALANCED ->
          (events == 0
                  ? "Balanced: nothing was recorded in this period."
                  : "Balanced: nothing is open, and nothing differs.")
              + limits().map(limits -> " " + limits).orElse("");
      case NOT_BALANCED -> "Not balanced: " + grounds + ".";
      case NOT_CHECKED ->
          "Not checked: "
              + unchecked.get(0)
              + (unchecked.size() > 1 ? ", and more." : ".")
              + (grounds.isEmpty() ? "" : " So far: " + grounds + ".");
    };
  }

  /** What is open or differs, such as {@code 2 open, 1 gap}. */
  public String grounds() {
    List<String> grounds = new ArrayList<>();
    if (open() > 0) {
      grounds.add(open() + " open");
    }
    discrepancies.forEach(
        (kind, count) -> {
          if (kind.differs() && kind != Discrepancy.Kind.OPEN) {
            String plural = kind == Discrepancy.Kind.GAP && count > 1 ? "s" : "";
            grounds.add(count + " " + Words.of(kind).replace('-', ' ') + plural);
          }
        });
    return String.join(", ", grounds);
  }

  private Optional<String> limits() {
    List<String> limits = new ArrayList<>();
    if (!withoutRanges.isEmpty()) {
      limits.add(
          "entries that others made in the store (no range query on %s)"
              .formatted(some("route", withoutRanges)));
    }
    if (!lateSources.isEmpty()) {
      limits.add(
          "parts that were missed before %s (the first reading of %s)"
              .formatted(local(firstRead), some("source", lateSources)));
    }
    return limits.isEmpty()
        ? Optional.empty()
        : Optional.of("It did not look for " + String.join(", or for ", limits) + ".");
  }

  private static String some(String kind, List<String> names) {
    return kind
        + " "
        + names.get(0)
        + (names.size() > 1 ? " and " + (names.size() - 1) + " more" : "");
  }

  /** Why something was not checked, a sentence each. */
  public List<String> notes() {
    return Stream.concat(
            notes.stream(), limits().filter(limits -> result() != Result.BALANCED).stream())
        .toList();
  }
}
