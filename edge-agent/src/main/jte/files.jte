@import linetally.agent.web.console.FilesPage
@import java.util.List
@import linetally.agent.review.files.inbox.Upload
@import linetally.agent.web.console.PageContext
@param PageContext c
@param List<Upload> uploads
@param boolean takesFiles
@template.parts.page(c = c, title = c.say("nav.files"), section = "files", content = @`
  <h1>${c.say("files.title")}</h1>
  <p class="muted">${c.say("files.about", c.number(c.cases()))}</p>
  <section class="card">
    <ul class="groups">
      <li><a href="/files/cases.xlsx"><b>XLSX</b><span>${c.say("files.workbook")}<small>${c.say("files.workbook-hint")}</small></span></a></li>
      <li><a href="/files/cases.csv"><b>CSV</b><span>${c.say("files.csv")}<small>${c.say("files.csv-hint")}</small></span></a></li>
      <li><a href="/files/cases.zip"><b>ZIP</b><span>${c.say("files.zip")}<small>${c.say("files.zip-hint")}</small></span></a></li>
    </ul>
  </section>
  @if(c.mayDecide() && takesFiles)
    <form class="card" id="upload" method="post" enctype="multipart/form-data">
      <h2>${c.say("upload.title")}</h2>
      <input type="hidden" name="csrf" value="${c.csrf()}">
      <div class="row">
        <label class="field wide">${c.say("upload.field")} <input type="file" name="file" required data-most="${FilesPage.MAX_UPLOAD}" data-too-large="${c.say("upload.too-large")}"></label>
        <button data-busy="${c.say("page.working")}">${c.say("upload.button")}</button>
      </div>
    </form>
  @endif
  @if(!uploads.isEmpty())
    <section class="card" id="receipts">
      <h2>${c.say("upload.receipts")}</h2>
      <ul class="groups">
        @for(var upload : uploads)<li id="${upload.id()}"><a href="/receipts/${upload.id()}"><span>${upload.name()}<small>${c.say("upload.by", upload.by(), upload.time())}</small></span></a></li>@endfor
      </ul>
    </section>
  @endif
`)
