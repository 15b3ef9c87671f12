@import java.util.List
@import linetally.agent.balance.Period
@import linetally.agent.web.console.PageContext
@param PageContext context
@param List<Period> shifts
@param String quantity
@param String from
@param String to
@template.parts.page(context = context, title = "Balance", section = "balance", content = @`
  <h1>Balance</h1>
  <p class="muted">The agent looks every event of the period up in the store again, and lists what differs.</p>
  @if(!shifts.isEmpty())
    <section class="card">
      <h2>A shift</h2>
      <div class="shifts">
        @for(var shift : shifts)
          !{String start = context.formats().time(shift.from());}
          <form method="post">
            <input type="hidden" name="csrf" value="${context.csrf()}">
            <input type="hidden" name="date" value="${start.substring(0, 10)}">
            <button class="second" name="shift" value="${shift.shift()}">
              ${shift.shift()}${shift.holds(java.time.Instant.now()) ? " (running)" : ""}
              <small>${start.substring(0, 16)} to ${context.formats().time(shift.to()).substring(11, 16)}</small>
            </button>
          </form>
        @endfor
      </div>
    </section>
  @endif
  <form class="card" method="post">
    <h2>A period <small>in ${context.formats().zone().getId()}</small></h2>
    <input type="hidden" name="csrf" value="${context.csrf()}">
    <div class="row">
      <label class="field">From <input type="datetime-local" name="from" required value="${from}"></label>
      <label class="field">To <input type="datetime-local" name="to" required value="${to}"></label>
      <label class="field">Field to add up <input name="quantity" size="10" maxlength="256" value="${quantity}"></label>
      <button>Draw the balance</button>
    </div>
  </form>
`)
