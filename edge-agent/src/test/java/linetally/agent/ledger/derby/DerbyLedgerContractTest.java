package linetally.agent.ledger.derby;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import linetally.agent.Events;
import linetally.agent.Ledgers;
import linetally.agent.event.Fields;
import linetally.agent.ledger.KeyLedger;
import linetally.agent.ledger.LedgerContract;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Reason;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class DerbyLedgerContractTest extends LedgerContract {
  private DerbyLedger ledger;

  @BeforeEach
  void open(@TempDir Path data) throws IOException {
    Ledgers.create(data);
    ledger = DerbyLedger.open(data, "ulm");
    ledger.route("parts");
  }

  @AfterEach
  void close() {
    ledger.close();
  }

  @Override
  protected RouteLedger route() {
    return ledger.route("parts");
  }

  @Override
  protected KeyLedger keys() {
    return ledger.keys("parts");
  }

  @Override
  protected void record(Fields part, Reason held) {
    ledger.record(
        List.of(
            Events.onRoute(
                "parts", part, held == null ? null : HistoryEvent.Held.bySource(held, "", null))));
  }
}
