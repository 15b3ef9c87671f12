package linetally.agent.source.plc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.BooleanNode;
import java.io.IOException;
import linetally.agent.Events;
import linetally.agent.event.Json;
import linetally.agent.stations.MemorySourceLedger;
import linetally.agent.stations.MemorySubscription;
import linetally.agent.stations.SimulatedClock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PulseListenerTest {
  private static final class SameValues implements StationTags {
    @Override
    public Range range() {
      return new Range(0, 1);
    }

    @Override
    public Numbers numbers() {
      return new Numbers(0, null, "");
    }

    @Override
    public Reading part(Numbers numbers) {
      return new Reading(numbers, "", null, Json.object().put("serial", "P3"), "");
    }

    @Override
    public void acknowledge(long sequence) {
      throw new AssertionError("It only listens.");
    }
  }

  @ParameterizedTest
  @CsvSource({"200, 0", "2400, 1"})
  void equalValuesAreHeldIfThoseOfThePulseBeforeWereReadLate(long late, int held)
      throws IOException {
    SimulatedClock clock = new SimulatedClock();
    MemorySourceLedger ledger = new MemorySourceLedger();
    MemorySubscription request = new MemorySubscription(clock, BooleanNode.FALSE);
    PulseListener listener = new PulseListener(ledger.context(null, clock), Events.AS_READ);
    listener.poll(new SameValues(), request);
    for (long delay : new long[] {late, 100}) {
      clock.pass(1_000);
      request.set(BooleanNode.TRUE, 0);
      request.set(BooleanNode.FALSE, -1);
      clock.pass(delay);
      listener.poll(new SameValues(), request);
    }
    assertThat(ledger.events).hasSize(2);
    assertThat(ledger.details()).hasSize(held);
  }
}
