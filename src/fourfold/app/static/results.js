/* The buttons that download a file, and those that copy the command and the Python. */

const saving = document.getElementById("saving");

/** Figures take seconds, so the page says that it is busy. Returns what went wrong, if anything. */
async function download(button) {
  const answer = await fetch(`${button.formAction}?${new URLSearchParams(new FormData(saving))}`);
  if (!answer.ok) return new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main").textContent;
  const href = URL.createObjectURL(await answer.blob());
  Object.assign(document.createElement("a"), { href, download: button.dataset.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return "";
}

saving.onsubmit = async (event) => {
  event.preventDefault();
  const button = event.submitter;
  if (button.ariaBusy) return;
  const line = saving.querySelector("[role=status]");
  [button.ariaBusy, line.textContent] = ["true", saving.dataset.making];
  const problem = await download(button).catch(() => saving.dataset.lost);
  button.ariaBusy = null;
  if (problem || !saving.querySelector("[aria-busy]")) line.textContent = problem;
};

for (const button of document.querySelectorAll("[data-copy]")) {
  const words = button.textContent;
  button.onblur = () => (button.textContent = words);
  button.onclick = async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = button.dataset.copied;
  };
}
