package linetally.simulator.rig;

import java.io.IOException;
import java.time.Duration;
import linetally.simulator.plant.Background;

/** Waits for a condition, with a deadline. */
public final class Wait {
  /** A condition that may have to ask a server. */
  public interface Condition {
    boolean holds() throws IOException;
  }

  private Wait() {}

  public static void until(String what, Duration limit, Condition condition) throws IOException {
    if (!atMost(limit, condition)) {
      throw new IOException("Waited " + limit.toSeconds() + " s in vain for " + what + ".");
    }
  }

  /** Returns whether the condition came to hold. */
  public static boolean atMost(Duration limit, Condition condition) throws IOException {
    long began = System.nanoTime();
    while (!condition.holds()) {
      long waited = System.nanoTime() - began;
      if (waited > limit.toNanos()) {
        return false;
      }
      Background.pause(Math.min(100, 2 + waited / 50_000_000));
    }
    return true;
  }
}
