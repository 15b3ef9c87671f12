@import linetally.agent.web.console.PageContext
@param PageContext c
@template.parts.page(c = c, title = c.say("sign-in"), refresh = 0, content = @`
  <form class="card sign-in" method="post">
    <h1>${c.say("sign-in")}</h1>
    <input type="hidden" name="csrf" value="${c.csrf()}">
    <label class="field">${c.say("sign-in.name")} <input name="name" maxlength="64" required autofocus autocomplete="username" autocapitalize="none" value="${c.field("name")}"></label>
    <label class="field">${c.say("sign-in.password")} <input name="password" type="password" required autocomplete="current-password"></label>
    <button>${c.say("sign-in")}</button>
    <p class="muted">${c.say("sign-in.help")}</p>
  </form>
`)
