package linetally.agent.rules;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/** The states that a search has visited, in eight bytes each. Any thread may use it. */
final class SeenStates {
  /** The low bits of a slot: the fewest faults that have led to its state. */
  private static final long FAULTS = 7;

  private final AtomicLongArray slots;
  private final LongAdder count = new LongAdder();

  SeenStates(int bits) {
    slots = new AtomicLongArray(1 << bits);
  }

  /** Notes the state. It is worth a visit if it is new, or if more faults are left than before. */
  boolean isNews(long key, int faults) {
    long entry = (key & ~FAULTS) | faults;
    for (int tries = 0; tries < 10_000; ) {
      int place = (int) ((key >>> 32) + tries) & (slots.length() - 1);
      long known = slots.get(place);
      if (known != 0 && (known ^ entry) >>> 3 != 0) {
        tries++;
      } else if (known != 0 && (known & FAULTS) <= faults) {
        return false;
      } else if (slots.compareAndSet(place, known, entry)) {
        count.add(known == 0 ? 1 : 0);
        return true;
      }
    }
    throw new IllegalStateException("There is no room for more than " + count + " states");
  }

  long count() {
    return count.sum();
  }
}
