/* Starts the page, changes its language and fits it to paper. */
/* global report, draw, drawLegend, redrawAll, forgetPlots, mountExplorer, stopPlaying */

const main = document.querySelector("main");
const pages = { [document.documentElement.lang]: main.innerHTML };
document.querySelectorAll("[data-page]").forEach((page) => (pages[page.dataset.page] = page.innerHTML));

function mount() {
  document.title = main.querySelector("h1").textContent;
  const explorer = document.getElementById("explorer");
  if (explorer) mountExplorer(explorer);
  for (const element of main.querySelectorAll("[data-chart]")) {
    const chart = report.charts[element.dataset.chart][element.dataset.number];
    drawLegend(element.parentElement.querySelector(".legend"), chart);
    draw(element, chart);
  }
}

const languages = document.querySelectorAll("[data-lang]");
for (const button of languages) {
  button.onclick = () => {
    languages.forEach((other) => other.setAttribute("aria-pressed", other === button));
    document.documentElement.lang = button.dataset.lang;
    forgetPlots();
    main.innerHTML = pages[button.dataset.lang];
    mount();
  };
}

let folded = [];

// Nothing is told of the paper's width in time to redraw, so the page takes that width first.
addEventListener("beforeprint", () => {
  stopPlaying();
  folded.push(...main.querySelectorAll("details:not([open])"));
  folded.forEach((details) => (details.open = true));
  document.body.classList.add("paper");
  redrawAll();
});

addEventListener("afterprint", () => {
  folded.forEach((details) => (details.open = false));
  folded = [];
  document.body.classList.remove("paper");
  redrawAll();
});

addEventListener("resize", redrawAll);
main.addEventListener("toggle", redrawAll, { capture: true });

mount();
