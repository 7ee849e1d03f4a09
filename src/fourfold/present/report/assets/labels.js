/* The words on a chart: its legend, its long labels, and what the pointer is told. */
/* global report */
/* exported say, withLook, literal, wrapped, hoverTexts, drawLegend */

/** The words at this place, in the page's language. */
function say(place) {
  return report.words[document.documentElement.lang][place];
}

const withLook = (series) => ({ ...report.usualLook, ...series });

/** plotly.js reads some HTML in its text, so a user's name must be escaped to stay text. */
function literal(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const ruler = document.createElement("canvas").getContext("2d");

/** The text in lines no wider than `width`. It breaks between words, or within one that is too long. */
function wrapped(text, width, font) {
  ruler.font = font;
  const fits = (some) => ruler.measureText(some.trimEnd()).width <= width;
  const lines = [""];
  for (const piece of text.split(/(?<=[\s_])|(?=（)/).flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (fits(lines.at(-1) + piece)) lines.push(lines.pop() + piece);
    else lines.push(piece);
  }
  return lines;
}

/** Three decimals, or as many more as keep it from looking like 0 or 1. */
function figureText(value) {
  const gap = Math.min(Math.abs(value), Math.abs(1 - value)) || 1;
  const places = Math.abs(value) >= 10 ? 1 : Math.max(3, 1 - Math.floor(Math.log10(gap)));
  return value.toFixed(Math.min(places, 12));
}

/** For each point: the series' own hint, or else its name and its coordinates by their titles. */
function hoverTexts(chart, series) {
  if (series.hints) return series.hints.map((hint) => [typeof hint === "string" ? hint : say(hint)]);
  const name = "name" in series ? [say(series.name)] : [];
  const reading = (axis, value, i, hasInterval) => {
    const ends = hasInterval ? [series.low[i], series.high[i]] : [null];
    const interval = ends.includes(null) ? "" : ` [${ends.map(figureText).join(", ")}]`;
    return `${axis.title === null ? "" : `${say(axis.title)}: `}${figureText(value)}${interval}`;
  };
  return series.x.map((x, i) => {
    if (x === null || series.y[i] === null) return [];
    if (series.kind === "ranges") return [...name, reading({ title: null }, x, i, true)];
    return [...name, reading(chart.x, x, i, false), reading(chart.y, series.y[i], i, "low" in series)];
  });
}

/** The legend is HTML, which wraps on a narrow screen where plotly's would cover the chart. */
function drawLegend(list, chart) {
  const items = chart.series.filter((series) => "name" in series).map(withLook).map((series) => {
    const item = document.createElement("li");
    const isLine = series.kind === "line" || series.kind === "steps";
    const key = item.appendChild(document.createElement("i"));
    key.className = isLine ? "stroke" : `symbol ${series.marker}`;
    let end = 0;
    const bands = series.dash.map((length, i) => {
      end += length * series.width;
      return `${i % 2 ? "transparent" : series.colour} 0 ${end}px`;
    });
    const dashed = isLine && bands.length;
    key.style.background = dashed ? `repeating-linear-gradient(90deg, ${bands})` : series.colour;
    item.append(say(series.name));
    return item;
  });
  list.replaceChildren(...items);
}
