@import linetally.agent.web.console.PageContext
@param PageContext c
@param String text
<h1>${c.say("search.title")}</h1>
<form class="card row" action="/search" role="search">
  <label class="field wide">${c.say("search.field")}
    <input name="q" type="search" maxlength="256" required autofocus="${text.isEmpty()}" autocomplete="off" value="${text}">
  </label>
  <button>${c.say("search.button")}</button>
</form>
