package linetally.agent.simulation;

import com.fasterxml.jackson.databind.node.IntNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import linetally.agent.event.ActionId;
import linetally.agent.rules.StoreEntry;
import linetally.agent.rules.StoreFault;
import linetally.agent.spi.Store;

/** The simulated reference store. It is the oracle: what counts is what it has ever stored. */
final class SimulatedStore implements Store {
  private record Row(long id, long storedAt, int quantity) {}

  private final SimulatedTime time;
  private final PlantBehaviour plant;
  private final SplittableRandom random;
  private final Map<ActionId, List<Row>> rows = new HashMap<>();
  private long lastId;
  private long purgedBefore = Long.MIN_VALUE;

  int batchSize = 100;
  long slowest = 20;
  boolean down;
  boolean wrongDatabase;
  long queries;

  SimulatedStore(SimulatedTime time, PlantBehaviour plant, SplittableRandom random) {
    this.time = time;
    this.plant = plant;
    this.random = random;
  }

  /** Returns the entry's id. */
  long store(ActionId actionId, int quantity) {
    List<Row> own = rows.computeIfAbsent(actionId, unused -> new ArrayList<>(1));
    if (own.isEmpty() || time.now() - own.get(own.size() - 1).storedAt() >= plant.remembers()) {
      own.add(new Row(++lastId, time.now(), quantity));
    }
    return own.get(own.size() - 1).id();
  }

  void purgeOlderThan(long age) {
    purgedBefore = Math.max(purgedBefore, time.now() - age);
  }

  /** How often the part was counted, purged or not. */
  int counted(ActionId actionId) {
    return rows.getOrDefault(actionId, List.of()).size();
  }

  long entries() {
    return lastId;
  }

  @Override
  public int batchSize() {
    return batchSize;
  }

  /** A slow query answers from the moment that it began. */
  @Override
  public CompletableFuture<List<StoreEntry>> lookUp(List<ActionId> actionIds, Instant since) {
    queries++;
    List<StoreEntry> snapshot = new ArrayList<>();
    for (ActionId actionId : wrongDatabase ? List.<ActionId>of() : actionIds) {
      for (Row row : rows.getOrDefault(actionId, List.of())) {
        if (row.storedAt() >= purgedBefore) {
          snapshot.add(
              new StoreEntry(
                  actionId.text(),
                  Long.toString(row.id()),
                  Map.of("quantity", IntNode.valueOf(row.quantity()))));
        }
      }
    }
    CompletableFuture<List<StoreEntry>> answer = new CompletableFuture<>();
    boolean fails = down;
    time.after(
        random.nextLong(random.nextInt(8) == 0 ? slowest : 5),
        () -> {
          if (fails) {
            answer.completeExceptionally(new StoreFault("the store is down"));
          } else {
            answer.complete(snapshot);
          }
        });
    return answer;
  }

  @Override
  public void close() {}
}
