package linetally.agent.ledger;

import java.util.Optional;

/** All that the ledger has of one source, for those who report on it. */
public interface SourceRecords extends SourceLedger {
  Gaps gaps();

  /** The last backlog that began before a time and ended after it. */
  Optional<Backlog> backlogAt(long time);
}
