/* A form that answers as you type. It fetches the page for its new address, and copies from that
   the parts marked data-live and which fields are hidden. */
/* global remember */

const PAUSE_MS = 120;
const liveForm = document.querySelector("form[data-answers]");
const answer = document.getElementById("answer");
let latest = null;

function typed() {
  const filled = [...new FormData(liveForm)].filter(([, value]) => value !== "");
  return new URLSearchParams(filled);
}

/** Only the latest request may change the page, however late an earlier one is answered. */
async function refresh() {
  latest?.abort();
  latest = new AbortController();
  const { signal } = latest;
  answer.ariaBusy = "true";
  await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  try {
    const response = await fetch(location.href, { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    signal.throwIfAborted();
    if (response.ok) copyFrom(page);
    else showProblem((page.querySelector("main") ?? page.body).textContent);
  } catch {
    if (signal.aborted) return;
    showProblem(liveForm.dataset.unreachable);
  }
  answer.ariaBusy = "false";
}

function copyFrom(page) {
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (part.innerHTML !== fresh.innerHTML) part.replaceChildren(...fresh.childNodes);
  }
  for (const part of liveForm.querySelectorAll("[id]")) {
    const fresh = page.getElementById(part.id);
    part.hidden = fresh.hidden;
    part.ariaInvalid = fresh.ariaInvalid;
  }
}

/** In place of the answer, which is for other numbers than those in the form. */
function showProblem(text) {
  const paragraph = Object.assign(document.createElement("p"), { className: "problem", textContent: text });
  answer.replaceChildren(paragraph);
  document.getElementById("spoken").textContent = text;
}

liveForm.addEventListener("input", ({ target }) => {
  if (target.type === "file") {
    target.form.action = location.href;
    target.form.submit();
    return;
  }
  remember(typed());
  // These change the form itself.
  if (["terms", "pilot"].includes(target.name)) location.reload();
  else if (answer) refresh();
});

if (answer) liveForm.addEventListener("submit", (event) => event.preventDefault());

// The address has what was typed, whatever a page that the browser kept may show.
addEventListener("pageshow", ({ persisted }) => persisted && answer && refresh());

// A quiz's answer that could not be read is asked again.
if (!answer) addEventListener("load", () => liveForm.querySelector('[aria-invalid="true"]')?.focus());
