package linetally.agent.ledger;

import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** What outlasts a balance: signatures, and the differences that it has found. */
public interface LedgerBalances {
  /** Oldest first. */
  List<Revision> revisions(Instant from, Instant to);

  /** Adds one, if those before it pass a test. Returns whether they did. */
  boolean add(Instant from, Instant to, Revision revision, Predicate<List<Revision>> test);

  /** Gives a dump every revision, with its period as two times and a slash. */
  void eachRevision(BiConsumer<String, Revision> visitor);

  List<BalanceDifferences> findings();

  void setFindings(List<BalanceDifferences> findings);
}
