package linetally.agent.delivery;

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

  /** Never steps. It measures every wait. */
  long monotonic();

  /** May step either way. */
  long wall();
}
