@import linetally.agent.console.Visit
@param Visit visit
@param String field
@param String owner
@if(visit.mayDecide())
  <form method="post" action="/resume">
    <input type="hidden" name="csrf" value="${visit.csrf()}">
    <button class="second" name="${field}" value="${owner}">${field.equals("route") ? "Resume route " + owner : "Close the incidents of " + owner}</button>
  </form>
@endif
