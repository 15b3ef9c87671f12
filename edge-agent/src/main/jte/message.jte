@import linetally.agent.web.console.PageContext
@param PageContext context
@param String text
@template.parts.page(context = context, title = "Note", content = @`
  <section class="card empty">
    <h1>${text}</h1>
    <a class="button second" href="${context.signedIn() && !context.mayRead() ? "/search" : "/"}">To the first page</a>
  </section>
`)
