// Fills the flight report's plots. The page holds every fix, and draws as many as a view can show.
"use strict";

const flight = readData(document.getElementById("flight"));
const trackPlot = document.getElementById("track");
const timePlots = plots.filter((plot) => plot !== trackPlot);

const FIX_COUNT = flight.time.length;
const LEAST_SPAN_M = 4;
const MOST_LONE_FIXES = 3; // a line through so few may be shorter than a pixel
const USUAL_ACCURACY_M = [1, 5];
const TICK_STEPS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const TICK_PX = 64;

// `start` and `end` are times, `first` and `last` the fixes drawn, and `event` the one chosen.
const view = { start: 0, end: 0, first: 0, last: FIX_COUNT - 1, event: -1, ranges: null, map: false };
let drawing = 0;

const columns = { time: flight.time };
for (const [name, { values, rows, like }] of Object.entries(flight.columns)) {
  columns[name] = !rows ? values : like ? Float64Array.from(columns[like]) : new Float64Array(FIX_COUNT).fill(NaN);
  rows?.forEach((fix, at) => (columns[name][fix] = values[at]));
}
// Two fixes are joined only if no gap lies between them.
const gapsBefore = new Int32Array(FIX_COUNT);
for (const fix of flight.gaps) gapsBefore[fix + 1] = 1;
for (let fix = 1; fix < FIX_COUNT; fix++) gapsBefore[fix] += gapsBefore[fix - 1];

