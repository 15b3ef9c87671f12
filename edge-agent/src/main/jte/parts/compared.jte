@import java.math.BigDecimal
@import java.util.List
@import java.util.function.Function
@import linetally.agent.balance.Sums
@import linetally.agent.web.console.PageContext
@param PageContext c
@param Sums sums
@for(var figure : List.<Function<Sums.Amount, BigDecimal>>of(amount -> BigDecimal.valueOf(amount.events()), amount -> amount.quantity()))
  !{var made = figure.apply(sums.recorded()); var stored = sums.stored().map(figure).orElse(null);}
  <td>${c.language().number(made)}</td>
  @if(stored == null)
    <td colspan="2" class="zero">${c.say("balance.not-checked")}</td>
  @else
    !{var difference = stored.subtract(made);}
    <td>${c.language().number(stored)}</td>
    <td class="${difference.signum() == 0 ? "zero" : "off"}">${difference.signum() > 0 ? "+" : ""}${c.language().number(difference)}</td>
  @endif
@endfor
