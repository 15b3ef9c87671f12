package linetally.simulator.bench;

import java.io.IOException;
import java.time.Duration;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Wait;

/** A gateway under test, on a line of its own. */
abstract class Gateway implements AutoCloseable {
  final Line line;

  Gateway(Line line) {
    this.line = line;
  }

  abstract Service service();

  abstract Load load();

  /** Whether it has finished with every event made so far. */
  abstract boolean done() throws IOException;

  void awaitDone() throws IOException {
    // Counting writes costs the gateway nothing, so that comes first.
    Wait.until(
        "the events to arrive",
        Duration.ofMinutes(30),
        () -> line.plant.store().writes() >= line.made.get());
    Wait.until("the gateway to finish", Duration.ofMinutes(30), this::done);
  }

  /** Events a second, from the first request until it has finished with the last. */
  double rate(int events, int batch) throws IOException {
    return rate(() -> load().post(events, batch));
  }

  /** Makes some events. */
  interface Posting {
    void run() throws IOException;
  }

  double rate(Posting posting) throws IOException {
    int before = line.made.get();
    long began = System.nanoTime();
    posting.run();
    awaitDone();
    double rate = (line.made.get() - before) * 1e9 / (System.nanoTime() - began);
    line.checkDelivered();
    return rate;
  }

  @Override
  public void close() throws IOException {
    service().close();
    line.close();
  }
}
