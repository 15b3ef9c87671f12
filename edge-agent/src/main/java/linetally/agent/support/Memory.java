package linetally.agent.support;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * The one budget for what the process holds of events, in bytes of heap. It has two parts.
 *
 * <p>What is <i>kept</i> waits for something, and belongs to an {@link Account}. Each {@link Use}
 * has a cap, so that none can crowd out the others, and a floor that it can always have.
 *
 * <p><i>Work</i>, such as parsing an event, takes its memory for a moment, and waits in line for
 * it. Some of the budget is only for work, so that what is kept can always be dealt with.
 */
public final class Memory {
  private static final long MB = 1024 * 1024;

  /** Derby's cache, the libraries and room for the garbage collector take the rest of the heap. */
  public static final Memory PROCESS =
      new Memory(
          Math.max(32 * MB, Runtime.getRuntime().maxMemory() - 64 * MB), Clocks.SYSTEM::monotonic);

  /** Work that needs less is not counted, because threads are few. */
  private static final long TRIFLE = 64 * 1024;

  /** Small work does not wait behind large work, and has some room of its own for that. */
  private static final long SMALL = MB / 2;

  private static final long ROOM_FOR_SMALL = 2 * MB;

  /** Work on a share that takes longer than this hangs, and must not stop all other work. */
  private static final long HANGS_AFTER = 10_000;

  private static final int FLOOR_PERCENT = 3;
  private static final int WORK_PERCENT = 30;

  /** What memory is kept for, with its cap. */
  public enum Use {
    REQUESTS(40),
    MESSAGES(14),
    ANSWERS(14),
    FILE_LISTS(50),
    ROUTES(40),
    BACKUP(20);
    private final int percent;

    Use(int percent) {
      this.percent = percent;
    }
  }

  /** Something to do while memory is set aside for it. */
  public interface Work<T, X extends Exception> {
    T run() throws X;
  }

  /** The memory of one piece of work. The thread that has begun it ends it. */
  public final class Turn {
    private final long bytes;
    private final boolean mayHang;
    private final boolean inside = inWork.get();
    private long began;

    private Turn(long bytes, boolean mayHang) {
      this.bytes = bytes;
      this.mayHang = mayHang;
    }

    public void end() {
      inWork.set(inside);
      if (bytes >= TRIFLE) {
        synchronized (Memory.this) {
          working.remove(this);
          Memory.this.notifyAll();
        }
      }
    }
  }

  private final long total;
  private final LongSupplier monotonic;
  private final Map<Use, Long> kept = new EnumMap<>(Use.class);
  private final Deque<Turn> line = new ArrayDeque<>();
  private final Set<Turn> working = new HashSet<>();

  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<Boolean> inWork = ThreadLocal.withInitial(() -> false);

  Memory(long total, LongSupplier monotonic) {
    this.total = total;
    this.monotonic = monotonic;
  }

  /** The most that a use may keep. */
  private long cap(Use use) {
    return total * use.percent / 100;
  }

  /** What all routes may keep. They give way to the lists of files, which cannot wait. */
  public synchronized long roomForRoutes() {
    return cap(Use.ROUTES) - kept(Use.FILE_LISTS) * 2 / 3;
  }

  synchronized long kept(Use use) {
    return kept.getOrDefault(use, 0L);
  }

  /** Waits until there is room, and does the work. Work inside other work does not wait. */
  public <T, X extends Exception> T during(long bytes, Work<T, X> work) throws X {
    Turn turn = begin(bytes, false);
    try {
      return work.run();
    } finally {
      turn.end();
    }
  }

  public void run(long bytes, Runnable work) {
    during(
        bytes,
        () -> {
          work.run();
          return true;
        });
  }

  /** Waits until there is room for work on a share, which can hang. The caller ends the turn. */
  public Turn beginOnShare(long bytes) {
    return begin(bytes, true);
  }

  private Turn begin(long bytes, boolean mayHang) {
    Turn turn = new Turn(bytes, mayHang);
    if (bytes >= TRIFLE) {
      await(turn);
      inWork.set(true);
    }
    return turn;
  }

  private synchronized void await(Turn turn) {
    line.addLast(turn);
    boolean interrupted = false;
    while (!turn.inside && !mayBegin(turn)) {
      interrupted |= pause();
    }
    line.remove(turn);
    turn.began = monotonic.getAsLong();
    working.add(turn);
    notifyAll();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Work that is larger than all the room goes alone. */
  private boolean mayBegin(Turn turn) {
    boolean first = turn.equals(line.peekFirst());
    if (!first && turn.bytes > SMALL) {
      return false;
    }
    long now = monotonic.getAsLong();
    long small = 0;
    long large = 0;
    for (Turn other : working) {
      long bytes = other.mayHang && now - other.began > HANGS_AFTER ? 0 : other.bytes;
      small += other.bytes <= SMALL ? bytes : 0;
      large += other.bytes <= SMALL ? 0 : bytes;
    }
    long room = Math.max(total * WORK_PERCENT / 100, total * 2 / 3 - allKept());
    return (turn.bytes <= SMALL && small + turn.bytes <= ROOM_FOR_SMALL)
        || (first
            && (small + large + turn.bytes <= room || (large == 0 && small <= ROOM_FOR_SMALL)));
  }

  private long allKept() {
    return kept.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Returns whether the thread was interrupted. */
  @SuppressWarnings("WaitNotInLoop")
  private boolean pause() {
    try {
      wait(200);
      return false;
    } catch (InterruptedException e) {
      return true;
    }
  }

  public Account account(Use use) {
    return new Account(use);
  }

  /** Counts some bytes as kept while a long job runs. */
  public void holding(Use use, long bytes, Runnable job) {
    try (Account account = account(use)) {
      account.set(bytes);
      job.run();
    }
  }

  /** What one holder keeps. Once it is closed, it counts nothing more. */
  public final class Account implements AutoCloseable {
    private final Use use;
    private long held;
    private boolean closed;

    private Account(Use use) {
      this.use = use;
    }

    /** Adds some bytes, if there is room for them. */
    public boolean tryAdd(long bytes) {
      synchronized (Memory.this) {
        long after = kept(use) + bytes;
        // What others keep for good must not refuse it for good.
        boolean alone = kept(use) == held || use == Use.FILE_LISTS;
        boolean room =
            bytes <= 0
                || after <= total * FLOOR_PERCENT / 100
                || (after <= cap(use)
                    && (alone || allKept() + bytes <= total * (100 - WORK_PERCENT) / 100));
        if (room) {
          set(held + bytes);
        }
        return room;
      }
    }

    /** Waits until there is room for them, or until it is closed. */
    public void add(long bytes) {
      synchronized (Memory.this) {
        boolean interrupted = false;
        while (!closed && !interrupted && !tryAdd(bytes)) {
          interrupted = pause();
        }
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }

    public void release(long bytes) {
      synchronized (Memory.this) {
        set(Math.max(0, held - bytes));
      }
    }

    /** For a holder that bounds itself. It is never refused. */
    public void set(long bytes) {
      synchronized (Memory.this) {
        long change = closed ? 0 : bytes - held;
        kept.merge(use, change, Long::sum);
        held += change;
        if (change < 0) {
          Memory.this.notifyAll();
        }
      }
    }

    @Override
    public void close() {
      synchronized (Memory.this) {
        set(0);
        closed = true;
        Memory.this.notifyAll();
      }
    }
  }
}
