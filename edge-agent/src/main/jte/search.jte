@import java.util.List
@import linetally.agent.web.console.PageContext
@import linetally.agent.web.console.PartRow
@param PageContext c
@param String text
@param List<PartRow> rows
@param int progress
@param String next
@template.parts.page(c = c, title = c.say("search.button"), section = "search", refresh = 0, content = @`
  @template.parts.searchField(c = c, text = text)
  <section class="card" id="results" hidden="${rows.isEmpty()}">
    @template.parts.parts(c = c, title = c.parameter("station").isEmpty() ? c.say("search.results") : c.say("search.of-station", c.parameter("station")), rows = rows)
  </section>
  <p class="card" id="nothing" hidden="${!rows.isEmpty() || !next.isEmpty()}">${c.say("search.none")}</p>
  @if(!next.isEmpty())
    <div class="card row" id="more">
      <label class="field wide">${c.say("search.progress")} <progress max="100" value="${progress}"></progress></label>
      <button type="button" class="second" hidden>${c.say("search.stop")}</button>
      <a class="button second" href="${next}">${c.say("search.on")}</a>
    </div>
  @endif
`)
