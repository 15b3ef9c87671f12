@import java.math.BigDecimal
@import java.util.List
@import linetally.agent.review.balance.Sums
@import linetally.agent.web.console.PageContext
@param PageContext c
@param Sums sums
@for(boolean events : List.of(true, false))
  !{var recorded = events ? BigDecimal.valueOf(sums.recorded().events()) : sums.recorded().quantity();}
  !{var stored = (events ? sums.storedEvents() : sums.storedQuantity()).orElse(null);}
  <td>${c.language().number(recorded)}</td>
  @if(stored == null)
    <td colspan="2" class="zero">${c.say("balance.not-checked")}</td>
  @else
    !{var difference = stored.subtract(recorded);}
    <td>${c.language().number(stored)}</td>
    <td class="${difference.signum() == 0 ? "zero" : "off"}">${difference.signum() > 0 ? "+" : ""}${c.language().number(difference)}</td>
  @endif
@endfor
