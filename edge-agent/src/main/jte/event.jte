@import java.util.List
@import java.util.Optional
@import linetally.agent.web.console.Links
@import linetally.agent.web.console.PageContext
@import linetally.agent.web.console.Wording
@import linetally.agent.event.ActionId
@import linetally.agent.ledger.Delivery
@import linetally.agent.review.Case
@import linetally.agent.review.Timeline
@import linetally.agent.rules.DeliveryStatus
@import linetally.agent.support.Words
@param PageContext context
@param Delivery delivery
@param List<Delivery> deliveries
@param Optional<Case> held
@param List<ActionId> corrections
!{var event = delivery.event().fields(); var status = delivery.history().status();}
@template.parts.page(context = context, title = "Event " + event.id(), section = held.isPresent() ? "review" : "search",
    refresh = held.isPresent() || status.settled() ? 0 : 1, content = @`
  <section class="card answer ${Words.of(Wording.of(status.state()).tone())}">
    @if(held.isPresent())
      <h2>${Wording.of(held.get().reason())}</h2>
      <h1 class="question">${context.formats().local(held.get().question())}</h1>
    @else
      <h2>Event ${event.id()}</h2>
      <h1 class="big">${Wording.of(status.state()).text()}${status.confirmedBy() == null ? "" : status.confirmedBy() == DeliveryStatus.Confirmer.PERSON ? " by a person" : " by the " + Words.of(status.confirmedBy())}</h1>
    @endif
    <p>${Wording.gist(event)}</p>
  </section>
  <div class="pair wider">
    <section class="card">
      <h2>Timeline${deliveries.size() > 1 ? " on route " + delivery.route() : ""}</h2>
      <ol class="timeline">
        @for(var line : Timeline.of(delivery))
          <li class="${line.kind()}"><time>${context.formats().time(line.time())}</time> <span>${line.text()}</span></li>
        @endfor
      </ol>
    </section>
    <section class="card">
      <h2>Event</h2>
      <dl class="facts">
        <dt>Action id</dt><dd><code>${delivery.event().actionId().text()}</code></dd>
        <dt>Id</dt><dd>${event.id()}</dd>
        <dt>Source</dt><dd>${event.source()}</dd>
        <dt>Type</dt><dd>${event.type()}</dd>
        <dt>Time</dt><dd>${context.formats().time(event.time())}</dd>
        @for(var one : deliveries)
          @if(deliveries.size() > 1)<dt>Route ${one.route()}</dt><dd><a href="${Links.of(one)}">${Wording.of(one.history().status().state()).text()}</a></dd>@endif
        @endfor
        @if(event.corrects().isPresent())<dt>Corrects</dt><dd><a href="/events/${event.corrects().get().text()}"><code>${event.corrects().get().text()}</code></a></dd>@endif
        @for(var correction : corrections)<dt>Corrected by</dt><dd><a href="/events/${correction.text()}"><code>${correction.text()}</code></a></dd>@endfor
      </dl>
      !{var data = Wording.data(event);}
  @if(!data.isEmpty())
        <details><summary>All its data</summary><pre>${data}</pre></details>
      @endif
    </section>
  </div>
  @if(held.isPresent() && context.mayDecide())
    <form class="card" method="post">
      <input type="hidden" name="evidence" value="${held.get().evidence()}">
      @template.parts.decisions(context = context, reason = held.get().reason(), button = "Decide")
    </form>
  @elseif(held.isPresent())
    <p class="card">Only a reviewer can decide this case. You are signed in as a ${context.role()}.</p>
  @endif
`)
