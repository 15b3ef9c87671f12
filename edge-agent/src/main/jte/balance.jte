@import java.util.List
@import linetally.agent.review.balance.Balance
@import linetally.agent.review.balance.Discrepancy
@import linetally.agent.web.console.BalancePages
@import linetally.agent.web.console.Label
@import linetally.agent.web.console.PageContext
@param PageContext c
@param Balance balance
@param String again
@param String workbook
!{var verdict = Label.of(balance.verdict());}
@template.parts.page(c = c, title = c.say("nav.balance"), section = "balance", refresh = 0, content = @`
  <section class="card answer ${verdict.tone().style()}">
    <p><strong>${c.say(balance.title())}</strong></p>
    <h1 class="question">${c.say(verdict.text())}</h1>
    @for(var note : balance.notes())<p>${c.say(note)}</p>@endfor
    <p class="links"><span>${c.say("balance.drawn", balance.made())}</span> <a href="${again}">${c.say("balance.again")}</a> <a href="${workbook}">${c.say("balance.download")}</a></p>
  </section>
  <section class="card scroll" tabindex="0" aria-label="${c.say("balance.compared")}">
    <table class="sums" id="compared">
      <caption>${c.say("balance.compared")}</caption>
      <thead>
        <tr><th scope="col" rowspan="2">${c.say("column.station")}</th><th scope="col" rowspan="2">${c.say("balance.made")}</th><th scope="colgroup" colspan="3">${c.say("balance.events")}</th><th scope="colgroup" colspan="3">${c.say("balance.sum", balance.quantityField())}</th></tr>
        <tr>@for(int i = 0; i < 2; i++)<th scope="col">${c.say("balance.recorded")}</th><th scope="col">${c.say("balance.stored")}</th><th scope="col">${c.say("balance.difference")}</th>@endfor</tr>
      </thead>
      <tbody>
        @for(var line : balance.linesAndTotal(c.say("all")))
          <tr>
            <th scope="row">${line.getKey().source().isEmpty() ? c.say("balance.others") : line.getKey().source()}<small>${line.getKey().route()}</small></th>
            !{var made = balance.stationCount(line.getKey());}
            <td class="${made.isEmpty() ? "zero" : ""}">${made.isEmpty() ? c.say("balance.not-checked") : c.number(made.get())}</td>
            @template.parts.compared(c = c, sums = line.getValue())
          </tr>
        @endfor
      </tbody>
    </table>
  </section>
  @if(balance.remarks().size() > 0)
    <section class="card">
      <table class="list" id="work">
        <caption>${c.say("balance.work")}</caption>
        <thead><tr>@for(var column : List.of("what", "part", "quantity", "detail", "next"))<th scope="col">${c.say("column." + column)}</th>@endfor</tr></thead>
        <tbody>
          @for(var kind : Discrepancy.Kind.values())
            !{var remarks = balance.remarks().of(kind); int shown = Math.min(remarks.size(), kind.closed() ? BalancePages.SHOWN / 5 : BalancePages.SHOWN);}
            @for(var remark : remarks.subList(0, shown))@template.parts.remark(c = c, remark = remark)@endfor
            @if(remarks.size() > shown)<tr><td colspan="5" class="muted">${c.say("balance.more", c.number(remarks.size() - shown))}</td></tr>@endif
          @endfor
        </tbody>
      </table>
    </section>
  @endif
  @if(c.mayDecide() && !balance.isSigned())
    <form class="card" method="post" autocomplete="off" data-draft="${again}">
      <h2>${c.say("sign.title")}</h2>
      @if(!balance.isOver() || !balance.verdict().comparable())
        <p class="muted">${c.say(balance.isOver() ? "sign.incomplete" : "sign.not-over")}</p>
      @else
        <input type="hidden" name="csrf" value="${c.csrf()}">
        <input type="hidden" name="action" value="sign">
        <input type="hidden" name="digest" value="${balance.digest()}">
        <div class="row">
          <label class="field wide">${c.say("sign.field")} <input id="signature" name="note" maxlength="1000" required="${verdict.tone() != Label.Tone.GOOD}" value="${c.kept("action", "sign") ? c.kept("note") : ""}"></label>
          <button data-busy="${c.say("page.working")}">${c.say("sign.button", c.name())}</button>
        </div>
      @endif
    </form>
  @endif
  <details class="card">
    <summary>${c.say("balance.by-state")}</summary>
    @template.parts.sums(c = c, balance = balance, title = c.say("balance.events"), text = amount -> c.number(amount.events()))
    @template.parts.sums(c = c, balance = balance, title = c.say("balance.sum", balance.quantityField()), text = amount -> c.language().number(amount.quantity()))
  </details>
`)
