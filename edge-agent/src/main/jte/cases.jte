@import java.util.List
@import linetally.agent.web.console.Formats
@import linetally.agent.web.console.Links
@import linetally.agent.web.console.PageContext
@import linetally.agent.web.console.Wording
@import linetally.agent.ledger.CaseGroup
@import linetally.agent.review.Case
@param PageContext context
@param CaseGroup group
@param List<Case> cases
@param long total
@param long clock
@param long next
@template.parts.page(context = context, title = Wording.of(group.reason()), section = "review", content = @`
  <div class="head">
    <div>
      <h1>${Wording.of(group.reason())}</h1>
      <p class="muted">${Formats.count(total, "case")} of route ${group.route()}${group.incident() == null ? "" : ", from incident " + group.incident()}</p>
    </div>
    @if(context.mayDecide() && cases.size() > 5)<a class="button second" href="#decide">To the decision</a>@endif
  </div>
  @if(cases.isEmpty())
    <p class="card">These cases are closed. <a href="/review">Back to the queue</a></p>
  @else
    <form method="post">
      <section class="card scroll">
        <table>
          <thead>
          <tr>
            @if(context.mayDecide())<th scope="col" class="tick"><label><input type="checkbox" data-all aria-label="Tick all on this page"></label></th>@endif
            <th scope="col">Event</th><th scope="col">Data</th><th scope="col">Held since</th>
          </tr>
          </thead>
          <tbody>
          @for(var held : cases)
            !{var event = held.delivery().event().fields(); String actionId = event.event().actionId().text();}
            <tr>
              @if(context.mayDecide())<td class="tick"><label><input type="checkbox" name="case" value="${actionId} ${held.evidence()}" aria-label="Tick ${event.id()}"></label></td>@endif
              <th scope="row"><a href="${Links.of(held.delivery())}">${event.id()}</a><small>${event.source()}</small></th>
              <td>${Wording.gist(event)}<small><code>${actionId}</code></small></td>
              <td class="time">${context.formats().time(held.delivery().history().since().wall())}</td>
            </tr>
          @endfor
          </tbody>
        </table>
        <p class="pages">
          @if(!context.parameter("after").isEmpty())<a class="button second" href="${Links.of(group, 0)}">First page</a>@endif
          @if(next != 0)<a class="button second" href="${Links.of(group, next)}">Next page</a>@endif
        </p>
      </section>
      @if(context.mayDecide())
        <section class="card" id="decide">
          <input type="hidden" name="clock" value="${clock}">
          <fieldset class="choices">
            <legend>Which cases?</legend>
            <label class="choice"><input type="radio" name="scope" value="ticked" checked><span><strong>Those that I have ticked</strong></span></label>
            <label class="choice"><input type="radio" name="scope" value="all"><span><strong>All ${Formats.number(total)}</strong>Any that has changed since this page was made is left out.</span></label>
          </fieldset>
          @template.parts.decisions(context = context, reason = group.reason(), button = "Decide these cases")
        </section>
      @endif
    </form>
  @endif
`)
