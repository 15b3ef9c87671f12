@import java.util.List
@import linetally.agent.balance.Balance
@import linetally.agent.balance.Discrepancy
@import linetally.agent.web.console.Formats
@import linetally.agent.web.console.Links
@import linetally.agent.web.console.PageContext
@import linetally.agent.web.console.Wording
@import linetally.agent.support.Words
@param PageContext context
@param Balance balance
@param List<Discrepancy> discrepancies
@param String id
@template.parts.page(context = context, title = "Balance", section = "balance", content = @`
  <section class="card answer ${Words.of(Wording.of(balance.verdict().result()))}">
    <h2>${balance.title()}</h2>
    <h1 class="big">${balance.verdict().sentence()}</h1>
    @for(var note : balance.notes())<p>${note}</p>@endfor
    <p>Drawn at ${context.formats().time(balance.made())}. <a href="/balance/${id}/workbook">Download the workbook</a></p>
  </section>
  @template.parts.sums(balance = balance, title = "Events", text = amount -> Formats.number(amount.events()))
  @template.parts.sums(balance = balance, title = "Sum of " + balance.quantityField(), text = amount -> Formats.quantity(amount.quantity()))
  @if(!discrepancies.isEmpty())
    <section class="card scroll">
      <table>
        <caption>Differences, gaps and closed events</caption>
        <thead><tr><th scope="col">What</th><th scope="col">Which</th><th scope="col">Detail</th></tr></thead>
        <tbody>
        @for(var discrepancy : discrepancies)
          <tr>
            <td class="time"><span class="label ${discrepancy.kind().differs() ? "bad" : "quiet"}">${Wording.title(discrepancy.kind())}</span></td>
            <th scope="row">
              @if(discrepancy.kind() == Discrepancy.Kind.GAP || discrepancy.kind() == Discrepancy.Kind.EXPLAINED)${discrepancy.source()}, gap ${discrepancy.id()}
              @elseif(discrepancy.kind() == Discrepancy.Kind.NEVER_SENT)Entry ${discrepancy.id()}
              @else<a href="${Links.event(discrepancy.actionId(), discrepancy.route())}">${discrepancy.id()}</a>@endif
              <small><code>${discrepancy.actionId()}</code></small>
            </th>
            <td>${discrepancy.detail()}</td>
          </tr>
        @endfor
        </tbody>
      </table>
      @if(balance.discrepancyCount() > discrepancies.size())<p class="muted">The workbook lists all ${Formats.number(balance.discrepancyCount())}.</p>@endif
    </section>
  @endif
`)
