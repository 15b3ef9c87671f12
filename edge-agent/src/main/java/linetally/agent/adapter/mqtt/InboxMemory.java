package linetally.agent.adapter.mqtt;

import static java.util.Objects.requireNonNullElse;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import linetally.agent.support.Memory;

/**
 * Counts one connection's messages in the memory budget, from before each is read until it is
 * acknowledged. While there is no room, they wait at the broker.
 */
final class InboxMemory implements AutoCloseable {
  private static final int OVERHEAD = 512;

  private final Memory.Account account = Memory.PROCESS.account(Memory.Use.MESSAGES);
  private final Queue<Long> sizes = new ConcurrentLinkedQueue<>();

  /** Waits until there is room for a packet, and for the copies that reading it makes. */
  void admit(int packetLength) {
    long size = 2L * Math.min(packetLength, PlainPackets.MAX_PAYLOAD) + OVERHEAD;
    account.add(size);
    sizes.add(size);
  }

  /** The oldest messages are done with. */
  void release(int messages) {
    long size = 0;
    for (int i = 0; i < messages; i++) {
      size += requireNonNullElse(sizes.poll(), 0L);
    }
    account.release(size);
  }

  @Override
  public void close() {
    account.close();
  }
}
