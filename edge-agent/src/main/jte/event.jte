@import java.util.List
@import java.util.Optional
@import linetally.agent.console.Visit
@import linetally.agent.console.Wording
@import linetally.agent.event.ActionId
@import linetally.agent.ledger.Recorded
@import linetally.agent.review.Case
@import linetally.agent.review.Timeline
@import linetally.agent.rules.Standing
@import linetally.agent.rules.Words
@param Visit visit
@param Recorded recorded
@param Optional<Case> held
@param List<ActionId> corrections
!{var event = recorded.event().fields(); var standing = recorded.history().standing();}
@template.parts.page(visit = visit, title = "Event " + event.id(), section = held.isPresent() ? "review" : "search",
    refresh = held.isPresent() || standing.settled() ? 0 : 1, content = @`
  <section class="card answer ${Words.of(Wording.of(standing.state()).tone())}">
    @if(held.isPresent())
      <h2>${Wording.of(held.get().reason())}</h2>
      <h1 class="question">${visit.formats().local(held.get().question())}</h1>
    @else
      <h2>Event ${event.id()}</h2>
      <h1 class="big">${Wording.of(standing.state()).text()}${standing.confirmedBy() == null ? "" : standing.confirmedBy() == Standing.Confirmer.PERSON ? " by a person" : " by the " + Words.of(standing.confirmedBy())}</h1>
    @endif
    <p>${Wording.gist(event)}</p>
  </section>
  <div class="pair wider">
    <section class="card">
      <h2>Timeline</h2>
      <ol class="timeline">
        @for(var line : Timeline.of(recorded))
          <li class="${line.kind()}"><time>${visit.formats().time(line.time())}</time> <span>${line.text()}</span></li>
        @endfor
      </ol>
    </section>
    <section class="card">
      <h2>Event</h2>
      <dl class="facts">
        <dt>Action id</dt><dd><code>${recorded.event().actionId().text()}</code></dd>
        <dt>Id</dt><dd>${event.id()}</dd>
        <dt>Source</dt><dd>${event.source()}</dd>
        <dt>Type</dt><dd>${event.type()}</dd>
        <dt>Time</dt><dd>${visit.formats().time(event.time())}</dd>
        @if(event.corrects().isPresent())<dt>Corrects</dt><dd><a href="/events/${event.corrects().get().text()}"><code>${event.corrects().get().text()}</code></a></dd>@endif
        @for(var correction : corrections)<dt>Corrected by</dt><dd><a href="/events/${correction.text()}"><code>${correction.text()}</code></a></dd>@endfor
      </dl>
      @if(event.content().has("data"))
        <details><summary>All its data</summary><pre>${event.content().path("data").toPrettyString()}</pre></details>
      @endif
    </section>
  </div>
  @if(held.isPresent() && visit.mayDecide())
    <form class="card" method="post">
      <input type="hidden" name="evidence" value="${held.get().evidence()}">
      @template.parts.decisions(visit = visit, reason = held.get().reason(), button = "Decide")
    </form>
  @elseif(held.isPresent())
    <p class="card">Only a reviewer can decide this case. You are signed in as a ${visit.role()}.</p>
  @endif
`)
