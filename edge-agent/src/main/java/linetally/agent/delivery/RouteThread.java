package linetally.agent.delivery;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import linetally.agent.adapter.spi.Route;
import linetally.agent.delivery.send.SharedProbe;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.support.Async;
import linetally.agent.support.Clocks;
import linetally.agent.support.Memory;

/** Drives a route's loop in real time. */
public final class RouteThread implements AutoCloseable {
  /** A step's commit and lookup cost nearly as much for two events as for fifty. */
  private static final long GATHERING = 5;

  /** The longest wait between steps. */
  private static final long TICK = 50;

  private final RouteLedger ledger;
  private final int routes;
  private final RouteLoop loop;
  private final Thread thread;
  private final Semaphore woken = new Semaphore(0);

  /**
   * Takes up the route. Nothing is sent before {@link #start}.
   *
   * @param routes how many share the memory
   * @param onFailure told if a step throws. The process must then stop.
   */
  public RouteThread(
      Route route,
      RouteLedger ledger,
      SharedProbe probe,
      int routes,
      Consumer<Throwable> onFailure) {
    this.ledger = ledger;
    this.routes = routes;
    loop =
        new RouteLoop(route, ledger, probe, memory(), Clocks.SYSTEM, new Random(), woken::release);
    thread = new Thread(this::drive, "route-" + route.name());
    thread.setUncaughtExceptionHandler((dead, failure) -> onFailure.accept(failure));
  }

  public void start() {
    thread.start();
  }

  private long memory() {
    return Memory.PROCESS.roomForRoutes() / routes;
  }

  private void drive() {
    try (Memory.Account account = Memory.PROCESS.account(Memory.Use.ROUTES)) {
      while (!loop.stopped()) {
        long recorded = ledger.recorded();
        woken.drainPermits();
        loop.limitMemory(memory());
        long pause = loop.step();
        account.set(loop.memoryInUse());
        Async.await(woken, Math.min(TICK, pause));
        if (ledger.recorded() - recorded > 1 && !loop.hasBacklog()) {
          Clocks.SYSTEM.pause(GATHERING);
        }
      }
    }
  }

  public RouteLoop loop() {
    return loop;
  }

  /** Lets the attempts under way end, which their send timeout bounds, then disconnects. */
  @Override
  public void close() {
    Route route = loop.route();
    loop.stop();
    Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(75));
    route.target().close();
    if (route.store() != null) {
      route.store().close();
    }
  }
}
