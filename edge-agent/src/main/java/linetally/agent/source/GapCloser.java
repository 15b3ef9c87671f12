package linetally.agent.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.TotalReading;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Closes the gaps of a source that need no person, and says why. */
final class GapCloser {
  private static final String BY = "edge-agent";

  /** It looks at no more than the oldest so many open gaps, and the latest five. */
  private static final int MAX_OPEN = 1_000;

  private final SourceContext context;
  private final Gaps gaps;
  private Gaps.@Nullable Totals totals;
  private List<GapEntry> open = List.of();

  GapCloser(SourceContext context, Gaps gaps) {
    this.context = context;
    this.gaps = gaps;
  }

  private List<GapEntry> open() {
    Gaps.Totals present = gaps.totals();
    if (!present.equals(totals)) {
      totals = present;
      open =
          Stream.concat(
                  gaps.open(MAX_OPEN).stream(), present.latest().stream().filter(GapEntry::isOpen))
              .distinct()
              .toList();
    }
    return open;
  }

  /**
   * The open gap whose parts the total showed to be missing when it came to this value. If the
   * source has missed them too, a later record is not simply one of them.
   */
  Optional<GapEntry> missingUpTo(long value) {
    return open().stream()
        .filter(
            entry ->
                TotalGaps.isExact(entry)
                    && Objects.equals(entry.gap().to(), value)
                    && requireNonNull(entry.gap().least()) > 0)
        .reduce((earlier, later) -> later)
        .filter(
            exact ->
                gaps.totals().latest().stream()
                    .map(GapEntry::gap)
                    .noneMatch(gap -> isProven(gap) && isAbout(exact, gap)));
  }

  /** The numbers of those latest gaps of a time which a person has explained. */
  List<Long> explainedIn(long start, long end) {
    return gaps.totals().latest().stream()
        .filter(entry -> !entry.isOpen() && !closedItself(entry))
        .filter(entry -> !TotalGaps.isExact(entry) && entry.gap().overlaps(start, end + 1))
        .map(GapEntry::number)
        .toList();
  }

  private static boolean closedItself(GapEntry entry) {
    return entry.explanation() != null && entry.explanation().by().equals(BY);
  }

  /** The source itself knows that parts are missing. A total that agrees does not undo that. */
  private static boolean isProven(Gap gap) {
    return gap.showsAWrongCount() && !TotalGaps.isOwn(gap);
  }

  private static boolean isAbout(GapEntry exact, Gap gap) {
    return gap.overlaps(requireNonNullElse(exact.gap().start(), 0L), exact.gap().time());
  }

  void closeWhatIsSettled() {
    TotalReading total = context.state().total();
    for (GapEntry entry : open()) {
      if (!context.declarations().counts()) {
        close(entry, "The source has counts: false, so no part is missing.");
      } else if (total != null && total.covers(entry.gap()) && !TotalGaps.isExact(entry)) {
        Optional<GapEntry> exact = instead(entry.gap());
        if (exact.isPresent()) {
          close(
              entry,
              "The station's total has the exact number. See gap " + exact.get().number() + ".");
        } else if (!isProven(entry.gap())) {
          close(entry, "The station's total agrees with the ledger, so no part is missing.");
        }
      }
    }
  }

  /** The total's own gap for that time, if it has all that the source knows to be missing. */
  private Optional<GapEntry> instead(Gap gap) {
    return Stream.concat(open().stream(), gaps.totals().latest().stream())
        .filter(entry -> TotalGaps.isExact(entry) && isAbout(entry, gap))
        .filter(
            entry ->
                !isProven(gap)
                    || (!closedItself(entry)
                        && requireNonNull(entry.gap().most()) >= requireNonNull(gap.least())))
        .findFirst();
  }

  void close(GapEntry entry, String why) {
    var explanation = new GapEntry.Explanation(context.clocks().wall(), BY, false, why, null);
    if (gaps.explain(entry.number(), entry.number(), explanation, BY) > 0) {
      LoggerFactory.getLogger(GapCloser.class)
          .info("Gap {} of source {} is closed. {}", entry.number(), context.name(), why);
      if (gaps.totals().open() == 0) {
        context.gapsExplained();
      }
    }
  }
}
