@import linetally.agent.web.console.Formats
@import linetally.agent.web.console.PageContext
@import linetally.agent.ledger.derby.Gaps
@param PageContext context
@param Gaps.Totals gaps
@if(gaps.all() == 0)None
@elseif(gaps.open() == 0)${Formats.number(gaps.all())}, all explained
@else
  ${Formats.number(gaps.open())} open
  @for(var entry : gaps.latest())
    @if(entry.isOpen())
      <small>Gap ${entry.number()}, @if(entry.gap().start() == null)up@else from ${context.formats().time(entry.gap().start())}@endif to ${context.formats().time(entry.gap().end())}: ${entry.gap().detail()}</small>
    @endif
  @endfor
@endif
