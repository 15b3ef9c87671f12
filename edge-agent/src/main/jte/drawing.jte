@import linetally.agent.console.Visit
@param Visit visit
@param String progress
@template.parts.page(visit = visit, title = "Balance", section = "balance", refresh = 1, content = @`
  <section class="card empty">
    <h1>Drawing the balance</h1>
    <progress aria-label="Working"></progress>
    <p role="status">${progress}</p>
    <noscript><a href="${visit.address()}">Look again</a></noscript>
  </section>
`)
