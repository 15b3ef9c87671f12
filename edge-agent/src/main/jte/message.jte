@import linetally.agent.console.Visit
@param Visit visit
@param String text
@template.parts.page(visit = visit, title = "Note", content = @`
  <section class="card empty">
    <h1>${text}</h1>
    <a class="button second" href="${visit.signedIn() && !visit.mayRead() ? "/search" : "/"}">To the first page</a>
  </section>
`)
