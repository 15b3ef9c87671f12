package linetally.agent.delivery;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import linetally.agent.event.ActionId;

/** The reference store. The agent only reads it. */
public interface Store extends AutoCloseable {
  /** How many action ids one query takes. */
  int batchSize();

  /**
   * Starts a fresh read. A route has one lookup under way at a time.
   *
   * @return every entry that has one of these ids. It fails, within a deadline, rather than give a
   *     part of them.
   */
  CompletableFuture<List<Entry>> lookUp(List<ActionId> actionIds);

  @Override
  void close();
}
