@import linetally.agent.web.console.Formats
@import linetally.agent.web.console.PageContext
@param PageContext context
@template.parts.page(context = context, title = "Files", section = "files", content = @`
  <h1>Review files</h1>
  <p class="muted">For whoever can look into the plant's store. Each is made when you ask, and would now have ${Formats.count(context.cases(), "case")}. Thousands take some seconds.</p>
  <section class="card">
    <ul class="groups">
      <li><a href="/files/cases.xlsx"><b>XLSX</b><span>The workbook<small>Each case's question, and the columns for its decision</small></span></a></li>
      <li><a href="/files/cases.csv"><b>CSV</b><span>The same as text<small>For other programs</small></span></a></li>
      <li><a href="/files/cases.zip"><b>ZIP</b><span>The whole export<small>Workbook, CSV, JSON Lines and their checksums</small></span></a></li>
    </ul>
  </section>
`)
