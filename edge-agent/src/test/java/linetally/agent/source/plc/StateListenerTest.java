package linetally.agent.source.plc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.IntNode;
import java.io.IOException;
import java.util.List;
import linetally.agent.Events;
import linetally.agent.event.Json;
import linetally.agent.stations.MemorySourceLedger;
import linetally.agent.stations.MemorySubscription;
import linetally.agent.stations.SimulatedClock;
import org.junit.jupiter.api.Test;

class StateListenerTest {
  private final SimulatedClock clock = new SimulatedClock();
  private final MemorySourceLedger ledger = new MemorySourceLedger();
  private final MemorySubscription tag = new MemorySubscription(clock, IntNode.valueOf(1));
  private StateListener listener = new StateListener(ledger.context(null, clock), Events.AS_READ);

  private long fieldsChangedAt = SimulatedClock.START;
  private IntNode shown = IntNode.valueOf(1);

  private void poll() throws IOException {
    listener.poll(
        tag,
        () ->
            new StateListener.Beside(
                new FieldValues(Json.object().put("order", "7"), ""), fieldsChangedAt, shown));
  }

  private void change(long after, int value) {
    clock.pass(after);
    shown = IntNode.valueOf(value);
    tag.set(shown, 0);
  }

  private List<String> data() {
    return ledger
        .recorded()
        .map(event -> event.value("data").toString().replace("\"", ""))
        .toList();
  }

  @Test
  void theFirstReadingIsABaselineAndADurationNeedsBothOfItsEnds() throws IOException {
    poll();
    change(5_000, 2);
    change(1_250, 1);
    poll();
    assertThat(data())
        .containsExactly("{from:1,to:2,order:7}", "{from:2,to:1,duration:1.250,order:7}");
    assertThat(ledger.recorded().map(event -> event.time().toEpochMilli() - SimulatedClock.START))
        .containsExactly(5_000L, 6_250L);
    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void fieldsThatMayBeALaterChangesAreHeld() throws IOException {
    poll();
    change(1_000, 2);
    change(3_000, 3);
    fieldsChangedAt = clock.wall();
    poll();
    assertThat(ledger.details()).singleElement().asString().contains("those of a later change");
    assertThat(ledger.recorded().map(event -> event.value("data").path("to").asInt()))
        .containsExactly(2, 3);
  }

  @Test
  void aTimeWithoutASubscriptionIsAGapAlsoIfTheValueIsTheSame() throws IOException {
    poll();
    change(1_000, 2);
    poll();
    tag.end();
    change(1_000, 3);
    change(1_000, 2);
    listener = new StateListener(ledger.context(null, clock), Events.AS_READ);
    poll();
    change(1_000, 1);
    poll();
    assertThat(data()).containsExactly("{from:1,to:2,order:7}", "{from:2,to:1,order:7}");
    assertThat(ledger.gaps)
        .singleElement()
        .matches(gap -> gap.overlaps(SimulatedClock.START + 2_000, SimulatedClock.START + 2_001));
  }
}
