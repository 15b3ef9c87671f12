@import java.util.List
@import java.util.Map
@import linetally.agent.web.console.Links
@import linetally.agent.web.console.PageContext
@import linetally.agent.web.console.PartRow
@param PageContext c
@param Map<String, List<PartRow>> stations
@template.parts.page(c = c, title = c.say("nav.search"), section = "search", content = @`
  @template.parts.searchField(c = c, text = "")
  @for(var station : stations.entrySet())
    <section class="card" id="station-${station.getKey()}">
      @template.parts.parts(c = c, title = c.say("search.latest", station.getKey()), rows = station.getValue())
      <p><a href="/search${Links.query("station", station.getKey())}">${c.say("search.more", station.getKey())}</a></p>
    </section>
  @endfor
`)
