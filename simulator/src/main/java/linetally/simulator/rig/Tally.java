package linetally.simulator.rig;

import java.util.Collection;
import java.util.Set;
import java.util.function.ToIntFunction;

/**
 * What became of some parts, counted from the store. Each part is in exactly one of the last four.
 *
 * @param held not in the store, and waiting for a person as a case
 * @param lost not in the store, and nobody has been told
 */
public record Tally(long made, long storedOnce, long storedTwice, long held, long lost) {
  public static Tally count(
      Collection<String> parts, ToIntFunction<String> entries, Set<String> cases) {
    long[] counts = new long[4];
    for (String part : parts) {
      int stored = entries.applyAsInt(part);
      counts[stored == 1 ? 0 : stored > 1 ? 1 : cases.contains(part) ? 2 : 3]++;
    }
    return new Tally(parts.size(), counts[0], counts[1], counts[2], counts[3]);
  }

  /** Whether no part is counted twice, and none is silently lost. */
  public boolean keepsTheGuarantee() {
    return storedTwice == 0 && lost == 0;
  }
}
