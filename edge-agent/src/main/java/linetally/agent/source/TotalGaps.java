package linetally.agent.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Joiner;
import com.google.common.base.Strings;
import java.util.List;
import java.util.Optional;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.TotalReading;
import org.slf4j.LoggerFactory;

/**
 * The gaps that a station's total shows, in words.
 *
 * @param last the check before
 * @param value what the total reads now
 */
record TotalGaps(SourceContext context, TotalReading last, long value) {
  static final String CAME_LATE =
      "Its records have come late. If the station always takes that long, raise the total's lag.";

  /**
   * The start of the cause of each gap that has the total's exact number. No two have one cause.
   */
  private static final String EXACT = "total-";

  /** The same for the total's other gaps. */
  private static final String INEXACT = "about-total-";

  /** Whether the total has shown the gap, and not the source. */
  static boolean isOwn(Gap gap) {
    return gap.cause() != null
        && (gap.cause().startsWith(EXACT) || gap.cause().startsWith(INEXACT));
  }

  static boolean isExact(GapEntry entry) {
    return Strings.nullToEmpty(entry.gap().cause()).startsWith(EXACT);
  }

  Gap fell(long end) {
    String what =
        "The station's total fell from %d to %d, so it cannot check that time. It must never be"
            + " reset: make it retentive.";
    return gap(INEXACT, last.until(), end, what.formatted(last.value(), value))
        .between(last.value(), value);
  }

  /** Below 0, so many records are too many. */
  Gap atLeast(long start, long end, long missing) {
    String what =
        "The station's total shows that %s: %d or more. It will show the exact number when the line"
            + " pauses.";
    String which = missing > 0 ? "parts are missing" : "records are too many";
    return gap(INEXACT, start, end, what.formatted(which, Math.abs(missing)))
        .missing(missing, null);
  }

  /**
   * The total has risen by more or by less than the records.
   *
   * @param held how many of those records are held, and may be no parts
   * @param explained the gaps of that time which a person has explained
   */
  Gap differs(long start, long end, long rise, long missing, long held, List<Long> explained) {
    boolean skips =
        context.state().skipped() > 0
            && context.declarations().witness() == Declarations.Witness.TOTAL;
    String account =
        "The station's total rose by %d, from %d to %d. The source has recorded, held or skipped %d."
                .formatted(rise, last.value(), value, rise - missing)
            + (held > 0
                ? " Of those, %d are held as cases, and may be no parts. Decide the cases first."
                    .formatted(held)
                : "")
            + (missing < 0 && skips
                ? " If the total does not count what where skips, give it per: event."
                : "")
            + (missing > 0 && !explained.isEmpty()
                ? " A person has already explained gap %s of this time. Do not book those parts again."
                    .formatted(Joiner.on(", ").join(explained))
                : "")
            + (value < last.value() ? " If the total was reset, this number is wrong." : "");
    return exact(start, end, missing, account)
        .between(last.value(), value)
        .missing(missing, missing + held);
  }

  /** What is left of a gap, once some of its records have come. */
  Optional<Gap> afterLateRecords(GapEntry entry, long records) {
    Gap gap = entry.gap();
    long left = requireNonNull(gap.least()) - records;
    String account = "%d records have come since gap %d.".formatted(records, entry.number());
    return left == 0
        ? Optional.empty()
        : Optional.of(
            exact(requireNonNullElse(gap.start(), 0L), gap.end(), left, account)
                .between(requireNonNull(gap.from()), value)
                .missing(left, requireNonNull(gap.most()) - records));
  }

  private Gap exact(long start, long end, long missing, String account) {
    long count = Math.abs(missing);
    String what =
        missing > 0
            ? (count == 1 ? " part is" : " parts are") + " missing. "
            : (count == 1 ? " record is" : " records are") + " too many. ";
    return gap(EXACT, start, end, count + what + account);
  }

  private Gap gap(String kind, long start, long end, String detail) {
    long now = context.clocks().wall();
    Gap span = Gap.of(start, end, detail);
    LoggerFactory.getLogger(TotalGaps.class)
        .warn("Source {} has a gap. {}", context.name(), span.detail());
    return new Gap(
        now, span.start(), span.end(), null, null, null, null, kind + now, span.detail());
  }
}
