@import gg.jte.Content
@import java.util.List
@import linetally.agent.support.Words
@import linetally.agent.web.console.Notice
@import linetally.agent.web.console.PageContext
@param PageContext c
@param String title
@param String section = ""
@param int refresh = 5
@param String version = ""
@param Content content
<!doctype html>
<html lang="${c.language().tag()}">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · ${c.agent()} · Linetally</title>
  <link rel="icon" href="/assets/icon.svg">
  <link rel="stylesheet" href="/assets/console.css">
  <script src="/assets/refresh.js" type="module"></script>
  <script src="/assets/search.js" type="module"></script>
</head>
<body data-user="${c.signedIn() ? c.name() : ""}" data-posted="${String.valueOf(c.posted())}">
<header>
  <a class="skip" href="#main">${c.say("page.skip")}</a>
  <div class="brand">
    <img src="/assets/icon.svg" alt="" width="36" height="36">
    <div><strong>Linetally</strong><span>${c.site()} · ${c.agent()}</span></div>
  </div>
  @if(c.signedIn())
    <nav aria-label="${c.say("nav")}">
      @for(var page : c.mayRead() ? List.of("overview", "review", "search", "balance", "files", "sources") : List.of("search"))
        <a href="/${page.equals("overview") ? "" : page}" aria-current="${section.equals(page) ? "page" : "false"}">${c.say("nav." + page)}@if(page.equals("review"))<span id="cases" class="badge">${c.cases() == 0 ? "" : c.number(c.cases())}</span>@endif</a>
      @endfor
    </nav>
    <form class="who" method="post" action="/sign-out">
      <input type="hidden" name="csrf" value="${c.csrf()}">
      <div><strong>${c.name()}</strong><span>${c.say(c.role())}</span></div>
      <button class="plain">${c.say("sign-out")}</button>
    </form>
  @endif
</header>
!{var notice = c.notice();}
@if(notice != null)
  <p id="notice" class="notice ${Words.of(notice.kind())}" role="${notice.kind() == Notice.Kind.GOOD ? "status" : "alert"}">${c.say(notice.text())}</p>
@endif
<main id="main" tabindex="-1" data-refresh="${c.signedIn() ? refresh : 0}" data-version="${version}">
  ${content}
</main>
<footer>
  <p class="muted">Linetally ${linetally.agent.support.Release.THIS.toString()}. ${c.say("page.footer", c.language().zone())} ${c.say("page.translation")}</p>
  <p id="offline" class="notice bad floats" role="alert" hidden>${c.say("page.offline")}</p>
  <p id="changed" class="notice ask floats" role="status" hidden>${c.say("page.changed")} <a href="${c.address()}">${c.say("page.show-changes")}</a></p>
</footer>
</body>
</html>
