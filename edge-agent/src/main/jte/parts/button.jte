@import linetally.agent.web.console.PageContext
@param PageContext c
@param String action
@param String field
@param String value
@if(c.mayDecide())
  <form method="post" id="${action}-${value}">
    <input type="hidden" name="csrf" value="${c.csrf()}">
    <input type="hidden" name="action" value="${action}">
    <input type="hidden" name="${field}" value="${value}">
    <button class="second" data-busy="${c.say("page.working")}">${c.say("button." + action)}</button>
  </form>
@endif
