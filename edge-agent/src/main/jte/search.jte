@import java.util.List
@import linetally.agent.web.console.PageContext
@import linetally.agent.web.console.Wording
@import linetally.agent.ledger.Delivery
@param PageContext context
@param String text
@param List<Delivery> events
@param String next
@template.parts.page(context = context, title = "Search", section = "search", content = @`
  <h1>Find a part</h1>
  <form class="card row" action="/search" role="search">
    <label class="field wide">A whole serial, the station's id, or an action id. You can scan it.
      <input name="q" type="search" maxlength="256" required autofocus="${text.isEmpty()}" autocomplete="off" value="${text}">
    </label>
    <button>Search</button>
  </form>
  @if(!events.isEmpty())
    <section class="card scroll">
      <table>
        <thead><tr><th scope="col">Event</th><th scope="col">State</th><th scope="col">Data</th><th scope="col">Time</th></tr></thead>
        <tbody>
        @for(var delivery : events)
          !{var event = delivery.event().fields();}
          <tr>
            <th scope="row"><a href="/events/${delivery.event().actionId().text()}">${event.id()}</a><small>${event.source()}</small></th>
            <td>@template.parts.label(label = Wording.of(delivery.history().status().state()))</td>
            <td>${Wording.gist(event)}</td>
            <td class="time">${context.formats().time(event.time())}</td>
          </tr>
        @endfor
        </tbody>
      </table>
    </section>
  @elseif(!text.isEmpty())
    <p class="card">No event ${next.isEmpty() ? "" : "so far "}has “${text}” as its id or as a whole value. Letter case and leading zeros count. A purged event is found only by its action id.</p>
  @endif
  @if(!next.isEmpty())<p class="pages"><a class="button second" href="${next}">Search on</a></p>@endif
`)
