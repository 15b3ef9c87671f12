@import java.util.List
@import linetally.agent.web.console.PageContext
@import linetally.agent.web.console.PartRow
@param PageContext c
@param String title
@param List<PartRow> rows
<table class="list">
  <caption>${title}</caption>
  <thead><tr><th scope="col">${c.say("column.part")}</th><th scope="col">${c.say("column.time")}</th><th scope="col">${c.say("column.state")}</th><th scope="col">${c.say("column.data")}</th></tr></thead>
  <tbody>
    @for(var row : rows)
      <tr id="part-${row.actionId()}">
        <th scope="row"><a href="${row.link()}">${row.part().name()}</a><small>${row.part().station()}</small></th>
        <td class="time">${c.time(row.part().time())}</td>
        <td>@template.parts.label(c = c, label = row.state())</td>
        <td class="muted">${row.values()}</td>
      </tr>
    @endfor
  </tbody>
</table>
