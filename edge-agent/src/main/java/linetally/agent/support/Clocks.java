package linetally.agent.support;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;

/** The two clocks, in milliseconds. */
public interface Clocks {
  Clocks SYSTEM =
      new Clocks() {
        @Override
        public long monotonic() {
          return Math.floorDiv(System.nanoTime(), 1_000_000);
        }

        @Override
        public long wall() {
          return System.currentTimeMillis();
        }
      };

  /** A PC whose battery is flat boots long before this. */
  Instant EARLIEST = Instant.parse("2026-01-01T00:00:00Z");

  /** Never steps. It measures every wait. */
  long monotonic();

  /** May step either way. */
  long wall();

  /** Lets time pass. */
  default void pause(long millis) {
    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(millis));
  }
}
