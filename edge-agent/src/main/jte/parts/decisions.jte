@import linetally.agent.web.console.PageContext
@import linetally.agent.web.console.Wording
@import linetally.agent.rules.DecisionRules
@import linetally.agent.rules.Reason
@import linetally.agent.support.Words
@param PageContext context
@param Reason reason
@param String button
<input type="hidden" name="csrf" value="${context.csrf()}">
<fieldset class="choices">
  <legend>Your decision</legend>
  @for(var decision : DecisionRules.safeFor(reason))
    <label class="choice">
      <input type="radio" name="decision" value="${Words.of(decision)}" required>
      <span><strong>${Wording.title(decision)}: ${Wording.claim(decision, reason)}</strong>${Wording.consequence(decision, reason)}</span>
    </label>
  @endfor
</fieldset>
<div class="row">
  <label class="field wide">Why? This is recorded under your name, ${context.name()}.
    <input name="note" maxlength="1000" required autocomplete="off" value="${context.field("note")}">
  </label>
  <button data-busy="Deciding…">${button}</button>
</div>
