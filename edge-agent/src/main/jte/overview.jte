@import linetally.agent.ledger.Disk
@import linetally.agent.rules.State
@import linetally.agent.web.console.Label
@import linetally.agent.web.console.Links
@import linetally.agent.web.console.Overview
@import linetally.agent.web.console.PageContext
@param PageContext c
@param Overview page
!{var status = page.status(); var answer = page.answer();}
@template.parts.page(c = c, title = c.say("nav.overview"), section = "overview", refresh = 3, content = @`
  <h1 class="unseen">${c.say("nav.overview")}</h1>
  <div class="pair" id="answers">
    <section class="card answer ${answer.tone().style()}" id="counted">
      <h2>${c.say("overview.counted")}</h2>
      <p class="big">${c.say(answer.text())}</p>
      <p>
        <span>${c.say("overview.confirmed", c.number(status.count(State.CONFIRMED)), c.number(status.count(State.values()) - status.count(State.DELIVERED)))}@for(var note : page.notes()) ${c.say(note)}@endfor</span>
        <a href="/balance">${c.say("overview.check-shift")}</a>
      </p>
    </section>
    <section class="card answer ${page.stepTone().style()}" id="step">
      <h2>${c.say("overview.needed")}</h2>
      <p class="big">${c.say(status.nextStep().text())}</p>
      <p class="links">
        @if(status.cases() > 0)<a id="to-cases" href="/review">${c.say("overview.cases", status.cases())}</a>@endif
        @if(status.openGaps() > 0)<a id="to-gaps" href="/gaps">${c.say("overview.gaps", status.openGaps())}</a>@endif
        @if(!status.differing().isEmpty())<a id="to-balance" href="${Links.of(status.differing().get(0), c.language().zone())}">${c.say("overview.difference")}</a>@endif
        @if(status.incidents().isEmpty())<span>${c.say("overview.no-incident")}</span>@endif
      </p>
    </section>
  </div>
  @for(var group : status.incidents())
    @template.parts.incident(c = c, group = group, status = status)
  @endfor
  @if(!page.stations().isEmpty())
    <section class="card" id="stations">
      <table class="list">
        <caption>${c.say("overview.stations")}</caption>
        <thead><tr><th scope="col">${c.say("column.station")}</th><th scope="col">${c.say("column.condition")}</th><th scope="col">${c.say("column.last-part")}</th></tr></thead>
        <tbody>
          @for(var station : page.stations().entrySet())
            !{var source = station.getValue().orElse(null); var last = page.lastParts().get(station.getKey());}
            <tr id="station-${station.getKey()}">
              <th scope="row">
                <a href="/search${Links.query("station", station.getKey())}">${station.getKey()}</a>
                @if(source != null)<small>${c.say(source.state().skipped() > 0 ? "overview.skipped" : "overview.recorded", c.number(source.state().recorded()), c.number(source.state().skipped()))}</small>@endif
              </th>
              <td>@if(source != null)@template.parts.label(c = c, label = Label.of(source))@else<span class="muted">${c.say("source.posts")}</span>@endif</td>
              <td>@if(last != null)<a href="${last.get(0).link()}">${last.get(0).part().name()}</a><small>${c.say("overview.at", last.get(0).part().time())}</small>@elseif(source != null && source.state().recorded() == 0)${c.say("overview.no-part")}@endif</td>
            </tr>
          @endfor
        </tbody>
      </table>
    </section>
  @endif
  @for(var route : status.routes())
    @template.parts.route(c = c, route = route, label = page.label(route), trend = page.trends().get(route.name()))
  @endfor
  <p class="muted" id="disk">${c.say("overview.disk", Disk.words(page.disk().free()))}</p>
`)
