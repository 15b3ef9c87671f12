@import linetally.agent.web.console.PageContext
@param PageContext context
@param String progress
@template.parts.page(context = context, title = "Balance", section = "balance", refresh = 1, content = @`
  <section class="card empty">
    <h1>Drawing the balance</h1>
    <progress aria-label="Working"></progress>
    <p role="status">${progress}</p>
    <noscript><a href="${context.address()}">Look again</a></noscript>
  </section>
`)
