// Goes on with a search, step by step, until it has a page of results or is stopped. Without this
// file, a link takes each step.

const PAGE = 50;
const more = document.getElementById("more");
const rows = document.querySelector("#results tbody");
let stopped;

async function search(wanted) {
  const link = more.querySelector("a");
  const stop = more.querySelector("button");
  stopped = new AbortController();
  link.hidden = true;
  stop.hidden = false;
  try {
    while (!more.hidden && rows.children.length < wanted) {
      const answer = await fetch(link.href, { headers: { "X-Refresh": "1" }, signal: stopped.signal });
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      rows.append(...[...page.querySelector("#results tbody").children].filter((row) => !document.getElementById(row.id)));
      document.getElementById("results").hidden = rows.children.length === 0;
      more.hidden = !page.getElementById("more");
      document.getElementById("nothing").hidden = !more.hidden || rows.children.length > 0;
      if (!more.hidden) {
        link.href = page.querySelector("#more a").href;
        more.querySelector("progress").value = page.querySelector("#more progress").value;
      }
    }
    document.getElementById("offline").hidden = true;
  } catch {
    document.getElementById("offline").hidden = stopped.signal.aborted;
  }
  link.hidden = false;
  stop.hidden = true;
}

if (more) {
  more.querySelector("button").addEventListener("click", () => stopped.abort());
  more.querySelector("a").addEventListener("click", (event) => {
    event.preventDefault();
    search(rows.children.length + PAGE);
  });
  search(PAGE);
}
