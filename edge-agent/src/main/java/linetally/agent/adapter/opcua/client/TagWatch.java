package linetally.agent.adapter.opcua.client;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.support.Async;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;

/**
 * Reads every station's sequence tag in one request, again and again, and wakes the stations whose
 * tag has changed. It is only a hint: each station also polls by itself, and trusts only its own
 * reads.
 */
public final class TagWatch {
  private record Watched(UaConnection connection, Tags.Tag tag, Runnable wake) {}

  private final Reconnector<UaConnection> reconnector;
  private final long interval;
  private final Thread thread;
  private final Map<Runnable, Watched> watched = new ConcurrentHashMap<>();
  private volatile boolean closed;

  TagWatch(String name, Reconnector<UaConnection> reconnector, long interval) {
    this.reconnector = reconnector;
    this.interval = interval;
    this.thread = Async.daemon("watch-" + name, this::watch);
  }

  /** Watches the tag for as long as the connection lasts, in place of the caller's earlier one. */
  public synchronized void add(UaConnection connection, Tags.Tag tag, Runnable wake) {
    watched.put(wake, new Watched(connection, tag, wake));
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
  }

  private void watch() {
    Map<Runnable, Variant> last = new HashMap<>();
    while (!closed) {
      long began = System.nanoTime();
      UaConnection connection = reconnector.connection();
      List<Watched> live =
          watched.values().stream().filter(one -> one.connection().equals(connection)).toList();
      try {
        List<DataValue> values =
            connection == null
                ? List.of()
                : new Tags(connection, Tags.TIMEOUT).read(live.stream().map(Watched::tag).toList());
        for (int i = 0; i < values.size(); i++) {
          if (!values
              .get(i)
              .getValue()
              .equals(last.put(live.get(i).wake(), values.get(i).getValue()))) {
            live.get(i).wake().run();
          }
        }
      } catch (Tags.Unanswered e) {
        live.forEach(one -> one.wake().run());
      }
      Uninterruptibles.sleepUninterruptibly(
          Duration.ofMillis(interval).minusNanos(System.nanoTime() - began));
    }
  }

  void close() {
    closed = true;
  }
}
