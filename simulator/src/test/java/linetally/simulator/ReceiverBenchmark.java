package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import linetally.simulator.rig.Footprint;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times one packaged receiver, in its 128 MB heap, on a broker's backlog. It is run by hand: see
 * docs/performance.md.
 */
class ReceiverBenchmark {
  private static final int EVENTS = 100_000;

  @TempDir Path folder;

  @Test
  void aBacklogIsStored() throws Exception {
    try (ReceivingSide receiving = new ReceivingSide(folder)) {
      ReceivingSide.Receiver receiver = receiving.receiver("one", yaml -> yaml);
      receiver.service().awaitReady();
      receiver.service().stop();
      receiving.publish(
          IntStream.range(0, EVENTS)
              .mapToObj(number -> ReceivingSide.message(number).getBytes(UTF_8)));
      receiver.service().start();
      Wait.until("the backlog", Duration.ofMinutes(5), () -> receiver.count("stored") == EVENTS);
      long ended = System.currentTimeMillis();
      long began =
          Long.parseLong(
              receiving.sql(
                  "SELECT (extract(epoch FROM min(received_at)) * 1000)::bigint FROM"
                      + " production_event"));
      System.out.printf(
          "Receiver: %,d events/s, peak resident %d MB%n",
          EVENTS * 1_000L / (ended - began), Footprint.peakResident(receiver.service()));
      assertThat(receiving.sql("SELECT count(*) FROM production_event")).isEqualTo("" + EVENTS);
    }
  }
}
