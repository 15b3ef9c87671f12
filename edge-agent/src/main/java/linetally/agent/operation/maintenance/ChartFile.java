package linetally.agent.operation.maintenance;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.state.RouteMetrics;
import linetally.agent.event.Json;
import linetally.agent.ledger.Ledger;
import linetally.agent.rules.State;
import linetally.agent.support.files.AtomicFile;
import org.slf4j.LoggerFactory;

/**
 * Keeps the routes' last hour across a restart. It is not in the ledger, because no rule needs it.
 */
public final class ChartFile {
  /**
   * One route's part of the file.
   *
   * @param confirmed how many events it had confirmed in all
   */
  record Saved(long confirmed, Map<Long, RouteMetrics.Minute> minutes) {}

  private final Path file;
  private final Ledger ledger;
  private final Map<String, RouteLoop> loops;
  private Map<String, Saved> saved = Map.of();

  /** Gives the loops, which have not started yet, what the last run has saved. */
  public ChartFile(Path data, Ledger ledger, Map<String, RouteLoop> loops) {
    this.file = data.resolve("charts.json");
    this.ledger = ledger;
    this.loops = loops;
    try {
      saved = Json.MAPPER.readValue(file.toFile(), new TypeReference<Map<String, Saved>>() {});
      long savedIn = Files.getLastModifiedTime(file).to(TimeUnit.MINUTES);
      Maps.filterKeys(saved, loops::containsKey)
          .forEach((name, route) -> restore(name, route, savedIn));
    } catch (IOException e) {
      LoggerFactory.getLogger(ChartFile.class).debug("The charts start empty", e);
    }
  }

  private void restore(String name, Saved route, long savedIn) {
    RouteMetrics metrics = requireNonNull(loops.get(name)).metrics();
    route.minutes().forEach(metrics::add);
    // After a kill, the ledger knows of a few seconds more.
    metrics.add(
        savedIn, new RouteMetrics.Minute(Math.max(0, confirmed(name) - route.confirmed()), -1));
  }

  private long confirmed(String route) {
    return ledger.route(route).checkpoint().counts().getOrDefault(State.CONFIRMED, 0L);
  }

  public synchronized void save() {
    Map<String, Saved> present = new HashMap<>();
    loops.forEach(
        (name, loop) -> present.put(name, new Saved(confirmed(name), loop.metrics().minutes())));
    try {
      if (!present.equals(saved)) {
        AtomicFile.replace(file, Json.MAPPER.writeValueAsBytes(present));
        saved = present;
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ChartFile.class).debug("The charts were not saved", e);
    }
  }
}
