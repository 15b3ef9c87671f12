@import linetally.agent.web.console.PageContext
@param PageContext context
@template.parts.page(context = context, title = "Sign in", content = @`
  <form class="card sign-in" method="post">
    <h1>Sign in</h1>
    <input type="hidden" name="csrf" value="${context.csrf()}">
    <label class="field">Name <input name="name" maxlength="64" required autofocus autocomplete="username" autocapitalize="none" value="${context.field("name")}"></label>
    <label class="field">Password <input name="password" type="password" required autocomplete="current-password"></label>
    <button>Sign in</button>
    <p class="muted">No password yet? Whoever runs this PC sets one with <code>edge-agent user password NAME</code>.</p>
  </form>
`)
