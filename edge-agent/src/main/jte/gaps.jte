@import java.util.List
@import linetally.agent.web.console.GapsPage
@import linetally.agent.web.console.PageContext
@param PageContext c
@param List<List<GapsPage.Row>> groups
@param long open
!{String title = open == 0 ? c.say("gaps.none") : c.say("gaps.title", open);}
@template.parts.page(c = c, title = title, section = "review", version = Long.toString(open), content = @`
  <h1>${title}</h1>
  <p class="muted">${c.say("gaps.why")}</p>
  @for(var group : groups)
    <section class="card" id="gap-${group.get(0).source()}-${group.get(0).number()}">
      @if(group.size() == 1)
        !{var gap = group.get(0);}
        <h2>${c.say(GapsPage.name(gap.source(), Long.toString(gap.number())))}</h2>
        <p>${c.say(gap.span())}</p>
        @template.parts.gap(c = c, source = gap.source(), number = Long.toString(gap.number()))
      @else
        <h2>${c.say("gaps.together", group.size())}</h2>
        @for(var gap : group)
          <details>
            <summary><strong>${c.say(GapsPage.name(gap.source(), Long.toString(gap.number())))}</strong> ${c.say(gap.span())}</summary>
            @template.parts.gap(c = c, source = gap.source(), number = Long.toString(gap.number()))
          </details>
        @endfor
        @if(c.mayDecide())
          <form class="row" method="post" autocomplete="off" data-draft="gaps ${GapsPage.names(group)}">
            <input type="hidden" name="csrf" value="${c.csrf()}">
            <input type="hidden" name="gaps" value="${GapsPage.names(group)}">
            <label class="field wide">${c.say("gap.note")} <input name="note" maxlength="1000" required></label>
            <button class="second" data-busy="${c.say("page.working")}">${c.say("gaps.button")}</button>
          </form>
        @endif
      @endif
    </section>
  @endfor
`)
