package linetally.agent.adapter.opcua.sources;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneOffset;
import java.util.List;
import linetally.agent.Events;
import linetally.agent.event.Json;
import linetally.agent.source.plc.Counter;
import linetally.agent.source.plc.FieldValues;
import linetally.agent.source.plc.PlannedResets;
import linetally.agent.stations.MemorySourceLedger;
import linetally.agent.stations.SimulatedClock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CounterRateTest {
  @ParameterizedTest
  @CsvSource({
    "600/h, 1, false",
    "600/h, 499, true",
    "60/m, 6, false",
    "60/m, 50, true",
    "5/s, 30, false",
    "8/10s, 8, false",
    "50/1h, 50, false"
  })
  void onlyARateWithASpanLetsItsPartsComeAtOnce(String rate, long rise, boolean held) {
    SimulatedClock clock = new SimulatedClock();
    MemorySourceLedger ledger = new MemorySourceLedger();
    Counter counter =
        new Counter(
            ledger.context(null, clock),
            1_000,
            CounterSource.rate(rate),
            1_000,
            new PlannedResets(List.of(), ZoneOffset.UTC, null, false),
            Events.AS_READ);
    for (long value : new long[] {0, rise}) {
      clock.pass(1_000);
      counter.take(value, new FieldValues(Json.object(), ""), clock.wall());
    }
    assertThat(ledger.events).hasSize(1);
    assertThat(
            ledger.details().stream().anyMatch(detail -> detail.contains("faster than max-rate")))
        .isEqualTo(held);
  }
}
