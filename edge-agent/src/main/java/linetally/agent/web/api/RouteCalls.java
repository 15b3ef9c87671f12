package linetally.agent.web.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import linetally.agent.delivery.ResumeResult;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.event.Json;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.Gaps;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.RouteLedger;
import linetally.agent.ledger.SourceState;
import linetally.agent.operation.incident.Incident;
import linetally.agent.review.EventJson;
import linetally.agent.rules.State;
import linetally.agent.source.SourceContext;
import linetally.agent.source.polling.SourceRunner;
import linetally.agent.support.Release;
import linetally.agent.support.Words;
import linetally.agent.web.server.AgentServices;
import linetally.agent.web.server.Problem;
import linetally.agent.web.server.RouteControl;
import org.jspecify.annotations.Nullable;

/** The calls that show and steer the routes. */
record RouteCalls(AgentServices services) {
  void status(ApiRequest request) {
    Ledger ledger = services.ledger();
    ObjectNode json = Json.object().put("site", services.site()).put("agent", services.agent());
    json.put("version", Release.THIS.version()).put("commit", Release.THIS.commit());
    json.put("audit_head", ledger.audit().head().toString());
    ObjectNode totals = json.putObject("counts");
    Arrays.stream(State.values()).forEach(state -> totals.put(Words.of(state), 0L));
    ArrayNode routes = json.putArray("routes");
    ArrayNode sourceList = json.putArray("sources");
    ArrayNode incidents = json.putArray("incidents");
    for (String name : ledger.routeNames()) {
      RouteLedger route = ledger.route(name);
      RouteLoop loop = services.loops().get(name);
      // In this order, so that the count of recorded events is not older than the other counts.
      RouteCheckpoint checkpoint = route.checkpoint();
      Map<State, Long> tally = checkpoint.tally(route.recorded());
      ObjectNode row = routes.addObject().put("name", name);
      row.put("condition", loop == null ? "removed" : Words.of(loop.condition()));
      row.put("attempts", checkpoint.sends()).put("last_confirmed", checkpoint.anchor());
      ObjectNode counts = row.putObject("counts");
      tally.forEach(
          (state, count) -> {
            counts.put(Words.of(state), count);
            totals.put(Words.of(state), totals.path(Words.of(state)).asLong() + count);
          });
      for (Incident incident : loop == null ? List.<Incident>of() : checkpoint.incidents()) {
        describe(incident, incidents.addObject())
            .put("route", name)
            .put("waiting", tally.get(State.READY));
      }
    }
    for (SourceRunner source : services.sources()) {
      SourceContext context = source.context();
      SourceState state = context.state();

      ObjectNode one = sourceList.addObject().put("name", context.name());
      one.put("type", source.type()).put("condition", Words.of(context.health().condition()));
      one.put("recorded", state.recorded())
          .put("held", state.held())
          .put("skipped", state.skipped());
      one.put("read_until", timeOrNull(context.readUntil()));
      one.put("checked_until", timeOrNull(state.total() == null ? 0 : state.total().until()));
      describe(ledger.source(context.name()).gaps(), one);
      for (Incident incident : context.incidents()) {
        describe(incident, incidents.addObject()).put("source", context.name());
      }
    }
    ArrayNode others = json.putArray("other_gaps");
    for (String name : ledger.sourceNames()) {
      Gaps gaps = ledger.source(name).gaps();
      if (gaps.totals().all() > 0
          && services.sources().stream()
              .noneMatch(source -> source.context().name().equals(name))) {
        describe(gaps, others.addObject().put("name", name));
      }
    }
    services.incidents().open().forEach(incident -> describe(incident, incidents.addObject()));
    Disk disk = ledger.disk();
    OptionalDouble days = disk.daysLeft();
    json.putObject("disk")
        .put("free_bytes", disk.free())
        .put("reserve_bytes", disk.reserve())
        .put("ledger_bytes", disk.used())
        .put("has_room", disk.hasRoom())
        .put("days_left", days.isPresent() ? Long.valueOf((long) days.getAsDouble()) : null);
    request.answer(200, json);
  }

  private static void describe(Gaps gaps, ObjectNode json) {
    Gaps.Totals totals = gaps.totals();
    json.put("gap_count", totals.all())
        .put("open_gaps", totals.open())
        .putArray("gaps")
        .addAll(totals.latest().stream().map(EventJson::of).toList());
  }

  private static ObjectNode describe(Incident incident, ObjectNode json) {
    return json.put("id", incident.id())
        .put("kind", Words.of(incident.kind()))
        .put("since", Instant.ofEpochMilli(incident.since()).toString())
        .put("message", incident.message());
  }

  void pause(ApiRequest request) {
    request.answer(200, steer(request, route -> done(route.pause())));
  }

  void retry(ApiRequest request) {
    request.answer(200, steer(request, route -> done(route.retry())));
  }

  void resume(ApiRequest request) {
    String name = request.http().pathParam("name");
    request.answer(
        200,
        steer(
            request,
            route -> route.resume().map(what -> describe(what, name, endRestore(what, request)))));
  }

  /** A restore is one cause, so its end holds for each route that waits for nothing else. */
  private List<String> endRestore(ResumeResult resumed, ApiRequest request) {
    List<String> others = new ArrayList<>();
    if (resumed.cleared().contains(Words.of(Incident.Kind.RESTORED))) {
      services
          .loops()
          .forEach(
              (name, loop) -> {
                RouteCheckpoint route = services.ledger().route(name).checkpoint();
                List<Incident.Kind> waits =
                    route.incidents().stream()
                        .map(Incident::kind)
                        .filter(Incident.Kind::needsResume)
                        .toList();
                if (!route.paused()
                    && waits.equals(List.of(Incident.Kind.RESTORED))
                    && new RouteControl(services, loop, request.actor()).resume().isPresent()) {
                  others.add(name);
                }
              });
    }
    return others;
  }

  private static Optional<ObjectNode> done(boolean taken) {
    return taken ? Optional.of(Json.object()) : Optional.empty();
  }

  private static ObjectNode describe(ResumeResult resumed, String route, List<String> others) {
    String also =
        others.isEmpty() ? "" : " The restore is also over for: " + String.join(", ", others) + ".";
    ObjectNode json = Json.object().put("message", resumed.sentence(route) + also);
    resumed.cleared().forEach(json.putArray("cleared")::add);
    resumed.left().forEach(json.putArray("left")::add);
    return json;
  }

  private ObjectNode steer(
      ApiRequest request, Function<RouteControl, Optional<ObjectNode>> action) {
    String name = request.http().pathParam("name");
    RouteLoop loop = services.loops().get(name);
    if (loop == null) {
      String known = String.join(", ", services.loops().keySet());
      throw new Problem(404, "There is no route %s. The routes are: %s.".formatted(name, known));
    }
    ObjectNode result =
        action
            .apply(new RouteControl(services, loop, request.actor()))
            .orElseThrow(
                () -> new Problem(503, "The route is busy. Check its status, and try again."));
    return result
        .put("name", name)
        .put("paused", services.ledger().route(name).checkpoint().paused());
  }

  private static @Nullable String timeOrNull(long millis) {
    return millis == 0 ? null : Instant.ofEpochMilli(millis).toString();
  }
}
