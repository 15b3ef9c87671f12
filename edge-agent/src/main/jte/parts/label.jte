@import linetally.agent.console.Wording
@import linetally.agent.rules.Words
@param Wording.Label label
<span class="label ${Words.of(label.tone())}">${label.text()}</span>
