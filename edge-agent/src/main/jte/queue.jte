@import java.util.List
@import java.util.Map
@import linetally.agent.web.console.Formats
@import linetally.agent.web.console.Links
@import linetally.agent.web.console.PageContext
@import linetally.agent.web.console.Wording
@import linetally.agent.ledger.CaseGroup
@import linetally.agent.incident.Incident
@import linetally.agent.rules.Reason
@import linetally.agent.support.Words
@param PageContext context
@param List<Map.Entry<String, Map<CaseGroup, Long>>> sections
@param int more
@param Map<String, Incident> open
@param List<String> routes
@param List<Reason> reasons
@template.parts.page(context = context, title = "Review", section = "review", refresh = routes.isEmpty() ? 5 : 0, content = @`
  @if(routes.isEmpty())
    <section class="card empty">
      <h1><span class="label good">No case waits for you</span></h1>
      <p>An event comes here only when the agent cannot tell whether it is counted once.</p>
    </section>
  @else
    <div class="head">
      <h1>${Formats.count(context.cases(), "case")} to decide</h1>
      <form class="row" action="/review">
        <label class="field">Route
          <select name="route">
            <option value="">All</option>
            @for(var route : routes)<option value="${route}" selected="${route.equals(context.parameter("route"))}">${route}</option>@endfor
          </select>
        </label>
        <label class="field">Reason
          <select name="reason">
            <option value="">All</option>
            @for(var reason : reasons)<option value="${Words.of(reason)}" selected="${Words.of(reason).equals(context.parameter("reason"))}">${Wording.of(reason)}</option>@endfor
          </select>
        </label>
        <button class="second">Filter</button>
      </form>
    </div>
    @for(var section : sections)
      !{var incident = open.get(section.getKey());}
      <section class="card">
        @if(section.getKey().isEmpty())
          <h2>From no incident</h2>
        @else
          <div class="head">
            <h2><small>Incident</small> ${section.getKey()}</h2>
            <span class="label ${incident == null ? "quiet" : "bad"}">${incident == null ? "Over" : "Open since " + context.formats().time(incident.since())}</span>
          </div>
          @if(incident != null)<p>${incident.message()} Cases close themselves if their entries appear.</p>@endif
        @endif
        <ul class="groups">
          @for(var group : section.getValue().entrySet())
            <li><a href="${Links.of(group.getKey(), 0)}"><b>${Formats.number(group.getValue())}</b><span>${Wording.of(group.getKey().reason())}<small>Route ${group.getKey().route()}</small></span></a></li>
          @endfor
        </ul>
      </section>
    @else
      <p class="card">No case fits this filter.</p>
    @endfor
    @if(more > 0)<p class="muted">${Formats.count(more, "more incident")} will show once these are decided, or with a filter.</p>@endif
  @endif
`)
