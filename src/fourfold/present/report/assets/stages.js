/*
 * The explorer's charts. Each is drawn once, as two layers. A move of the slider only changes
 * where the front layer is clipped and where the marker stands, so it is never slow.
 */
/* global say, draw, drawLegend */
/* exported drawStage, moveMarker, onPointing */

const MARGIN = { l: 50, r: 14, t: 4, b: 42 };
const SLOP_PIXELS = 8; // a finger that moves less is tapping

const share = (axis, value) => (value - axis.span[0]) / (axis.span[1] - axis.span[0]);
const chartIn = (figure, model) => model.charts?.[figure.dataset.stage];
const marksOf = (chart) => chart.marks ?? chart.series.at(-1);

function drawStage(figure, model) {
  const chart = chartIn(figure, model);
  figure.hidden = !chart;
  if (!chart) return;
  const { series } = chart;
  const margin = chart.cuts ? { ...MARGIN, l: 26 } : MARGIN;
  const [back, front] = chart.cuts
    ? [series, series.map((area, i) => ({ ...area, colour: chart.flagged[i] }))]
    : [[series[0], { ...series[1], opacity: 0.15 }], [series[1]]];
  draw(figure.querySelector(".back"), { ...chart, series: back }, { margin, upright: Boolean(chart.cuts) });
  draw(figure.querySelector(".front"), { ...chart, series: front }, { margin, bare: true });
  Object.entries(margin).forEach(([side, size]) => figure.style.setProperty(`--${side}`, `${size}px`));
  if (chart.cuts) figure.querySelector("[data-note]").textContent = say(chart.note);
  else drawLegend(figure.querySelector(".legend"), { series: series.toReversed() });
}

function moveMarker(figure, model, stop) {
  const chart = chartIn(figure, model);
  figure.style.setProperty("--x", share(chart.x, (chart.cuts ?? marksOf(chart).x)[stop]));
  if (chart.cuts) {
    // A bar that the threshold crosses may lie all on one side, so an empty cell's region is hidden.
    figure.dataset.empty = Object.keys(chart.empty).filter((cell) => chart.empty[cell].includes(stop)).join(" ");
    return;
  }
  figure.style.setProperty("--y", share(chart.y, marksOf(chart).y[stop]));
  const noPrecision = figure.dataset.stage === "pr" && stop in (model.metrics.precision.reasons ?? {});
  figure.querySelector(".marker").hidden = noPrecision;
}

function nearestStop(chart, box, event) {
  const [x, y] = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  const marks = marksOf(chart);
  const distances = chart.cuts
    ? chart.cuts.map((cut) => Math.abs(share(chart.x, cut) - x))
    : marks.x.map((value, i) => Math.hypot(share(chart.x, value) - x, share(chart.y, marks.y[i]) - y));
  return distances.indexOf(Math.min(...distances));
}

/**
 * Calls `goTo` with the stop that a click, a tap or a drag points at, and `done` when it ends.
 * A finger that sets off up or down is scrolling the page, and points at nothing.
 */
function onPointing(figure, currentModel, goTo, done) {
  const stage = figure.querySelector(".stage");
  const follow = (event) => goTo(nearestStop(chartIn(figure, currentModel()), box, event));
  let start = null;
  let box = null; // measured once, since numbers above may wrap and nudge the chart
  let gesture = null; // "tap", until it proves to be a "drag" or a "scroll"
  stage.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    stage.setPointerCapture(event.pointerId);
    start = event;
    box = figure.querySelector(".field").getBoundingClientRect();
    gesture = event.pointerType === "mouse" ? "drag" : "tap";
    if (gesture === "drag") follow(event);
  };
  stage.onpointermove = (event) => {
    if (event.pointerId !== start?.pointerId) return;
    const [across, down] = [Math.abs(event.clientX - start.clientX), Math.abs(event.clientY - start.clientY)];
    if (gesture === "tap" && Math.hypot(across, down) > SLOP_PIXELS) gesture = across > down ? "drag" : "scroll";
    if (gesture === "drag") follow(event);
  };
  stage.onpointerup = (event) => {
    if (event.pointerId !== start?.pointerId) return;
    if (gesture === "tap") follow(event);
    if (gesture !== "scroll") done();
    start = null;
  };
  stage.onpointercancel = () => (start = null);
}
