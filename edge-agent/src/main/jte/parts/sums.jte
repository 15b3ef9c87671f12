@import linetally.agent.balance.Balance
@import linetally.agent.balance.Category
@import linetally.agent.balance.Sums
@param Balance balance
@param String title
@param java.util.function.Function<Sums.Amount, String> text
<section class="card scroll" tabindex="0" aria-label="${title}">
  <table class="sums">
    <caption>${title}</caption>
    <thead>
    <tr>
      <th scope="col">Source and route</th>
      <th scope="col">Recorded</th>
      @for(var category : Category.values())<th scope="col">${category.title()}</th>@endfor
    </tr>
    </thead>
    <tbody>
    @for(var line : balance.lines().entrySet())
      <tr>
        <th scope="row">${line.getKey().source()}<small>${line.getKey().route()}</small></th>
        <td>${text.apply(line.getValue().recorded())}</td>
        @for(var category : Category.values())
          <td class="${line.getValue().under(category).events() == 0 ? "zero" : ""}">${text.apply(line.getValue().under(category))}</td>
        @endfor
      </tr>
    @endfor
    </tbody>
    <tfoot>
    <tr>
      <th scope="row">All</th>
      <td>${text.apply(balance.total().recorded())}</td>
      @for(var category : Category.values())
        <td class="${balance.total().under(category).events() == 0 ? "zero" : ""}">${text.apply(balance.total().under(category))}</td>
      @endfor
    </tr>
    </tfoot>
  </table>
</section>
