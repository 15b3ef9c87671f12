package linetally.agent.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class MemoryTest {
  private static final long MB = 1024 * 1024;

  private final AtomicLong now = new AtomicLong();
  private final Memory memory = new Memory(100 * MB, now::get);

  /** Starts work on a thread of its own, and returns once it is done or has to wait. */
  private Thread offered(Runnable work) {
    Thread thread = Async.daemon("work", work);
    thread.start();
    await().until(() -> !thread.isAlive() || thread.getState() == Thread.State.TIMED_WAITING);
    return thread;
  }

  private Thread work(long megabytes) {
    return offered(() -> memory.run(megabytes * MB, () -> {}));
  }

  @Test
  void aUseHasItsCapAndAlwaysItsFloor() {
    Memory.Account requests = memory.account(Memory.Use.REQUESTS);
    assertThat(requests.tryAdd(41 * MB)).isFalse();
    assertThat(requests.tryAdd(40 * MB)).isTrue();
    memory.account(Memory.Use.ROUTES).set(40 * MB);
    Memory.Account messages = memory.account(Memory.Use.MESSAGES);
    assertThat(memory.account(Memory.Use.MESSAGES).tryAdd(MB)).isTrue();
    assertThat(messages.tryAdd(2 * MB)).isTrue();
    Thread more = offered(() -> messages.add(MB));
    assertThat(more.isAlive()).isTrue();
    requests.close();
    await().until(() -> !more.isAlive());
    assertThat(memory.kept(Memory.Use.MESSAGES)).isEqualTo(4 * MB);
  }

  @Test
  void closingAnAccountEndsItsWaitAndCountsNothing() {
    Memory.Account messages = memory.account(Memory.Use.MESSAGES);
    messages.add(14 * MB);
    Thread more = offered(() -> messages.add(MB));
    messages.close();
    await().until(() -> !more.isAlive());
    assertThat(memory.kept(Memory.Use.MESSAGES)).isZero();
  }

  @Test
  void largeWorkWaitsInLineAndSmallWorkPasses() {
    memory.account(Memory.Use.ROUTES).set(70 * MB);
    List<Thread> waiting =
        memory.during(
            20 * MB,
            () -> {
              List<Thread> both = List.of(work(500), work(1));
              assertThat(both).allMatch(Thread::isAlive);
              assertThat(offered(() -> memory.run(MB / 4, () -> {})).isAlive()).isFalse();
              assertThat(memory.during(20 * MB, () -> "inside other work")).isNotEmpty();
              return both;
            });
    await().until(() -> waiting.stream().noneMatch(Thread::isAlive));
  }

  @Test
  void aShareThatHangsHoldsUpOtherWorkOnlyForAWhile() {
    Memory.Turn hanging = memory.beginOnShare(60 * MB);
    Thread other = work(20);
    assertThat(other.isAlive()).isTrue();
    now.set(11_000);
    await().until(() -> !other.isAlive());
    hanging.end();
  }

  @Test
  void whatIsKeptForGoodRefusesNothingForGood() {
    memory.account(Memory.Use.ROUTES).set(40 * MB);
    assertThat(memory.account(Memory.Use.FILE_LISTS).tryAdd(24 * MB)).isTrue();
    assertThat(memory.account(Memory.Use.FILE_LISTS).tryAdd(24 * MB)).isTrue();
    assertThat(memory.roomForRoutes()).isEqualTo(8 * MB);
    assertThat(memory.account(Memory.Use.REQUESTS).tryAdd(30 * MB)).isTrue();
    assertThat(memory.account(Memory.Use.REQUESTS).tryAdd(MB)).isFalse();
  }
}
