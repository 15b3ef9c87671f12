package linetally.agent.operation.maintenance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryPage;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.ledger.SourceRecords;
import linetally.agent.review.EventJson;

/**
 * The whole ledger as JSON objects, each with its {@code kind}. It has no token or password, hashed
 * or not.
 */
public record Dump(String site, EventJson view, Ledger ledger) {
  private static final int FORMAT = 1;

  public void write(Consumer<ObjectNode> sink) {
    AtomicLong lines = new AtomicLong();
    Consumer<ObjectNode> out = sink.andThen(line -> lines.incrementAndGet());
    ObjectNode head =
        of("ledger").put("format", FORMAT).put("site", site).put("agent", view.agent());
    out.accept(head.put("created_at", Instant.now().toString()));
    ledger.users().all().forEach(user -> out.accept(of("user").setAll(user.json())));
    for (String name : ledger.routeNames()) {
      RouteLedger route = ledger.route(name);
      ObjectNode line = of("route").put("name", name).put("recorded", route.recorded());
      out.accept(line.set("progress", ledger.storedForm(route.checkpoint())));
    }
    ledger.sourceNames().forEach(name -> source(name, out));

    for (OptionalLong cursor = OptionalLong.of(0); cursor.isPresent(); ) {
      DeliveryPage page = ledger.search().page(cursor.getAsLong(), 256);
      for (Delivery delivery : page.deliveries()) {
        ObjectNode line =
            delivery.also()
                ? of("delivery").setAll(view.delivery(delivery))
                : of("event").setAll(view.whole(delivery));
        line.put("position", delivery.position());
        out.accept(line.set("notes", ledger.storedForm(delivery.history().entries())));
      }
      cursor = page.next();
    }
    // After the events, so that one which is purged meanwhile is in the dump twice, not missing.
    ledger.purged().each(purged -> out.accept(of("purged").setAll(EventJson.of(purged))));
    ledger.eachClaim(
        (hash, id) ->
            out.accept(of("claim").put("entry_hash", hash.toString()).put("action_id", id.text())));
    ledger.eachFingerprint(
        (hash, note) ->
            out.accept(of("fingerprint").put("hash", hash.toString()).put("note", note)));
    ledger
        .balances()
        .eachRevision(
            (period, revision) ->
                out.accept(
                    of("revision")
                        .put("period", period)
                        .set("revision", ledger.storedForm(revision))));
    ledger.audit().each(line -> out.accept(of("audit").put("line", line)));
    out.accept(of("end").put("lines", lines.get() + 1));
  }

  private static ObjectNode of(String kind) {
    return Json.object().put("kind", kind);
  }

  private void source(String name, Consumer<ObjectNode> out) {
    SourceRecords source = ledger.source(name);
    ObjectNode line =
        of("source").put("name", name).set("state", ledger.storedForm(source.state()));
    source.eachMark("", line.putObject("marks")::put);
    out.accept(line);
    source.gaps().each(gap -> out.accept(of("gap").setAll(EventJson.of(gap).put("source", name))));
  }
}
