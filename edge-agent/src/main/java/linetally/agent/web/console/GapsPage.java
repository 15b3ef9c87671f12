package linetally.agent.web.console;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.Gaps;
import linetally.agent.review.DecisionRequest;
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
    List<Row> rows = new ArrayList<>();
    long open = 0;
    for (String source : services.gapSources()) {
      Gaps gaps = services.ledger().source(source).gaps();
      open += gaps.totals().open();
      if (rows.size() < SHOWN) {
        gaps.open(SHOWN - rows.size())
            .forEach(
                entry -> rows.add(new Row(source, entry.number(), Discrepancy.span(entry.gap()))));
      }
    }
    context.put("gaps", rows).put("open", open).render("gaps");
  }

  void explain(PageContext context) {
    context.done("/gaps", explained(context));
  }

  /** Closes the gap that the form names. */
  Phrase explained(PageContext context) {
    String source = context.field("source");
    long number = requireNonNullElse(Longs.tryParse(context.field("gap")), 0L);
    String note = context.field("note").strip();
    Gaps gaps =
        services.gapSources().contains(source) ? services.ledger().source(source).gaps() : null;
    if (gaps == null || number < 1 || number > gaps.totals().all()) {
      throw new PageError(404, "error.over");
    }
    if (note.isEmpty() || note.length() > DecisionRequest.MAX_NOTE) {
      throw new Refusal("refused.note");
    }
    var explanation =
        new GapEntry.Explanation(
            Clocks.SYSTEM.wall(),
            context.name(),
            false,
            note,
            quantity(context.field("quantity").strip()));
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
