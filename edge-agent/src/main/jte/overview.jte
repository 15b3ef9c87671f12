@import linetally.agent.web.console.Formats
@import linetally.agent.web.console.Overview
@import linetally.agent.web.console.PageContext
@import linetally.agent.web.console.Wording
@import linetally.agent.delivery.RouteCondition
@import linetally.agent.ledger.Disk
@import linetally.agent.rules.State
@import linetally.agent.support.Words
@param PageContext context
@param Overview page
!{long cases = context.cases(); long recorded = page.count(State.values()); var answer = page.answer(); int incidents = page.incidents().size();}
@template.parts.page(context = context, title = "Overview", section = "overview", refresh = 3, content = @`
  <h1 class="unseen">Overview</h1>
  <div class="pair">
    <section class="card answer ${Words.of(answer.tone())}">
      <h2>Is everything counted?</h2>
      <p class="big">${answer.text()}</p>
      <p>
        ${Formats.number(page.count(State.CONFIRMED))} of ${Formats.number(recorded - page.count(State.DELIVERED))} confirmed.
        @for(var note : page.verdict().notes().stream().limit(3).toList()) ${note}@endfor
        <a href="/balance">Check a shift</a>
      </p>
    </section>
    <section class="card answer ${cases > 0 ? "ask" : incidents > 0 ? "bad" : page.stalled() || page.verdict().differences() > 0 ? "ask" : "good"}">
      <h2>What do you need from me?</h2>
      <p class="big">
        @if(cases > 0)Decide ${Formats.count(cases, "case")}
        @elseif(incidents > 0)Look at ${Formats.count(incidents, "incident")}
        @elseif(page.stalled())Look at the routes below
        @elseif(page.openGaps() > 0)Explain ${Formats.count(page.openGaps(), "gap")}
        @elseif(page.verdict().differences() > 0)Draw the balance again
        @else Nothing@endif
      </p>
      <p>
        ${incidents == 0 ? "No incident is open." : Formats.count(incidents, "incident") + " open, below."}
        @if(cases > 0) <a href="/review">Open the review queue</a>@endif
      </p>
    </section>
  </div>

  @for(var one : page.incidents())
    <section class="card incident">
      <div>
        <h2><span class="label bad">${Wording.title(one.incident().kind())}</span> <small>since ${context.formats().time(one.incident().since())}</small></h2>
        <p>${one.incident().message()}</p>
      </div>
      @if(!one.field().isEmpty())@template.parts.resume(context = context, field = one.field(), owner = one.owner())@endif
    </section>
  @endfor

  @for(var route : page.routes())
    <section class="card">
      <div class="head">
        <h2><small>Route</small> ${route.name()}</h2>
        @template.parts.label(label = Wording.of(route.condition()))
        @if(route.condition() == RouteCondition.PAUSED)@template.parts.resume(context = context, field = "route", owner = route.name())@endif
      </div>
      <dl class="counts">
        @for(var count : route.counts().entrySet())
          <div class="${count.getValue() == 0 ? "zero" : ""}"><dt>${Wording.of(count.getKey()).text()}</dt><dd>${Formats.number(count.getValue())}</dd></div>
        @endfor
      </dl>
      <div class="pair">
        @template.parts.chart(chart = route.throughput(), title = "Confirmed a minute", top = Formats.number(route.throughput().top()),
            summary = Formats.number(route.confirmedLately()) + " in the last hour")
        @if(route.syncDelay() > 0)
          @template.parts.chart(chart = route.delays(), title = "Sync delay", top = Formats.span(route.delays().top()),
              summary = (route.longestDelay() < 0 ? "none seen yet" : "longest " + Formats.span(route.longestDelay())) + "; dashed: the configured " + Formats.span(route.syncDelay()))
        @endif
      </div>
    </section>
  @endfor

  @if(!page.sources().isEmpty())
    <section class="card scroll">
      <table>
        <caption>Sources</caption>
        <thead><tr><th scope="col">Source</th><th scope="col">Condition</th><th scope="col" class="number">Recorded</th><th scope="col">Gaps</th></tr></thead>
        <tbody>
        @for(var source : page.sources())
          !{var state = source.state();}
          <tr>
            <th scope="row">${source.name()}</th>
            <td>@template.parts.label(label = Wording.of(source))</td>
            <td class="number">${Formats.number(state.recorded())}@if(state.skipped() > 0)<small>and ${Formats.number(state.skipped())} skipped</small>@endif</td>
            <td>@template.parts.gaps(context = context, gaps = page.gaps().get(source.name()))</td>
          </tr>
        @endfor
        </tbody>
      </table>
    </section>
  @endif
  @for(var other : page.gaps().entrySet())
    @if(other.getValue().open() > 0 && page.sources().stream().noneMatch(source -> source.name().equals(other.getKey())))
      <section class="card">
        <h2><small>Gaps of</small> ${other.getKey()}</h2>
        <p>@template.parts.gaps(context = context, gaps = other.getValue())</p>
      </section>
    @endif
  @endfor
  <p class="muted">As of ${context.formats().time(java.time.Instant.now())}, ${context.formats().zone().getId()}. The disk has ${Disk.words(page.disk().free())} free.</p>
`)
