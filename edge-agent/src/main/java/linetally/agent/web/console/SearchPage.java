package linetally.agent.web.console;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.event.EventForm;
import linetally.agent.ledger.NewestEvents;
import linetally.agent.review.Fragment;
import linetally.agent.support.Clocks;
import linetally.agent.web.server.AgentServices;

/** The latest parts, and searching. A long search goes step by step, and each step is a request. */
record SearchPage(AgentServices services) {
  private static final int RESULTS = 50;
  private static final int LATEST = 5;

  /** How many milliseconds a step takes while it has found nothing, and once it has. */
  private static final long WITHOUT_RESULT = 180;

  private static final long WITH_RESULT = 120;

  void show(PageContext context) {
    String text = CharMatcher.whitespace().trimFrom(context.parameter("q"));
    String station = context.parameter("station");
    if (text.length() > EventForm.MAX_NAME) {
      throw new PageError(400, "search.too-long");
    }
    Optional<ActionId> named = ActionId.parse(text).filter(services.ledger()::knows);
    if (named.isPresent()) {
      context.redirect("/events/" + named.get());
    } else if (text.isEmpty() && station.isEmpty()) {
      context.put("stations", PartRow.latest(services, LATEST)).render("latest");
    } else {
      step(context, text, station);
    }
  }

  private void step(PageContext context, String text, String station) {
    Fragment fragment = new Fragment(text);
    String cursor = context.parameter("before");
    NewestEvents events = services.ledger().newest(cursor);
    List<ActionId> found = new ArrayList<>();
    long began = Clocks.SYSTEM.monotonic();
    while (found.size() < RESULTS
        && Clocks.SYSTEM.monotonic() - began < (found.isEmpty() ? WITHOUT_RESULT : WITH_RESULT)) {
      Optional<Event> event = events.next();
      if (event.isEmpty()) {
        break;
      }
      if ((station.isEmpty() || event.get().fields().source().equals(station))
          && (text.isEmpty() || fragment.isIn(event.get()))) {
        found.add(event.get().actionId());
      }
    }
    boolean more = events.progress() < 100;
    if (more && found.isEmpty() && cursor.isEmpty() && station.isEmpty()) {
      // A whole value is found at once, however old its part is.
      found.addAll(Lists.reverse(services.ledger().search().find(text, 0, RESULTS - 1).events()));
    }
    context
        .put("text", text)
        .put("rows", PartRow.read(services, found))
        .put("progress", events.progress());
    context.put(
        "next",
        more
            ? "/search" + Links.query("q", text, "station", station, "before", events.cursor())
            : "");
    context.render("search");
  }
}
