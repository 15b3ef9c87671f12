// Keeps a page current. It changes only what differs, and nothing under a person's hand.

import { isEditing } from "./forms.js";

const main = document.getElementById("main");
const show = (id, shown) => (document.getElementById(id).hidden = !shown);

/** In milliseconds: how long after a movement nothing shifts, and how long good news stays. */
const QUIET = 1500;
const NOTICE = 10000;

let pressed = false;
let activeAt = -QUIET;
for (const type of ["pointerdown", "pointerup", "pointercancel", "pointermove", "keydown"]) {
  addEventListener(type, (event) => {
    pressed = event.buttons > 0;
    activeAt = performance.now();
  });
}
addEventListener("blur", () => (pressed = false));

const isTouched = () => pressed || performance.now() - activeAt < QUIET || main.querySelector("button:disabled");
const sameKind = (old, fresh) => old.nodeName === fresh.nodeName && old.id === fresh.id;

/** Makes an element like its fresh copy. What stays keeps its focus, and what was typed into it. */
function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) {
      old.nodeValue = fresh.nodeValue;
    }
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name !== "open" && old.getAttribute(name) !== fresh.getAttribute(name)) {
      fresh.hasAttribute(name) ? old.setAttribute(name, fresh.getAttribute(name)) : old.removeAttribute(name);
    }
  }
  const left = [...old.childNodes];
  const children = [...fresh.childNodes].map((child) => {
    // Loose text and white space match only in place, so that they never skip over an element.
    const at = child.nodeType === Node.ELEMENT_NODE ? left.findIndex((one) => sameKind(one, child)) : 0;
    if (!left[at] || !sameKind(left[at], child)) {
      return child;
    }
    left.splice(0, at).forEach((gone) => gone.remove());
    update(left[0], child);
    return left.shift();
  });
  left.forEach((gone) => gone.remove());
  children.forEach((child, at) => old.childNodes[at] === child || old.insertBefore(child, old.childNodes[at] ?? null));
}

function apply(page) {
  const fresh = page.getElementById("main");
  const selected = !getSelection().isCollapsed && main.contains(getSelection().anchorNode);
  if (page.getElementById("cases")) {
    update(document.getElementById("cases"), page.getElementById("cases"));
  }
  if (main.dataset.version === "waiting" && fresh.dataset.version !== "waiting") {
    location.reload();
  } else if (isEditing() || (selected && fresh.textContent !== main.textContent)) {
    // A decision stays on the evidence that the person has seen.
    show("changed", !isEditing() || fresh.dataset.version !== main.dataset.version);
  } else if (!isTouched() && !selected) {
    update(main, fresh);
    show("changed", false);
    if (performance.now() > NOTICE * (document.querySelector("#notice.good") ? 1 : 6)) {
      document.getElementById("notice")?.remove();
    }
  }
}

async function refresh() {
  try {
    const answer = await fetch(location.href, { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(10000) });
    if (answer.redirected) {
      // The session has ended. Whoever is typing hears of that on sending, and loses nothing.
      if (!isEditing()) {
        location.reload();
      }
    } else if (answer.status < 500 || main.dataset.version === "waiting") {
      apply(new DOMParser().parseFromString(await answer.text(), "text/html"));
    }
    show("offline", answer.status >= 500);
  } catch {
    show("offline", true);
  }
  schedule();
}

function schedule() {
  if (main.dataset.refresh > 0) {
    setTimeout(refresh, main.dataset.refresh * 1000);
  }
}

schedule();
