package linetally.agent.simulation;

import linetally.agent.event.Fields;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.ledger.LedgerContract;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.Reason;

class MemoryLedgerContractTest extends LedgerContract {
  private final MemoryLedger ledger = new MemoryLedger();

  @Override
  protected RouteLedger route() {
    return ledger;
  }

  @Override
  protected KeyLedger keys() {
    return ledger;
  }

  @Override
  protected void record(Fields part, Reason held) {
    if (held == null) {
      ledger.record(part.event());
    } else {
      ledger.hold(part.event(), held);
    }
  }
}
