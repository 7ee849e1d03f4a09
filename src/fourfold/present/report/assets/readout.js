/* The matrix, the metrics and the formula at one stop. Python has worded every number. */
/* global report, say */
/* exported showMatrix, showNumbers, showMetric, showNearby */

const ROLES = ["numerator", "denominator", "used"];

/** A column that never changes has one entry. */
function at(column, stop) {
  return column[stop] ?? column[0];
}

const aboutOf = (row) => document.getElementById(`about-${row.dataset.metric}`);

function copyFormula(root) {
  root.querySelector("#nearby .formula").replaceWith(root.querySelector(".about .shown .formula").cloneNode(true));
}

function showMatrix(root, swapped) {
  const layout = root.querySelectorAll("template.layout")[Number(swapped)];
  root.querySelector("#matrix").replaceChildren(layout.content.cloneNode(true));
  root.querySelector("#swap").setAttribute("aria-pressed", swapped);
  root.classList.toggle("swapped", swapped);
}

/** Fills in a metric's row, and returns what its formula comes to. */
function showReading(root, row, { texts, reasons = {}, gauge = {} }, stop) {
  const reason = stop in reasons ? say(reasons[stop]) : "";
  const [figure, ...ends] = texts.split("|")[stop].split(" ");
  const value = reason ? root.dataset.undefined : figure;
  row.querySelector("b").textContent = value;
  row.querySelector("small").textContent = ends.length ? `[${ends.join(", ")}]` : "";
  row.title = reason;
  row.classList.toggle("undefined", Boolean(reason));
  for (const length of ["at", "below", "above"]) row.style.setProperty(`--${length}`, at(gauge[length] ?? [0], stop));
  return reason ? `${value} (${reason})` : value;
}

function showNumbers(root, model, stop) {
  for (const element of root.querySelectorAll("[data-count]")) {
    element.textContent = at(model.counts[element.dataset.count], stop);
  }
  for (const element of root.querySelectorAll("[data-rescaled]")) {
    element.textContent = at(model.rescaled[element.dataset.rescaled], stop);
  }
  for (const row of root.querySelectorAll("[data-metric]")) {
    const outcome = showReading(root, row, model.metrics[row.dataset.metric], stop);
    const formula = aboutOf(row).querySelector("[data-from]");
    const { blanks } = report.formulas[row.dataset.metric];
    const filled = blanks.replace(/\{(\w+)\}/g, (_, cell) => at(model[formula.dataset.from][cell], stop));
    formula.textContent = `= ${filled} = ${outcome}`;
  }
  copyFormula(root);
}

/** Explains one metric. With `lit`, its cells also stand out from the rest. */
function showMetric(root, key, lit, isPinned) {
  const nearby = root.querySelector("#nearby");
  for (const row of root.querySelectorAll("[data-metric]")) {
    const shown = row.dataset.metric === key;
    row.setAttribute("aria-pressed", shown && isPinned);
    [row, aboutOf(row)].forEach((element) => element.classList.toggle("shown", shown));
    if (shown && isPinned && nearby.previousElementSibling !== row) row.after(nearby);
  }
  const { roles } = report.formulas[key];
  for (const cell of root.querySelectorAll("[data-lit]")) {
    ROLES.forEach((role) => cell.classList.toggle(role, lit && Boolean(roles[role]?.includes(cell.dataset.lit))));
  }
  root.classList.toggle("lit", lit);
  nearby.hidden = !isPinned;
  copyFormula(root);
}

/** On a phone the matrix is out of sight, so a small copy opens under the metric that was tapped. */
function showNearby(root, row) {
  const nearby = root.querySelector("#nearby");
  if (!nearby.offsetParent) return;
  row.style.scrollMarginTop = `${root.querySelector(".controls")?.offsetHeight ?? 0}px`;
  [nearby, row].forEach((element) => element.scrollIntoView({ block: "nearest" }));
}
