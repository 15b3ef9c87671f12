package linetally.agent.stations;

import java.time.Instant;
import linetally.agent.support.Clocks;

/** The PC's clocks. Only a test moves them. */
public final class SimulatedClock implements Clocks {
  public static final long START = Instant.parse("2026-09-28T04:00:00Z").toEpochMilli();

  private long now;
  private long step;

  public void pass(long millis) {
    now += millis;
  }

  /** Sets the wall clock forward or back. */
  public void step(long millis) {
    step += millis;
  }

  @Override
  public long monotonic() {
    return now;
  }

  @Override
  public long wall() {
    return START + now + step;
  }

  @Override
  public void pause(long millis) {}
}
