package linetally.agent.ledger.derby;

/** An event's key is its route's number in the high bits, and its position in the low 48. */
final class EventKeys {
  static final long LAST_POSITION = (1L << 48) - 1;

  /** A history row holds notes of one aligned block of keys, which bounds the search for them. */
  static final int BLOCK = 256;

  private EventKeys() {}

  static long of(int route, long position) {
    return ((long) route << 48) | position;
  }

  static int route(long key) {
    return (int) (key >>> 48);
  }

  static long position(long key) {
    return key & LAST_POSITION;
  }

  static long block(long key) {
    return key & -BLOCK;
  }

  static long blockEnd(long key) {
    return block(key) + BLOCK - 1;
  }
}
