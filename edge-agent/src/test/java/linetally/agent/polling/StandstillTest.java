package linetally.agent.polling;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import linetally.agent.Ledgers;
import linetally.agent.incident.Incident;
import linetally.agent.intake.Routing;
import linetally.agent.intake.SourceContext;
import linetally.agent.intake.SourceEvents;
import linetally.agent.ledger.derby.Ledger;
import linetally.agent.support.Clocks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StandstillTest {
  @TempDir Path folder;
  private long now = 1_800_000_000_000L;

  @Test
  void aSourceThatGetsNoFurtherSaysSoWithinAMinute() throws Exception {
    Clocks clocks =
        new Clocks() {
          @Override
          public long monotonic() {
            return now;
          }

          @Override
          public long wall() {
            return now;
          }
        };
    Ledgers.create(folder.resolve("data"));
    try (Ledger ledger = Ledger.open(folder.resolve("data"), "ulm")) {
      SourceContext context =
          new SourceContext(
              new SourceEvents("ulm", "st40", "t", Routing.only("parts")),
              null,
              ledger.source("st40"),
              clocks);
      Standstill standstill = new Standstill(context);
      now += 50_000;
      standstill.check(100, true);
      assertThat(context.incidents()).isEmpty();
      now += 5_000;
      standstill.check(100, true);
      assertThat(context.incidents())
          .extracting(Incident::kind)
          .containsExactly(Incident.Kind.NO_PROGRESS);
      context.caughtUp(now);
      standstill.check(100, false);
      assertThat(context.incidents()).isEmpty();

      context.caughtUp(now, "a file that is still being written");
      now += 600_000;
      standstill.check(100, false);
      assertThat(context.incidents()).isEmpty();
    }
  }
}
