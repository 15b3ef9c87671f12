@import linetally.agent.web.console.PageContext
@param PageContext c
@param String source
@param String number
@if(c.mayDecide())
  !{boolean refused = c.kept("source", source) && c.kept("gap", number);}
  <form class="row" method="post" autocomplete="off" data-draft="gap ${source} ${number}">
    <input type="hidden" name="csrf" value="${c.csrf()}">
    <input type="hidden" name="action" value="explain">
    <input type="hidden" name="source" value="${source}">
    <input type="hidden" name="gap" value="${number}">
    <label class="field wide">${c.say("gap.note")} <input name="note" maxlength="1000" required value="${refused ? c.kept("note") : ""}"></label>
    <label class="field">${c.say("gap.quantity")} <input name="quantity" type="number" min="0" step="any" value="${refused ? c.kept("quantity") : ""}"></label>
    <button class="second" data-busy="${c.say("page.working")}">${c.say("gap.button")}</button>
  </form>
@endif
