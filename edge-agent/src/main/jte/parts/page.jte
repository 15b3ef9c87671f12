@import linetally.agent.web.console.Formats
@import linetally.agent.web.console.PageContext
@param PageContext context
@param String title
@param String section = ""
@param int refresh = 0
@param gg.jte.Content content
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · ${context.agent()} · Linetally</title>
  <link rel="icon" href="/assets/icon.svg">
  <link rel="stylesheet" href="/assets/console.css">
  <script src="/assets/console.js" defer></script>
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<header>
  <div class="brand">
    <img src="/assets/icon.svg" alt="" width="36" height="36">
    <div><strong>Linetally</strong><span>${context.site()} · ${context.agent()}</span></div>
  </div>
  @if(context.signedIn())
    <nav aria-label="Pages">
      @if(context.mayRead())
        <a href="/" aria-current="${section.equals("overview") ? "page" : "false"}">Overview</a>
        <a href="/review" aria-current="${section.equals("review") ? "page" : "false"}">Review<span id="cases" class="badge">${context.cases() == 0 ? "" : Formats.number(context.cases())}</span></a>
      @endif
      <a href="/search" aria-current="${section.equals("search") ? "page" : "false"}">Search</a>
      @if(context.mayRead())
        <a href="/balance" aria-current="${section.equals("balance") ? "page" : "false"}">Balance</a>
        <a href="/files" aria-current="${section.equals("files") ? "page" : "false"}">Files</a>
      @endif
    </nav>
    <form class="who" method="post" action="/sign-out">
      <input type="hidden" name="csrf" value="${context.csrf()}">
      <div><strong>${context.name()}</strong><span>${context.role()}</span></div>
      <button class="plain">Sign out</button>
    </form>
  @endif
</header>
<p id="offline" class="notice bad" role="alert" hidden>The agent does not answer, so this page is out of date.</p>
!{var notice = context.notice();}
@if(notice != null)
  <p class="notice ${notice.good() ? "good" : "bad"}" role="${notice.good() ? "status" : "alert"}">${notice.text()}</p>
@endif
<main id="main" tabindex="-1" data-refresh="${refresh}">
  ${content}
</main>
</body>
</html>
