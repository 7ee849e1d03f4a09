/* Draws a chart's description with plotly.js. Text and grid take their colours from the CSS. */
/* global Plotly, say, withLook, literal, wrapped, hoverTexts */
/* exported report, draw, redrawAll, forgetPlots */

const report = JSON.parse(document.getElementById("report-data").textContent);

const TEXT_PIXELS = 11; // 8 pt on paper is 10.7
const LINE_PIXELS = 15;
const AXIS_PIXELS = 70; // what the lower axis and its title take
const LABELS_SHARE = 0.4; // of a chart's width, for the names of its rows

const fontOf = (element) => `${TEXT_PIXELS}px ${getComputedStyle(element).fontFamily}`;
const inLines = (lines) => lines.map(literal).join("<br>");

function dashes(series) {
  return series.dash.map((length) => `${length * series.width}px`).join(",");
}

function errorBars(series, values) {
  return {
    array: series.high.map((high, i) => (high === null ? null : high - values[i])),
    arrayminus: series.low.map((low, i) => (low === null ? null : values[i] - low)),
    color: series.colour,
    thickness: 1.6,
    width: 0,
  };
}

function traceOf(series) {
  const { kind, x, y, colour: color, opacity, width } = series;
  const trace = { type: "scatter", mode: "lines", x, y, opacity };
  if (kind === "area") return { ...trace, fill: "toself", fillcolor: color, line: { width: 0 } };
  if (kind === "line" || kind === "steps") {
    const shape = kind === "steps" ? "vh" : "linear";
    return { ...trace, line: { color, width, shape, dash: dashes(series) || "solid" } };
  }
  Object.assign(trace, { mode: "markers", marker: { color, size: 9, symbol: series.marker } });
  if (kind === "ranges") return { ...trace, error_x: errorBars(series, x) };
  return series.low ? { ...trace, error_y: errorBars(series, y) } : trace;
}

function hoverOf(chart, series, isStill) {
  const isGuide = series.kind === "line" && series.x.length === 2 && !series.hints;
  if (isStill || isGuide || series.kind === "area") return { hoverinfo: "skip" };
  return { hoverinfo: "text", hovertext: hoverTexts(chart, series).map(inLines) };
}

/** The names of a chart's rows, each in as many lines as it needs. */
function rowNames(element, { y }, options) {
  const room = options.margin ? Infinity : LABELS_SHARE * element.clientWidth;
  return y.ticks?.names.map((name) => wrapped(say(name), room, fontOf(element))) ?? [];
}

function axisOf(axis, options, titleLines) {
  const layout = {
    type: axis.log ? "log" : "linear",
    range: axis.log ? axis.span.map(Math.log10) : [...axis.span],
    showgrid: Boolean(axis.grid),
    zeroline: false,
    automargin: !options.margin,
    visible: !options.bare,
    ticklabelstandoff: 4,
    nticks: 7,
    tickvals: axis.ticks?.at,
    ticktext: axis.ticks?.names.map((name) => literal(say(name))),
  };
  if (axis.title !== null) {
    layout.title = { text: inLines(titleLines(say(axis.title))), standoff: 8, font: { size: TEXT_PIXELS } };
  }
  return layout;
}

function layoutOf(element, chart, options) {
  const [width, height] = [element.clientWidth, element.clientHeight];
  const within = (room) => (text) => wrapped(text, options.margin ? Infinity : room, fontOf(element));
  const names = rowNames(element, chart, options);
  const across = names.length ? (1 - LABELS_SHARE) * width : width - AXIS_PIXELS;
  return {
    width,
    height,
    margin: options.margin ?? { l: 10, r: 18, t: 6, b: 10 },
    xaxis: { ...axisOf(chart.x, options, within(across)), tickangle: 0, nticks: across < 240 ? 4 : 7 },
    yaxis: {
      ...axisOf(chart.y, options, within(height - AXIS_PIXELS)),
      ticktext: names.map(inLines),
      tickangle: options.upright ? -90 : 0,
    },
    font: { family: getComputedStyle(element).fontFamily, size: TEXT_PIXELS },
    hoverlabel: { align: "left", font: { size: TEXT_PIXELS } },
    // Where there is a touch screen, a drag must scroll the page, and not zoom a chart.
    dragmode: matchMedia("(any-pointer: coarse)").matches ? false : "zoom",
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: false,
  };
}

const drawn = new Map();
const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => paint(target)));

/** A chart grows until the names of its rows stand clear of one another. */
function makeRoom(element) {
  const { chart, options } = drawn.get(element);
  if (options.margin || !element.clientWidth) return;
  const names = rowNames(element, chart, options);
  const tallest = Math.max(0, ...names.map((lines) => lines.length));
  element.style.minHeight = tallest > 1 ? `${AXIS_PIXELS + names.length * (tallest * LINE_PIXELS + 4)}px` : "";
}

function paint(element) {
  const job = drawn.get(element);
  const size = `${element.clientWidth} ${element.clientHeight}`;
  if (!job || !element.clientWidth || !element.clientHeight || job.size === size) return;
  job.size = size;
  const { chart, options } = job;
  const staticPlot = Boolean(options.margin);
  const traces = chart.series.map(withLook).map((one) => ({ ...traceOf(one), ...hoverOf(chart, one, staticPlot) }));
  const config = { staticPlot, displayModeBar: false, showTips: false, typesetMath: false };
  Plotly.react(element, traces, layoutOf(element, chart, options), config);
}

/** Shows the chart, again at every new size. With a fixed `margin` it is a still picture. */
function draw(element, chart, options = {}) {
  drawn.set(element, { chart, options });
  makeRoom(element);
  resizes.unobserve(element);
  resizes.observe(element);
}

function redrawAll() {
  drawn.forEach((_, element) => makeRoom(element));
  drawn.forEach((_, element) => paint(element));
}

function forgetPlots() {
  resizes.disconnect();
  drawn.forEach((_, element) => Plotly.purge(element));
  drawn.clear();
}
