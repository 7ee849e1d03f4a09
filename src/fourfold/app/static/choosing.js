/* Keeps the form consistent as it is filled in, and keeps it in the address. */
/* global remember */

const choosing = document.getElementById("choosing");
const ticks = (option) => [...choosing.querySelectorAll(`[type=checkbox][name=${option}]`)];

/** A new true label has other classes, and the old choice must not happen to fit one. */
function listClasses() {
  const { y_true: truth, pos_label: positive } = choosing.elements;
  const classes = new Map(Object.entries(JSON.parse(choosing.dataset.classes))).get(truth.value) ?? [];
  positive.replaceChildren(positive.options[0], ...classes.map((name) => new Option(name, name)));
  positive.value = "";
}

/** A column has one role. */
function untickOthers({ name, value }) {
  for (const box of [...ticks("y_score"), ...ticks("y_pred")]) {
    if (box.value === value && box.name !== name) box.checked = false;
  }
}

function showFieldsOfScores() {
  for (const box of [...ticks("y_score"), ...ticks("y_pred")]) {
    box.disabled = box.value === choosing.elements.y_true.value && !box.checked;
  }
  const scores = new Set(ticks("y_score").filter((box) => box.checked).map((box) => box.value));
  ticks("lower_is_positive").forEach((box) => (box.disabled = !scores.has(box.value)));
  for (const label of choosing.querySelectorAll("[data-score]")) {
    label.hidden = label.control.disabled = !scores.has(label.dataset.score) || "never" in label.dataset;
  }
}

function addEmptyLine(input) {
  if (!input.value || input.nextElementSibling?.matches("input")) return;
  const empty = Object.assign(input.cloneNode(), { value: "" });
  empty.removeAttribute("id");
  input.after(empty);
}

function keep() {
  const query = new URLSearchParams([...new FormData(choosing)].filter(([, text]) => text));
  remember(query);
  const opener = document.getElementById("opening");
  opener.action = `${opener.action.split("?")[0]}?${query}`;
  return query;
}

/** The navigation must not lead to the results of another file or of other choices. */
function linkResults(query) {
  sessionStorage.setItem("results", query);
  document.querySelector("[data-screen=results]").search = query;
}

if (choosing) {
  choosing.addEventListener("input", ({ target }) => {
    if (target.name === "y_true") listClasses();
    if (["y_true", "y_score", "y_pred"].includes(target.name)) untickOthers(target);
    if ("repeats" in target.dataset) addEmptyLine(target);
    showFieldsOfScores();
    linkResults(keep());
  });
  showFieldsOfScores();
  const linkAsItStands = () => linkResults(new URL(document.getElementById("opening").action).search);
  linkAsItStands();
  addEventListener("pageshow", linkAsItStands);
}
