package linetally.agent.delivery;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import linetally.agent.ledger.Change;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.Progress;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.rules.Moment;
import linetally.agent.support.Clocks;

/**
 * One route's work, a step at a time. A step takes in what has happened, commits what the rules
 * make of it, and only then sends. One thread calls {@link #step}; any may call the rest.
 */
public final class RouteLoop {
  /** The longest that the caller should wait between steps. */
  private static final long TICK = 50;

  private record Request(Consumer<Moment> action, CompletableFuture<Boolean> done) {}

  private final Route route;
  private final Pulse pulse = new Pulse();
  private final RouteLedger ledger;
  private final Clocks clocks;
  private final Runnable wake;
  private final long run;
  private final long origin;
  private final Incidents incidents;
  private final Hand hand;
  private final Shelf shelf;
  private final Sender sender;
  private final StoreLine line;
  private final Inheritance inheritance;
  private final Looker looker;
  private final Docket docket;
  private final BlockingQueue<Request> requests = new ArrayBlockingQueue<>(64);
  private boolean paused;
  private volatile boolean stopping;
  private volatile Condition condition = Condition.CONNECTING;

  /**
   * Takes up the route where the ledger left it.
   *
   * @param memory about how many bytes of events it may hold
   * @param wake called, on any thread, when the next step has something to do
   */
  public RouteLoop(
      Route route,
      RouteLedger ledger,
      long memory,
      Clocks clocks,
      RandomGenerator random,
      Runnable wake) {
    this.route = route;
    this.ledger = ledger;
    this.clocks = clocks;
    this.wake = wake;
    Progress start = ledger.progress();
    run = start.clock() + 1;
    origin = clocks.monotonic();
    paused = start.paused();
    Moment now = new Moment(run, run, clocks.wall());
    incidents = new Incidents(route, start);
    hand =
        new Hand(
            route,
            start,
            memory,
            new Doubt(route.policy(), start.lastSeenSend(), memory / 2),
            incidents,
            pulse);
    Refusals refusals = new Refusals(route.target());
    shelf = new Shelf(ledger, route.policy(), hand, refusals, now);
    sender = new Sender(route, hand, refusals, start.sends(), random);
    line = new StoreLine(route, pulse, wake);
    inheritance = new Inheritance(ledger, route.policy(), hand, line, incidents, now);
    List.copyOf(hand.all()).forEach(tracked -> inheritance.lookIfInherited(tracked, now));
    looker = new Looker(route, hand, line, incidents, inheritance);
    docket = new Docket(hand, shelf, line);
    ledger.onRecorded(wake);
  }

  /** Does what can be done now, and returns how many milliseconds the next step can wait. */
  public long step() {
    sender.poll();
    line.poll();
    Moment now = new Moment(run, run + clocks.monotonic() - origin, clocks.wall());

    boolean worked = sender.collect(now);
    if (sender.connected(now)) {
      line.tryAgain();
    }
    worked |= line.collect(now);
    List<Request> served = new ArrayList<>();
    requests.drainTo(served);
    served.forEach(request -> request.action().accept(now));
    worked |= docket.step(now);
    for (Tracked taken : shelf.fetch(now, line.answers())) {
      inheritance.lookIfInherited(taken, now);
      worked = true;
    }
    hand.reconsider(now);
    hand.doubt().update(now);
    incidents.update(sender, line, hand.doubt(), now);

    List<Tracked> candidates =
        paused || stopping || !inheritance.checked() ? List.of() : sender.candidates(now);
    boolean storeIsDown = hand.policy().looksFirst() && !line.answers();
    List<Tracked> batch = sender.begin(storeIsDown ? List.of() : candidates, now);
    // The lookup runs while the commit waits for the disk.
    long lookAt = looker.start(candidates, now);
    commit(now);
    sender.send(batch, now, wake);
    served.forEach(request -> request.done().complete(true));
    docket.committed();

    worked |= inheritance.step(now);
    condition = condition(sender.link());
    pulse.stepped(now);
    return worked || !batch.isEmpty() ? 0 : Math.max(1, Math.min(TICK, lookAt - now.millis()));
  }

  private void commit(Moment now) {
    List<Change> changes = shelf.putAway(now);
    Progress before = ledger.progress();
    List<Incident> open = incidents.open();
    if (!changes.isEmpty()
        || paused != before.paused()
        || !open.equals(before.incidents())
        || !Objects.equals(inheritance.rollback(), before.rollback())) {
      ledger.commit(
          new Progress(
              now.millis(),
              shelf.untouched(),
              shelf.active(),
              shelf.unrechecked(),
              sender.sends(),
              hand.doubt().lastSeenSend(),
              hand.anchor(),
              paused,
              inheritance.rollback(),
              hand.counts(),
              open,
              incidents.count()),
          changes);
    }
  }

  private Condition condition(Link link) {
    if (paused) {
      return Condition.PAUSED;
    }
    if (link instanceof Link.Down || sender.refusal().isPresent() || line.outage().isPresent()) {
      return Condition.BLOCKED;
    }
    if (link instanceof Link.Connecting) {
      return Condition.CONNECTING;
    }
    return !inheritance.checked()
        ? Condition.STARTING
        : hand.doubt().silent() ? Condition.SILENT : Condition.RUNNING;
  }

  public Route route() {
    return route;
  }

  public Pulse pulse() {
    return pulse;
  }

  public Condition condition() {
    return condition;
  }

  /** Stops sending until {@link #resume}, also across restarts. Recording and lookups go on. */
  public CompletableFuture<Boolean> pause() {
    return request(now -> paused = true);
  }

  /**
   * Ends a pause and a suspension of resends, and tries at once whatever was waiting out a pause.
   */
  public CompletableFuture<Boolean> resume() {
    return request(
        now -> {
          paused = false;
          incidents.resume();
          inheritance.resume();
          sender.tryAgain();
          line.tryAgain();
          hand.all().forEach(tracked -> hand.decide(tracked, now));
        });
  }

  /**
   * Decides cases. Each event is looked up afresh first, unless the store is down.
   *
   * @return for each proposal, whether it was applied. It fails if too many are waiting.
   */
  public List<CompletableFuture<Boolean>> decide(List<Proposal> proposals) {
    List<CompletableFuture<Boolean>> results = proposals.stream().map(docket::offer).toList();
    wake.run();
    return results;
  }

  /** The result is true once the request is committed, and false if too many are waiting. */
  private CompletableFuture<Boolean> request(Consumer<Moment> action) {
    Request request = new Request(action, new CompletableFuture<>());
    if (!requests.offer(request)) {
      request.done().complete(false);
    }
    wake.run();
    return request.done();
  }

  /** Starts no more attempts. */
  public void stop() {
    stopping = true;
    wake.run();
  }

  /**
   * Whether the loop was told to stop, and every attempt's outcome is committed. Ask between steps.
   */
  public boolean stopped() {
    return stopping && sender.idle();
  }
}
