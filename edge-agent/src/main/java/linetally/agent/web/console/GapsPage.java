package linetally.agent.web.console;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.Gaps;
import linetally.agent.review.DecisionRequest;
import linetally.agent.review.GapGroups;
import linetally.agent.review.balance.Discrepancy;
import linetally.agent.support.Clocks;
import linetally.agent.support.text.Phrase;
import linetally.agent.support.text.Refusal;
import linetally.agent.web.server.AgentServices;
import org.jspecify.annotations.Nullable;

/** The open gaps, and explaining one. */
public record GapsPage(AgentServices services) {
  private static final int SHOWN = 30;

  /** An open gap. */
  public record Row(String source, long number, Phrase span) {}

  public static Phrase name(String source, String number) {
    return Phrase.of(
        "gap.name", source.equals(Gaps.OF_LEDGER) ? Phrase.of("gap.of-ledger") : source, number);
  }

  void show(PageContext context) {
    List<List<Row>> groups =
        GapGroups.of(services.ledger(), services.gapSources()).stream()
            .limit(SHOWN)
            .map(
                group ->
                    group.stream()
                        .map(
                            one ->
                                new Row(
                                    one.source(),
                                    one.entry().number(),
                                    Discrepancy.span(one.entry().gap())))
                        .toList())
            .toList();
    long open =
        services.gapSources().stream()
            .mapToLong(source -> services.ledger().source(source).gaps().totals().open())
            .sum();
    context.put("groups", groups).put("open", open).render("gaps");
  }

  /** Names the gaps of a group in its form, so that it closes only those that were shown. */
  public static String names(List<Row> group) {
    return group.stream()
        .map(row -> row.number() + "@" + row.source())
        .collect(Collectors.joining(" "));
  }

  void explain(PageContext context) {
    List<String> shown = Splitter.on(' ').omitEmptyStrings().splitToList(context.field("gaps"));
    context.done("/gaps", shown.isEmpty() ? explained(context) : explainedTogether(context, shown));
  }

  private Phrase explainedTogether(PageContext context, List<String> shown) {
    GapEntry.Explanation explanation = explanation(context, null);
    int closed = 0;
    for (List<GapGroups.Member> group : GapGroups.of(services.ledger(), services.gapSources())) {
      for (GapGroups.Member one : group) {
        long number = one.entry().number();
        if (shown.contains(number + "@" + one.source())) {
          closed += services.explainGaps(one.source(), number, number, explanation, context.name());
        }
      }
    }
    if (closed == 0) {
      throw new PageError(404, "error.over");
    }
    return Phrase.of("done.gaps", closed);
  }

  private static GapEntry.Explanation explanation(
      PageContext context, @Nullable BigDecimal quantity) {
    String note = context.field("note").strip();
    if (note.isEmpty() || note.length() > DecisionRequest.MAX_NOTE) {
      throw new Refusal("refused.note");
    }
    return new GapEntry.Explanation(Clocks.SYSTEM.wall(), context.name(), false, note, quantity);
  }

  /** Closes the gap that the form names. */
  Phrase explained(PageContext context) {
    String source = context.field("source");
    long number = requireNonNullElse(Longs.tryParse(context.field("gap")), 0L);
    Gaps gaps =
        services.gapSources().contains(source) ? services.ledger().source(source).gaps() : null;
    if (gaps == null || number < 1 || number > gaps.totals().all()) {
      throw new PageError(404, "error.over");
    }
    var explanation = explanation(context, quantity(context.field("quantity").strip()));
    if (services.explainGaps(source, number, number, explanation, context.name()) == 0) {
      throw new Refusal(
          "gap.explained-already",
          requireNonNull(gaps.page(number - 1, 1).get(0).explanation()).by());
    }
    return Phrase.of("done.gap", number);
  }

  private static @Nullable BigDecimal quantity(String text) {
    if (!text.matches("|\\d{1,9}(\\.\\d{1,9})?")) {
      throw new Refusal("gap.no-quantity");
    }
    return text.isEmpty() ? null : new BigDecimal(text);
  }
}
