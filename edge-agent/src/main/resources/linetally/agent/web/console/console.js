"use strict";
// Comforts only: every page and form works without this file.

const main = document.getElementById("main");
const offline = document.getElementById("offline");
const CONTROLS = "a, button, input, select, summary, [tabindex]";

/** Replaces the content with the page's present one, and leaves the keyboard where it was. */
async function refresh() {
  try {
    const answer = await fetch(location.href, { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(10000) });
    if (answer.redirected) {
      location.reload();
      return;
    }
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const fresh = page.getElementById("main");
    const focused = [...main.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
    main.dataset.refresh = answer.status === 503 ? main.dataset.refresh : fresh.dataset.refresh;
    if (fresh.innerHTML !== main.innerHTML) {
      main.replaceChildren(...fresh.childNodes);
      main.querySelectorAll(CONTROLS)[focused]?.focus({ preventScroll: true });
    }
    document.getElementById("cases")?.replaceWith(page.getElementById("cases"));
    offline.hidden = true;
  } catch {
    offline.hidden = false;
  }
  schedule();
}

function schedule() {
  if (main.dataset.refresh > 0) {
    setTimeout(refresh, main.dataset.refresh * 1000);
  }
}

schedule();

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-all]")) {
    target.form.querySelectorAll("[name=case]").forEach((box) => (box.checked = target.checked));
  }
});

document.addEventListener("submit", ({ submitter }) => {
  if (submitter?.dataset.busy) {
    submitter.textContent = submitter.dataset.busy;
    submitter.disabled = true;
  }
});

// A page that comes back from the browser's history would still have its button disabled.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
