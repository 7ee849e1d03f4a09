/* Takes a file that is chosen or dropped, or cells that are pasted anywhere on the page. */

const opening = document.getElementById("opening");
const another = document.getElementById("another");

function showOpening(isShown) {
  if (!another) return;
  another.setAttribute("aria-expanded", isShown);
  document.getElementById("others").hidden = !isShown;
}

function refuse(text) {
  showOpening(true);
  opening.reset();
  Object.assign(opening.querySelector(".problem"), { textContent: text, hidden: false }).scrollIntoView();
}

function sendFile(files) {
  if (files.length !== 1) return refuse(opening.dataset.notOne);
  opening.elements.file.files = files;
  opening.requestSubmit();
}

opening.onsubmit = (event) => {
  const { file, cells } = opening.elements;
  if ((file.files[0]?.size ?? 0) + new Blob([cells.value]).size > opening.dataset.limit) {
    event.preventDefault();
    refuse(opening.dataset.tooLarge);
  } else {
    document.body.setAttribute("aria-busy", true);
  }
};
opening.elements.file.onchange = ({ target }) => target.files.length && opening.requestSubmit();
document.getElementById("corrected")?.addEventListener("click", () => opening.elements.file.click());
another?.addEventListener("click", () => showOpening(another.getAttribute("aria-expanded") === "false"));

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (event.dataTransfer.items[0]?.webkitGetAsEntry()?.isDirectory) refuse(opening.dataset.notOne);
  else sendFile(event.dataTransfer.files);
});

// A spreadsheet copies a picture of the cells too, so the text comes first.
addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  const isForAField = event.target !== opening.elements.cells && event.target.matches?.("input:not([type]), textarea");
  if (isForAField || !/\t.*\n./s.test(text)) return;
  event.preventDefault();
  opening.elements.cells.value = text;
  opening.requestSubmit();
});

addEventListener("pageshow", () => {
  document.body.removeAttribute("aria-busy");
  opening.reset();
});