function firstAtOrAfter(time) {
  let [low, high] = [0, FIX_COUNT - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (flight.time[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

function span(first, last) {
  return Int32Array.from({ length: last - first + 1 }, (_, at) => first + at);
}

function stopwatch(time, digits) {
  const whole = Number(time.toFixed(digits));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const seconds = (whole % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${seconds}` : `${minutes}:${seconds}`;
}

// The part of a plot that lies inside its axes, in pixels from the plot's corner.
function areaOf(plot) {
  const { l, r, t, b } = plot.layout.margin;
  return { left: l, top: t, width: plot.clientWidth - l - r, height: plot.clientHeight - t - b };
}

// Puts -1, which has no position and so breaks a line, at each gap.
function withBreaks(fixes) {
  return Array.from(fixes).flatMap((fix, at) => (at && gapsBefore[fix] !== gapsBefore[fixes[at - 1]] ? [-1, fix] : fix));
}

function fixesOf({ x, y, mark, whole }, shown) {
  const [xs, ys] = [columns[x], columns[y]];
  if (mark) {
    const marked = shown.filter((fix) => flight.marks[fix] & mark && !Number.isNaN(ys[fix]));
    return thinMarkers(marked, xs, ys, ...(x === "time" ? [[view.start, view.end], extent(marked, ys)] : view.ranges));
  }
  if (x === "time") return withBreaks(thinSeries(shown, ys));
  const all = whole ? (shown.length < FIX_COUNT ? span(0, FIX_COUNT - 1) : []) : shown;
  return withBreaks(thinPath(all, xs, ys, ...view.ranges, (fix) => flight.marks[fix]));
}

function fillEvents(trace) {
  const events = flight.events.filter(({ kind, start, end }) => kind === trace.meta.kind && end >= view.start && start <= view.end);
  trace.x = events.flatMap(({ start, end }) => [start, end, NaN]);
  trace.y = events.flatMap(() => [trace.meta.row, trace.meta.row, NaN]);
}

function loneFixes(line, ys) {
  const pieces = [[]];
  for (const fix of line) Number.isFinite(ys[fix]) ? pieces.at(-1).push(fix) : pieces.push([]);
  return pieces.filter((piece) => piece.length <= MOST_LONE_FIXES).flat();
}

// A trace of lone fixes follows the line that they belong to.
function fill(plot, shown) {
  let line = [];
  for (const trace of plot.data) {
    if (trace.meta.kind) {
      fillEvents(trace);
      continue;
    }
    const [xs, ys] = [columns[trace.meta.x], columns[trace.meta.y]];
    const fixes = trace.meta.lone ? loneFixes(line, ys) : (line = fixesOf(trace.meta, shown));
    trace.x = Array.from(fixes, (fix) => xs[fix] ?? NaN);
    trace.y = Array.from(fixes, (fix) => ys[fix] ?? NaN);
    trace.customdata = Array.from(fixes);
  }
}

// Plotly's own range for a steady value would magnify its last digit.
function frameDecades(plot) {
  const values = plot.data.flatMap((trace) => trace.y).filter((value) => value > 0);
  const [low, high] = extent([...values.keys()], values);
  const range = [Math.min(low, USUAL_ACCURACY_M[0]) / 1.3, Math.max(high, USUAL_ACCURACY_M[1]) * 1.3].map(Math.log10);
  Object.assign(plot.layout.yaxis, { range, autorange: false });
}

async function redraw(plot, shown, layout) {
  fill(plot, shown);
  const empty = !plot.data.some((trace) => !trace.meta.whole && trace.y.some(Number.isFinite));
  if (plot.layout.yaxis.type === "log") frameDecades(plot);
  const notice = { text: "None in this stretch", showarrow: false, xref: "paper", yref: "paper", x: 0.5, y: 0.5 };
  const annotations = empty ? [{ ...notice, font: { color: themed("var(--soft)") } }] : [];
  if (plot !== trackPlot && !plot.layout.yaxis.tickvals) plot.layout.yaxis.showticklabels = !empty;
  drawing++;
  await Plotly.react(plot, plot.data, { ...plot.layout, ...layout, annotations, datarevision: performance.now() });
  drawing--;
}

function timeTicks(widthPx) {
  const wanted = ((view.end - view.start) * TICK_PX) / widthPx;
  const step = TICK_STEPS_S.find((step) => step >= wanted) ?? Math.ceil(wanted / 3600) * 3600;
  const tickvals = [];
  for (let count = Math.max(Math.ceil(view.start / step), 0); count * step <= view.end; count++) tickvals.push(count * step);
  return { tickvals, ticktext: tickvals.map((time) => stopwatch(time, step < 1 ? 1 : 0)), tickangle: 0 };
}

function drawTimePlot(plot, shown) {
  const { xaxis, yaxis, shapes } = plot.layout;
  Object.assign(xaxis, { range: [view.start, view.end], autorange: false, ...timeTicks(areaOf(plot).width) });
  if (plot.id !== "timeline") yaxis.autorange = true;
  const event = flight.events[view.event];
  const shade = themed("var(--chosen)");
  const band = { name: "chosen", type: "rect", yref: "paper", y0: 0, y1: 1, layer: "below", fillcolor: shade, line: { color: shade, width: 8 } };
  const chosen = event ? [{ ...band, x0: event.start, x1: event.end }] : [];
  return redraw(plot, shown, { shapes: [...chosen, ...(shapes ?? []).filter(({ name }) => name !== band.name)] });
}

function drawTrack(shown) {
  ["xaxis", "yaxis"].forEach((name, axis) => Object.assign(trackPlot.layout[name], { range: [...view.ranges[axis]], autorange: false }));
  const images = view.map ? tilesFor(flight.tiles, flight.origin, ...view.ranges, areaOf(trackPlot).width) : [];
  return redraw(trackPlot, shown, { images });
}

// Frames the clean track, and the raw one too unless it strays so far that it would dwarf the flight.
function frameTrack(withRaw) {
  const box = (fixes, ...kinds) => ["east", "north"].map((axis) => extent(fixes, ...kinds.map((kind) => columns[`${kind}_${axis}`] ?? [])));
  const size = (ranges) => Math.max(...ranges.map(([low, high]) => high - low));
  const fixes = span(view.first, view.last);
  const [clean, both] = [box(fixes, "clean"), box(fixes, "clean", "raw")];
  const dwarfed = !withRaw && size(clean) >= 0 && size(both) > 5 * size(clean) + 500;
  const ranges = dwarfed ? clean : size(both) >= 0 ? both : box(span(0, FIX_COUNT - 1), "raw");
  const { width, height } = areaOf(trackPlot);
  const pixels = [width, height];
  const scale = 1.15 * Math.max(...ranges.map(([low, high], axis) => Math.max(high - low, LEAST_SPAN_M) / pixels[axis]));
  view.ranges = ranges.map(([low, high], axis) => [-1, 1].map((side) => (low + high + side * scale * pixels[axis]) / 2));
}

function setTimes(start, end) {
  Object.assign(view, { start, end, first: Math.max(firstAtOrAfter(start) - 1, 0), last: firstAtOrAfter(end) });
}

function draw() {
  const shown = span(view.first, view.last);
  return Promise.all(plots.map((plot) => (plot === trackPlot ? drawTrack(shown) : drawTimePlot(plot, shown))));
}
