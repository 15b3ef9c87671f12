package linetally.agent.source.polling;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import linetally.agent.Events;
import linetally.agent.Ledgers;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.operation.incident.Incident;
import linetally.agent.source.Declarations;
import linetally.agent.source.SourceContext;
import linetally.agent.source.SourceEvents;
import linetally.agent.stations.SimulatedClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StandstillTest {
  @TempDir Path folder;

  @Test
  void aSourceThatGetsNoFurtherSaysSoWithinAMinute() throws Exception {
    SimulatedClock clocks = new SimulatedClock();
    Ledgers.create(folder.resolve("data"));
    try (Ledger ledger = DerbyLedger.open(folder.resolve("data"), "ulm")) {
      SourceContext context =
          new SourceContext(
              new SourceEvents("ulm", "st40", "t", Events.allTo("parts")),
              null,
              Declarations.NONE,
              ledger.source("st40"),
              clocks);
      Standstill standstill = new Standstill(context);
      clocks.pass(50_000);
      standstill.check(100, true);
      assertThat(context.incidents()).isEmpty();
      clocks.pass(5_000);
      standstill.check(100, true);
      assertThat(context.incidents())
          .extracting(Incident::kind)
          .containsExactly(Incident.Kind.NO_PROGRESS);
      context.caughtUp(clocks.wall());
      standstill.check(100, false);
      assertThat(context.incidents()).isEmpty();

      context.caughtUp(clocks.wall(), "a file that is still being written");
      clocks.pass(600_000);
      standstill.check(100, false);
      assertThat(context.incidents()).isEmpty();
    }
  }
}
