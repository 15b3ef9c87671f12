@import linetally.agent.web.console.Wording
@import linetally.agent.support.Words
@param Wording.Label label
<span class="label ${Words.of(label.tone())}">${label.text()}</span>
