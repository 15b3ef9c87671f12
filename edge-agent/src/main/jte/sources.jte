@import java.util.List
@import java.util.Optional
@import linetally.agent.operation.incident.Incident
@import linetally.agent.source.SourceContext
@import linetally.agent.source.preview.LivePreview
@import linetally.agent.web.console.Label
@import linetally.agent.web.console.Links
@import linetally.agent.web.console.PageContext
@param PageContext c
@param List<SourceContext> sources
@param boolean chosen
@param Optional<LivePreview.Reading> reading
@template.parts.page(c = c, title = c.say("nav.sources"), section = "sources", refresh = chosen ? 1 : 5, content = @`
  <h1>${chosen ? c.parameter("name") : c.say("nav.sources")} @if(reading.isPresent())<small>${c.say("sources.read-at", reading.get().time())}</small>@endif</h1>
  <p class="muted">${c.say(sources.isEmpty() ? "sources.none" : "sources.about")}</p>
  @if(reading.isPresent())
    !{var read = reading.get();}
    @if(!read.fault().isEmpty())
      <p class="card" id="fault"><span class="label bad">${c.say("sources.fault", Incident.withoutCommand(read.fault()))}</span></p>
    @elseif(read.events().isEmpty())
      <p class="card" id="nothing">${c.say("sources.nothing", read.skipped())}</p>
    @endif
    @if(!read.values().isEmpty())
      <section class="card" id="values">
        <table>
          <caption>${c.say("sources.values")}</caption>
          <thead><tr><th scope="col">${c.say("column.tag")}</th><th scope="col">${c.say("column.value")}</th></tr></thead>
          <tbody>@for(var tag : read.values().entrySet())<tr><th scope="row">${tag.getKey()}</th><td><code>${tag.getValue()}</code></td></tr>@endfor</tbody>
        </table>
      </section>
    @endif
    @for(var event : read.events())
      <section class="card pair">
        <div><h2>${c.say("sources.event")} <small>${event.id()}</small></h2><pre tabindex="0">${event.data()}</pre></div>
        <div>
          @if(!event.held().isEmpty())<p class="label ask">${c.say("sources.held", event.held())}</p>@endif
          @for(var route : event.routes().entrySet())<h2>${c.say("sources.sent", route.getKey())}</h2><pre tabindex="0">${route.getValue()}</pre>@endfor
        </div>
      </section>
    @endfor
  @elseif(chosen)
    <p class="card" id="waiting" role="status">${c.say("sources.reading")}</p>
  @endif
  @if(!sources.isEmpty())
    <section class="card" id="sources">
      <ul class="groups">
        @for(var source : sources)
          <li><a href="/sources${Links.query("name", source.name())}"><span>${source.name()}<small>@template.parts.label(c = c, label = Label.of(source))</small>@if(source.declarations().lacksWitness())<small>${c.say("limit.no-total", source.name())}</small>@endif</span></a></li>
        @endfor
      </ul>
    </section>
  @endif
`)
