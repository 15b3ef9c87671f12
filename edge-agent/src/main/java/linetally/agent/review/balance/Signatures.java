package linetally.agent.review.balance;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.ledger.LedgerBalances;
import linetally.agent.ledger.Revision;
import linetally.agent.review.DecisionRequest;
import linetally.agent.support.text.Phrase;
import linetally.agent.support.text.Refusal;

/** Signing a period off, and noticing that it has changed since. */
public record Signatures(LedgerBalances rows) {
  /** A period that keeps changing has no more lines than this between two signatures. */
  private static final int MAX_CHANGES = 20;

  /** Oldest first. */
  public List<Revision> of(Period period) {
    return rows.revisions(period.from(), period.to());
  }

  /**
   * Signs a balance as it was drawn.
   *
   * @throws Refusal if it cannot be signed so
   */
  void sign(Balance balance, String by, String note) {
    if (!balance.isOver()) {
      throw new Refusal("sign.not-over");
    }
    if (!balance.verdict().comparable()) {
      throw new Refusal("sign.incomplete");
    }
    if (note.length() > DecisionRequest.MAX_NOTE
        || (note.isEmpty() && balance.verdict().result() != Verdict.Result.BALANCED)) {
      throw new Refusal("sign.note");
    }
    if (balance.isSigned()) {
      throw new Refusal("sign.signed");
    }
    Period period = balance.period();
    if (!rows.add(
        period.from(), period.to(), balance.revision(by, note), balance.revisions()::equals)) {
      throw new Refusal("sign.changed");
    }
  }

  /** Records a change, if a signed period's new balance shows one, and gives that its revisions. */
  void compare(Balance balance) {
    Period period = balance.period();
    rows.add(
        period.from(),
        period.to(),
        balance.revision("", ""),
        earlier ->
            balance.verdict().comparable()
                && Lists.reverse(earlier).stream()
                    .limit(MAX_CHANGES)
                    .anyMatch(Revision::isSignature)
                && !earlier.get(earlier.size() - 1).digest().equals(balance.digest()));
    balance.setRevisions(of(period));
  }

  /** A sentence for each. */
  public static List<Phrase> describe(List<Revision> revisions) {
    List<Phrase> sentences = new ArrayList<>();
    int changes = 0;
    for (Revision one : revisions) {
      Instant time = Instant.ofEpochMilli(one.time());
      Phrase figures =
          Phrase.of(
              "revision.figures",
              Phrase.of("result." + one.result()),
              one.made(),
              one.stored() == null ? "?" : one.stored());
      sentences.add(
          one.isSignature()
              ? Phrase.of("revision.signed", one.by(), time, figures, one.note())
              : Phrase.of("revision.changed", ++changes, time, figures));
    }
    return sentences;
  }
}
