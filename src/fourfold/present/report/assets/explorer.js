/* The threshold explorer: what has been chosen, and the controls that change it. */
/* global report, say, drawStage, moveMarker, onPointing, showMatrix, showNumbers, showMetric, showNearby */
/* exported mountExplorer, stopPlaying */

const SWEEP_MILLISECONDS = 7000;

// This outlives the page, which is replaced when the language changes. Stop 0 is the strictest.
const state = {
  model: document.querySelector("#model [selected]")?.index ?? 0,
  stop: null,
  landmark: "chosen", // the last one pressed, which alone is lit if others share its stop
  metric: document.querySelector("[data-first-metric]")?.dataset.firstMetric ?? "recall", // a lesson may name one
  isPinned: false, // whether the metric was clicked, and so stays when the pointer leaves it
  swapped: false,
};
let root = null;
let sweep = null; // while it plays: the next frame, and the stop to return to

const current = () => report.models[state.model];
const lastStop = () => current().thresholds.length - 1;
const part = (selector) => root.querySelector(selector);
const parts = (selector) => root.querySelectorAll(selector);

/** The slider runs the way the scores do. This turns a stop into its position, and back. */
const onSlider = (place) => (current().lower ? place : lastStop() - place);

function showThreshold(stop) {
  const { thresholds, worded, strict, rule } = current();
  // A strict threshold carries its own sign, and so does one in words, such as a grade.
  const sign = strict.includes(stop) || stop in worded ? "" : rule;
  const text = stop in worded ? say(worded[stop]) : thresholds[stop];
  part("[data-rule]").textContent = sign;
  part("[data-threshold]").textContent = text;
  part("output").style.setProperty("--digits", text.length);
  part("#threshold").value = onSlider(stop);
  part("#threshold").setAttribute("aria-valuetext", `${sign} ${text}`);
}

function showLandmark(stop) {
  const buttons = [...parts("[data-jump]")];
  const here = buttons.filter((button) => !button.hidden && current().named[button.dataset.jump] === stop);
  const lit = here.find((button) => button.dataset.jump === state.landmark) ?? here[0];
  buttons.forEach((button) => button.setAttribute("aria-pressed", button === lit));
}

function showStop(stop) {
  state.stop = stop;
  const model = current();
  showNumbers(root, model, stop);
  if (!model.thresholds) return;
  showThreshold(stop);
  part("#why").textContent = stop === model.named.chosen ? say(model.why) : part("#why").dataset.elsewhere;
  showLandmark(stop);
  parts("[data-stage]:not([hidden])").forEach((figure) => moveMarker(figure, model, stop));
}

function showModel() {
  const { thresholds, lower, named, charts, counts } = current();
  root.classList.toggle("fixed", !thresholds);
  root.classList.toggle("lower", Boolean(lower));
  root.classList.toggle("curveless", !charts?.roc);
  root.classList.toggle("one-curve", Boolean(charts?.roc && !charts.pr));
  parts("[data-stage]").forEach((figure) => drawStage(figure, current()));
  const isOffered = (name) => name in named && !(name === "chosen" && named.chosen === named.default);
  parts("[data-jump]").forEach((button) => (button.hidden = !isOffered(button.dataset.jump)));
  root.style.setProperty("--digits", Math.max(counts.positives[0].length, counts.negatives[0].length));
  if (thresholds) part("#threshold").max = lastStop();
  if (part("#model")) {
    part("#model").selectedIndex = state.model;
    part(".name").textContent = part("#model").selectedOptions[0].textContent;
  }
  showStop(state.stop ?? named.chosen);
}

/** Playing is only a demonstration, so the threshold goes back to where it was. */
function stopPlaying() {
  if (!sweep) return;
  cancelAnimationFrame(sweep.frame);
  root.classList.remove("playing");
  showStop(sweep.from);
  sweep = null;
}

function play() {
  let start = null;
  function step(now) {
    start ??= now;
    const done = (now - start) / SWEEP_MILLISECONDS;
    if (done >= 1) return stopPlaying();
    showStop(Math.floor(done * (lastStop() + 1)));
    sweep.frame = requestAnimationFrame(step);
  }
  root.classList.add("playing");
  sweep = { from: state.stop, frame: requestAnimationFrame(step) };
}

function goTo(stop) {
  stopPlaying();
  showStop(stop);
}

function wireThreshold() {
  const slider = part("#threshold");
  slider.oninput = () => goTo(onSlider(slider.valueAsNumber));
  part("#play").onclick = () => (sweep ? stopPlaying() : play());
  for (const button of parts("[data-jump]")) {
    button.onclick = () => {
      state.landmark = button.dataset.jump;
      goTo(current().named[state.landmark]);
    };
  }
  const handOverToKeys = () => slider.focus({ preventScroll: true });
  parts("[data-stage]").forEach((figure) => onPointing(figure, current, goTo, handOverToKeys));
}

function explain(key, lit) {
  state.metric = key;
  showMetric(root, key, lit || state.isPinned, state.isPinned);
}

function wireMetric(row) {
  const key = row.dataset.metric;
  row.onpointermove = (event) => event.pointerType === "mouse" && !state.isPinned && explain(key, true);
  row.onfocus = () => row.matches(":focus-visible") && !state.isPinned && explain(key, true);
  row.onpointerleave = row.onblur = () => explain(state.metric, Boolean(part("[data-metric]:focus-visible")));
  row.onclick = () => {
    state.isPinned = !(state.isPinned && state.metric === key);
    explain(key, false);
    showNearby(root, row);
  };
}

function showLayout() {
  showMatrix(root, state.swapped);
  explain(state.metric, false);
}

function mountExplorer(section) {
  stopPlaying();
  root = section;
  showLayout();
  parts("[data-metric]").forEach(wireMetric);
  if (part("#threshold")) wireThreshold();
  part("#swap").onclick = () => {
    state.swapped = !state.swapped;
    showLayout();
    showStop(state.stop);
  };
  part("#model")?.addEventListener("change", ({ target }) => {
    stopPlaying();
    Object.assign(state, { model: target.selectedIndex, stop: null, landmark: "chosen" });
    showModel();
  });
  showModel();
}
