package linetally.agent.maintenance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import linetally.agent.event.Json;
import linetally.agent.ledger.DeliveryPage;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.ledger.derby.Ledger;
import linetally.agent.ledger.derby.StoredSource;
import linetally.agent.review.EventJson;
import linetally.agent.support.Words;

/**
 * The whole ledger as JSON objects, each with its {@code kind}. It has no token or password, hashed
 * or not.
 */
public record Dump(String site, String agent, Ledger ledger) {
  private static final int FORMAT = 1;

  public void write(Consumer<ObjectNode> out) {
    AtomicLong lines = new AtomicLong();
    BiConsumer<String, ObjectNode> line =
        (kind, fields) -> {
          lines.incrementAndGet();
          out.accept(Json.object().put("kind", kind).setAll(fields));
        };
    line.accept(
        "ledger",
        Json.object()
            .put("format", FORMAT)
            .put("site", site)
            .put("agent", agent)
            .put("created_at", Instant.now().toString()));
    ledger
        .users()
        .all()
        .forEach(
            user ->
                line.accept(
                    "user",
                    Json.object()
                        .put("name", user.name())
                        .put("role", Words.of(user.role()))
                        .put("added_at", user.added().toString())));
    for (String name : ledger.routeNames()) {
      RouteLedger route = ledger.route(name);
      line.accept(
          "route",
          Json.object()
              .put("name", name)
              .put("recorded", route.recorded())
              .set("progress", Ledger.storedForm(route.checkpoint())));
    }
    ledger.sourceNames().forEach(name -> source(name, line));
    EventJson view = new EventJson(agent);
    for (OptionalLong cursor = OptionalLong.of(0); cursor.isPresent(); ) {
      DeliveryPage page = ledger.search().page(cursor.getAsLong(), 256);
      page.deliveries()
          .forEach(
              delivery ->
                  line.accept(
                      "event",
                      view.whole(delivery)
                          .put("position", delivery.position())
                          .set("notes", Ledger.storedForm(delivery.history().entries()))));
      cursor = page.next();
    }
    // After the events, so that one which is purged meanwhile is in the dump twice, not missing.
    ledger.purger().each(purged -> line.accept("purged", EventJson.of(purged)));
    ledger
        .keys()
        .eachClaim(
            (entry, owner) ->
                line.accept(
                    "claim",
                    Json.object()
                        .put("entry_hash", entry.toString())
                        .put("action_id", owner.text())));
    ledger.eachFingerprint(
        (hash, note) ->
            line.accept(
                "fingerprint", Json.object().put("hash", hash.toString()).put("note", note)));
    line.accept("end", Json.object().put("lines", lines.get() + 1));
  }

  private void source(String name, BiConsumer<String, ObjectNode> line) {
    StoredSource source = ledger.source(name);
    ObjectNode json =
        Json.object().put("name", name).set("state", Ledger.storedForm(source.state()));
    ObjectNode marks = json.putObject("marks");
    source.eachMark(marks::put);
    line.accept("source", json);
    source.gaps().each(gap -> line.accept("gap", EventJson.of(gap).put("source", name)));
  }
}
