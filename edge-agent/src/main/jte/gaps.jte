@import java.util.List
@import linetally.agent.web.console.GapsPage
@import linetally.agent.web.console.PageContext
@param PageContext c
@param List<GapsPage.Row> gaps
@param long open
!{String title = open == 0 ? c.say("gaps.none") : c.say("gaps.title", open);}
@template.parts.page(c = c, title = title, section = "review", version = Long.toString(open), content = @`
  <h1>${title}</h1>
  <p class="muted">${c.say("gaps.why")}</p>
  @for(var gap : gaps)
    <section class="card" id="gap-${gap.source()}-${gap.number()}">
      <h2>${c.say(GapsPage.name(gap.source(), Long.toString(gap.number())))}</h2>
      <p>${c.say(gap.span())}</p>
      @template.parts.gap(c = c, source = gap.source(), number = Long.toString(gap.number()))
    </section>
  @endfor
`)
