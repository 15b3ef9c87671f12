package linetally.agent.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import linetally.agent.delivery.Link;
import linetally.agent.delivery.Target;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.rules.Outcome;
import linetally.agent.rules.Policy;

/**
 * The simulated way from the agent to the store: connections, a target, and what lies behind it.
 */
final class Pathway implements Target {
  static final long SEND_TIMEOUT = 1_500;

  private final Time time;
  private final Policy policy;
  private final Truth truth;
  private final Receiver receiver;
  private final SplittableRandom random;
  private Connection newest;
  private Link link = new Link.Connecting();
  private boolean connecting;
  private boolean down;
  private long lastStored;
  private int lives;

  /** By life of the agent: what the lives before it wrote lands by this time, or never. */
  private final NavigableMap<Integer, Long> fences = new TreeMap<>();

  Function<Event, Fate> fates = event -> Fate.FINE;
  Consumer<Event> beforeSend = event -> {};
  Consumer<Event> afterSend = event -> {};
  Consumer<Event> withoutEffect = event -> {};
  String destination = "topic";
  long lag = 1;
  long stalledUntil;
  long sends;

  Pathway(Time time, Policy policy, Truth truth, Receiver receiver, SplittableRandom random) {
    this.time = time;
    this.policy = policy;
    this.truth = truth;
    this.receiver = receiver;
    this.random = random;
  }

  @Override
  public String destination() {
    return destination;
  }

  @Override
  public boolean takeover() {
    return policy.takeover();
  }

  @Override
  public boolean namesEntry() {
    return truth.namesEntry();
  }

  @Override
  public String address(Fields event) {
    return event.type();
  }

  @Override
  public Link link() {
    if (!(link instanceof Link.Up) && !connecting && !(down && link instanceof Link.Down)) {
      connecting = true;
      time.after(
          1 + random.nextLong(30),
          () -> {
            connecting = false;
            if (down) {
              link = new Link.Down("the link is down.");
            } else {
              newest = new Connection();
              link = newest;
            }
          });
    }
    return link;
  }

  void setDown(boolean down) {
    this.down = down;
    if (down) {
      breakConnection();
    }
  }

  void breakConnection() {
    if (newest != null) {
      newest.end();
    }
  }

  /** The agent has died. What it had sent is still on its way. */
  void agentDied() {
    breakConnection();
    lives++;
  }

  /** What every earlier life has sent lands within this time or never. */
  void drainWithin(long millis) {
    fences.putIfAbsent(lives, time.now() + millis);
  }

  @Override
  public void close() {}

  private final class Connection implements Link.Up {
    private final List<Write> open = new ArrayList<>();
    private boolean ended;
    private long lastArrival;

    @Override
    public List<CompletableFuture<Outcome>> send(List<Event> events) {
      List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
      for (Event event : events) {
        beforeSend.accept(event);
        Write write = new Write(this, event, ended ? Fate.NOT_SENT : fates.apply(event));
        outcomes.add(write.outcome);
        if (write.fate == Fate.NOT_SENT) {
          write.end(Outcome.notSent("the connection was lost"));
          end();
        } else {
          sends++;
          open.add(write);
          long transit =
              write.fate == Fate.OLD_CONNECTION_DELIVERS
                  ? SEND_TIMEOUT + random.nextLong(8 * policy.syncDelay())
                  : random.nextLong(4);
          lastArrival = Math.max(lastArrival, time.now() + transit);
          time.after(lastArrival - time.now(), write::arrive);
        }
        afterSend.accept(event);
      }
      time.after(
          SEND_TIMEOUT,
          () -> {
            if (!outcomes.stream().allMatch(CompletableFuture::isDone)) {
              end();
            }
          });
      return outcomes;
    }

    void end() {
      ended = true;
      List.copyOf(open).forEach(write -> write.end(Outcome.unknown("no answer")));
      if (link == this) {
        link = new Link.Connecting();
      }
    }
  }

  private final class Write {
    final Connection connection;
    final Event event;
    final Fate fate;
    final long sentAt = time.now();
    final int life = lives;
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    long endedAt = Long.MAX_VALUE / 2;

    Write(Connection connection, Event event, Fate fate) {
      this.connection = connection;
      this.event = event;
      this.fate = fate;
    }

    void end(Outcome result) {
      if (outcome.complete(result)) {
        endedAt = time.now();
        connection.open.remove(this);
        if (!result.kind().mayHaveActed()) {
          withoutEffect.accept(event);
        }
      }
    }

    void arrive() {
      if (policy.takeover() && connection != newest) {
        return;
      }
      switch (fate) {
        case REQUEST_LOST -> {}
        case BREAKS_CONNECTION -> connection.end();
        case REFUSED -> reply(Outcome.refused("not authorised"));
        case REJECTED -> reply(Outcome.rejected("out of range"));
        case DROPPED -> reply(Outcome.accepted("acknowledged"));
        default -> take();
      }
    }

    private void take() {
      if (truth.namesEntry()) {
        if (mayLand()) {
          reply(
              new Outcome(
                  Outcome.Kind.ACCEPTED,
                  "stored",
                  Long.toString(receiver.store(event.actionId(), 1))));
        }
        return;
      }
      reply(Outcome.accepted("acknowledged"));
      long at =
          Math.max(
              stalledUntil,
              time.now() + lag + random.nextLong(fate == Fate.SLOW ? 8 * policy.syncDelay() : 20));
      if (truth.ordered()) {
        at = Math.max(at, lastStored);
        lastStored = at;
      }
      time.after(at - time.now(), this::land);
    }

    private void land() {
      if (mayLand()) {
        receiver.store(event.actionId(), fate == Fate.STORED_WRONG ? 2 : 1);
        if (fate == Fate.DELIVERED_TWICE) {
          time.after(
              random.nextLong(5 * policy.syncDelay()), () -> receiver.store(event.actionId(), 1));
        }
      }
    }

    private boolean mayLand() {
      boolean pastBound = truth.bounded() && time.now() > endedAt + policy.syncDelay();
      // An expiring memory is of use only if a write takes less than half of it to arrive.
      boolean pastMemory =
          truth.remembers() > 0 && time.now() - sentAt >= truth.remembers() / 2 - SEND_TIMEOUT;
      Map.Entry<Integer, Long> fence = fences.higherEntry(life);
      return !pastBound && !pastMemory && (fence == null || time.now() <= fence.getValue());
    }

    private void reply(Outcome result) {
      if (fate != Fate.REPLY_LOST) {
        time.after(random.nextLong(4), () -> end(result));
      }
    }
  }
}
