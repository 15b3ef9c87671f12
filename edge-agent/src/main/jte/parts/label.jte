@import linetally.agent.web.console.Label
@import linetally.agent.web.console.PageContext
@param PageContext c
@param Label label
<span class="label ${label.tone().style()}">${c.say(label.text())}</span>
