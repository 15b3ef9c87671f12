package linetally.agent.ledger;

import java.util.List;
import java.util.function.Consumer;

/** One source's gaps. A source's commit adds to them, and people explain them. */
public interface Gaps {
  /**
   * The source name of the ledger's own gaps, such as that of a restore. No configured source can
   * have it.
   */
  String OF_LEDGER = "_ledger";

  /**
   * How many there are.
   *
   * @param latest the last five, oldest first
   */
  record Totals(long all, long open, List<GapEntry> latest) {}

  Totals totals();

  /** Closes the open gaps from one number to another, and returns how many those were. */
  int explain(long first, long last, GapEntry.Explanation explanation, String login);

  /** The gaps after the given number, oldest first. */
  List<GapEntry> page(long after, int limit);

  /** The oldest that are open. */
  List<GapEntry> open(int limit);

  /** Gives every gap to the visitor, oldest first. */
  void each(Consumer<GapEntry> visitor);
}
