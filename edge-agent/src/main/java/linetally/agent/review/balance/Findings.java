package linetally.agent.review.balance;

import com.google.common.collect.Sets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import linetally.agent.ledger.BalanceDifferences;
import linetally.agent.ledger.LedgerBalances;
import linetally.agent.support.Words;

/**
 * What the last balances found in the stores, until a later one of the same period does not, or a
 * lead signs it.
 */
final class Findings {
  private static final int KEPT = 100;
  private static final Set<Discrepancy.Kind> IN_STORE =
      Sets.immutableEnumSet(EnumSet.range(Discrepancy.Kind.DOUBLED, Discrepancy.Kind.NEVER_SENT));

  private final LedgerBalances rows;
  private volatile List<BalanceDifferences> all;

  Findings(LedgerBalances rows) {
    this.rows = rows;
    this.all = rows.findings();
  }

  synchronized void remember(Balance balance, boolean signed) {
    Period period = balance.period();
    long from = period.from().toEpochMilli();
    long to = period.to().toEpochMilli();
    Map<String, Long> counts =
        IN_STORE.stream()
            .filter(kind -> !signed && balance.unnoticed(kind) > 0)
            .collect(Collectors.toMap(Words::of, balance::unnoticed));
    List<BalanceDifferences> next = new ArrayList<>(all);
    if (!balance.verdict().storeFailed()) {
      next.removeIf(earlier -> earlier.from() >= from && earlier.to() <= to);
    }
    if (!counts.isEmpty()) {
      next.add(new BalanceDifferences(from, to, period.shift(), counts));
    }
    if (!next.equals(all)) {
      all = List.copyOf(next.subList(Math.max(0, next.size() - KEPT), next.size()));
      rows.setFindings(all);
    }
  }

  /** Periods can overlap, so their findings are not added up. */
  void addTo(Verdict verdict) {
    for (Discrepancy.Kind kind : IN_STORE) {
      verdict.add(
          kind,
          all.stream()
              .mapToLong(found -> found.counts().getOrDefault(Words.of(kind), 0L))
              .max()
              .orElse(0));
    }
  }

  List<Period> periods() {
    return all.stream()
        .map(
            found ->
                new Period(
                    Instant.ofEpochMilli(found.from()),
                    Instant.ofEpochMilli(found.to()),
                    found.shift()))
        .toList();
  }
}
