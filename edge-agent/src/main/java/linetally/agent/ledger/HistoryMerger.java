package linetally.agent.ledger;

/** Packs the histories of settled events into fewer rows. */
public interface HistoryMerger {
  /**
   * Merges the history rows of the route's next block whose rechecks are over, and returns whether
   * there was one. At a line's pace, each commit writes a row for one event, which packs badly.
   */
  boolean mergeNext(String name);
}
