@import java.util.List
@import linetally.agent.balance.Balance
@import linetally.agent.balance.Remark
@import linetally.agent.console.Formats
@import linetally.agent.console.Visit
@import linetally.agent.console.Wording
@import linetally.agent.rules.Words
@param Visit visit
@param Balance balance
@param List<Remark> remarks
@param String id
@template.parts.page(visit = visit, title = "Balance", section = "balance", content = @`
  <section class="card answer ${Words.of(Wording.of(balance.verdict().result()))}">
    <h2>${balance.title()}</h2>
    <h1 class="big">${balance.verdict().sentence()}</h1>
    @for(var note : balance.notes())<p>${note}</p>@endfor
    <p>Drawn at ${visit.formats().time(balance.made())}. <a href="/balance/${id}/workbook">Download the workbook</a></p>
  </section>
  @template.parts.sums(balance = balance, title = "Events", text = amount -> Formats.number(amount.events()))
  @template.parts.sums(balance = balance, title = "Sum of " + balance.quantityField(), text = amount -> Formats.quantity(amount.quantity()))
  @if(!remarks.isEmpty())
    <section class="card scroll">
      <table>
        <caption>Differences, gaps and closed events</caption>
        <thead><tr><th scope="col">What</th><th scope="col">Which</th><th scope="col">Detail</th></tr></thead>
        <tbody>
        @for(var remark : remarks)
          <tr>
            <td class="time"><span class="label ${remark.kind().differs() ? "bad" : "quiet"}">${Wording.title(remark.kind())}</span></td>
            <th scope="row">
              @if(remark.kind() == Remark.Kind.GAP || remark.kind() == Remark.Kind.EXPLAINED)${remark.source()}, gap ${remark.id()}
              @elseif(remark.kind() == Remark.Kind.NEVER_SENT)Entry ${remark.id()}
              @else<a href="/events/${remark.actionId()}">${remark.id()}</a>@endif
              <small><code>${remark.actionId()}</code></small>
            </th>
            <td>${remark.detail()}</td>
          </tr>
        @endfor
        </tbody>
      </table>
      @if(balance.remarkCount() > remarks.size())<p class="muted">The workbook lists all ${Formats.number(balance.remarkCount())}.</p>@endif
    </section>
  @endif
`)
