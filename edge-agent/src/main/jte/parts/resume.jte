@import linetally.agent.web.console.PageContext
@param PageContext context
@param String field
@param String owner
@if(context.mayDecide())
  <form method="post" action="/resume">
    <input type="hidden" name="csrf" value="${context.csrf()}">
    <button class="second" name="${field}" value="${owner}">${field.equals("route") ? "Resume route " + owner : "Close the incidents of " + owner}</button>
  </form>
@endif
