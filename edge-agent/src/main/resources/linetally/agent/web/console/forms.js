// Keeps what a person has put into a form, across Back, paging and a new sign-in. The forms work
// without this file.

const SENT = "sent";
const forms = () => [...document.querySelectorAll("form[data-draft]")];
const keyOf = (form) => `${document.body.dataset.user}\n${form.dataset.draft}`;
const draftOf = (form) => JSON.parse(sessionStorage.getItem(keyOf(form)) ?? "{}");
const fieldsOf = (form) => [...form.querySelectorAll("input[name]:not([type=hidden])")];
const isChoice = (field) => field.type === "checkbox" || field.type === "radio";

/** Whether a person has begun to fill in a form of this page. */
export function isEditing() {
  return forms().some((form) => Object.keys(draftOf(form)).length > 0);
}

/** A tick or a choice is kept with the evidence that it was made on, and holds only for that. */
function save(form) {
  const draft = draftOf(form);
  const fields = fieldsOf(form);
  fields.forEach((field) => delete draft[field.name]);
  for (const field of fields.filter((one) => (isChoice(one) ? one.checked : one.value))) {
    if (field.name !== "scope" || field.value === "all") {
      draft[field.name] = { value: field.value, on: field.dataset.on, part: field.dataset.part };
    }
  }
  sessionStorage.setItem(keyOf(form), JSON.stringify(draft));
}

function restore(form) {
  for (const [name, kept] of Object.entries(draftOf(form))) {
    const fields = fieldsOf(form).filter((field) => field.name === name);
    if (fields.length === 0 && kept.part) {
      showTickOfOtherPage(name, kept);
    }
    for (const field of fields) {
      if (isChoice(field)) {
        field.checked = field.value === kept.value && field.dataset.on === kept.on;
      } else {
        field.value = kept.value;
      }
    }
  }
  const scope = form.querySelector("[name=scope]");
  if (scope && !form.querySelector("[name=scope]:checked")) {
    scope.checked = true;
  }
  save(form);
}

/** Nothing is decided that the page does not show. */
function showTickOfOtherPage(name, { value, part }) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", name, value, checked: true });
  const label = Object.assign(document.createElement("label"), { className: "choice" });
  box.dataset.part = part;
  label.append(box, part);
  document.getElementById("elsewhere").append(label);
  document.getElementById("elsewhere").hidden = false;
}

/** After a form was taken, its draft goes. After some of its cases were decided or had changed, its ticks do. */
function settleSentForm() {
  const notice = document.getElementById("notice");
  const sent = sessionStorage.getItem(SENT);
  if (sent && notice && document.body.dataset.user) {
    if (notice.matches(".good")) {
      sessionStorage.removeItem(sent);
    } else if (notice.matches(".stale")) {
      const draft = Object.entries(JSON.parse(sessionStorage.getItem(sent) ?? "{}"));
      sessionStorage.setItem(sent, JSON.stringify(Object.fromEntries(draft.filter(([, kept]) => !kept.part))));
    }
    sessionStorage.removeItem(SENT);
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-all]")) {
    target.closest("table").querySelectorAll("[data-part]").forEach((box) => (box.checked = target.checked));
  } else if (target.matches("[type=file]")) {
    target.setCustomValidity(target.files[0]?.size > Number(target.dataset.most) ? target.dataset.tooLarge : "");
  }
  if (target.form?.dataset.draft) {
    save(target.form);
  }
});

document.addEventListener("submit", ({ target, submitter }) => {
  if (target.matches(".who")) {
    sessionStorage.clear();
  } else if (target.dataset.draft) {
    sessionStorage.setItem(SENT, keyOf(target));
  }
  if (submitter?.dataset.busy) {
    submitter.textContent = submitter.dataset.busy;
    submitter.disabled = true;
  }
});

// A page that comes back from the browser's history would be old, and its button disabled.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
if (document.body.dataset.posted === "true") {
  // Otherwise Back would ask whether to send the form again.
  history.replaceState(null, "", location.pathname === "/sign-out" ? "/" : location.href);
}
settleSentForm();
forms().forEach(restore);
