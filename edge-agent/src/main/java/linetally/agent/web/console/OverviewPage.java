package linetally.agent.web.console;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.state.RouteMetrics;
import linetally.agent.operation.audit.Actor;
import linetally.agent.review.status.AgentStatus;
import linetally.agent.review.status.IncidentGroup;
import linetally.agent.rules.Policy;
import linetally.agent.support.Clocks;
import linetally.agent.support.Words;
import linetally.agent.support.text.Phrase;
import linetally.agent.web.server.AgentServices;
import linetally.agent.web.server.RouteControl;

/** The first page, and its buttons. */
final class OverviewPage {

  private final AgentServices services;

  OverviewPage(AgentServices services) {
    this.services = services;
  }

  void show(PageContext context) {
    Map<String, Overview.Trend> trends =
        Maps.transformValues(services.loops(), OverviewPage::trend);
    context
        .put(
            "page",
            new Overview(
                services.status().read(),
                trends,
                PartRow.latest(services, 1),
                services.ledger().disk()))
        .render("overview");
  }

  private static Overview.Trend trend(RouteLoop loop) {
    Policy policy = loop.policy();
    return new Overview.Trend(
        loop.metrics().last(RouteMetrics.MINUTES, Clocks.SYSTEM.wall()),
        policy.hasStore() ? policy.syncDelay() : 0);
  }

  /** One at a time, since a resume that comes twice would vouch for the next thing. */
  synchronized void act(PageContext context) {
    String action = context.field("action");
    Actor actor = Actor.of(context.name());
    Phrase done =
        action.equals("pause") || action.equals("unpause")
            ? steer(actor, context.field("route"), action.equals("pause"))
            : press(actor, context.field("incident"), action);

    context.done("/", done);
  }

  private Phrase steer(Actor actor, String name, boolean pause) {
    RouteLoop loop = services.loops().get(name);
    if (loop == null || services.ledger().route(name).checkpoint().paused() == pause) {
      throw new PageError(409, "error.over");
    }
    RouteControl route = new RouteControl(services, loop, actor);
    refuseUnless(pause ? route.pause() : route.resume().isPresent());
    return Phrase.of(pause ? "done.pause" : "done.unpause", name);
  }

  /** A button acts only on the incidents that its page has shown. */
  private Phrase press(Actor actor, String id, String action) {
    AgentStatus status = services.status().read();
    IncidentGroup group =
        status.incidents().stream()
            .filter(one -> one.id().equals(id))
            .findFirst()
            .orElseThrow(() -> new PageError(409, "error.over"));
    Overview.Button button =
        Words.parse(Overview.Button.class, action)
            .filter(Overview.Button.of(group, status)::contains)
            .orElseThrow(() -> new PageError(409, "error.over"));
    if (button == Overview.Button.CLEAR) {
      List<String> names = group.names(IncidentGroup.Owner.SOURCE);
      status.sources().stream()
          .filter(source -> names.contains(source.name()))
          .forEach(source -> services.clear(source, actor));
      return Phrase.about("done", button, names);
    }
    List<String> names = button.routes(group, status);
    for (String name : names) {
      RouteControl route =
          new RouteControl(services, requireNonNull(services.loops().get(name)), actor);
      refuseUnless(button == Overview.Button.RETRY ? route.retry() : route.resume().isPresent());
    }
    return Phrase.about("done", button, names);
  }

  /** For a route that may be too busy to do what it was asked to. */
  static void refuseUnless(boolean done) {
    if (!done) {
      throw new PageError(503, "error.busy");
    }
  }
}
