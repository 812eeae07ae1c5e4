// Fills the flight report's plots. The page holds every fix, and draws as many as a view can show.
"use strict";

const flight = readData(document.getElementById("flight"));
const trackPlot = document.getElementById("track");
const timePlot = document.getElementById("timeline");
const episodeTable = document.getElementById("episodes");

const FIX_COUNT = flight.time.length;
const TIME_BUCKETS = 1000;
const MOST_LINE_POINTS = 12000;
const MOST_MARKERS = 3000; // per trace; beyond it, markers that would overlap are drawn once
const GRID_CELLS = 1000;
const LEAST_SPAN_M = 4;
const CONTEXT_S = 3;
const CONTEXT_FIXES = 5;

// Most fixes are unchanged, so the page holds the cleaner's columns for the flagged ones only.
const columns = { ...flight.dense, time: flight.time };
for (const [name, values] of Object.entries(flight.sparse)) {
  columns[name] = columns[name.replace("clean", "raw")]?.slice() ?? new Float32Array(FIX_COUNT);
  flight.flagged.forEach((fix, at) => (columns[name][fix] = values[at]));
}
const reasonOf = new Map(Array.from(flight.flagged, (fix, at) => [fix, flight.reasons[flight.reason[at]]]));

let view = { first: 0, last: FIX_COUNT - 1 };
let selected = -1;
let drawing = false;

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

// Keeps each bucket's lowest and highest value, so that no spike is lost, and one gap if it has any.
function thinSeries(fixes, values) {
  const size = Math.ceil(fixes.length / TIME_BUCKETS);
  if (size <= 2) return fixes;
  const kept = [];
  for (let start = 0; start < fixes.length; start += size) {
    let low, high, gap;
    for (const fix of fixes.subarray(start, start + size)) {
      if (Number.isNaN(values[fix])) gap = fix;
      else {
        if (!(values[fix] >= values[low])) low = fix;
        if (!(values[fix] <= values[high])) high = fix;
      }
    }
    kept.push(...[low, high, gap].filter((fix) => fix !== undefined).sort((a, b) => a - b));
  }
  return kept;
}

// Numbers the cells of a grid over a view. All that lies beyond one side or corner is one cell.
function cellFinder(xs, ys, [x0, x1], [y0, y1], cells) {
  const step = (value, from, to) => Math.max(-1, Math.min(cells, Math.floor(((value - from) / (to - from)) * cells)));
  const side = (at) => (at < 0 ? 0 : at < cells ? 1 : 2);
  return (fix) => {
    const [x, y] = [step(xs[fix], x0, x1), step(ys[fix], y0, y1)];
    if (Number.isNaN(x + y)) return -10;
    return side(x) === 1 && side(y) === 1 ? x * cells + y : -1 - side(x) * 3 - side(y);
  };
}

// Keeps the fixes at which a line enters a cell, and those at which it leaves for a distant one.
function thinPath(fixes, xs, ys, xRange, yRange) {
  if (fixes.length <= MOST_LINE_POINTS) return fixes;
  for (let cells = GRID_CELLS; ; cells >>= 1) {
    const cellOf = cellFinder(xs, ys, xRange, yRange, cells);
    const kept = [];
    let before;
    for (const fix of fixes) {
      const cell = cellOf(fix);
      if (cell !== before) {
        const leaps = cell < 0 || before < 0 || reasonOf.has(fix) || reasonOf.has(fix - 1);
        if (leaps && kept.length && kept.at(-1) !== fix - 1) kept.push(fix - 1);
        kept.push(fix);
      }
      before = cell;
    }
    if (kept.length <= MOST_LINE_POINTS || cells < GRID_CELLS / 8) return [...kept, fixes.at(-1)];
  }
}

function thinMarkers(fixes, xs, ys, xRange, yRange) {
  for (let cells = GRID_CELLS; fixes.length > MOST_MARKERS; cells >>= 1) {
    const cellOf = cellFinder(xs, ys, xRange, yRange, cells);
    fixes = [...new Map(Array.from(fixes, (fix) => [cellOf(fix), fix])).values()];
  }
  return fixes;
}

function extent(fixes, ...series) {
  let [low, high] = [Infinity, -Infinity];
  for (const values of series) {
    for (const fix of fixes) {
      if (values[fix] < low) low = values[fix];
      if (values[fix] > high) high = values[fix];
    }
  }
  return [low, high];
}

// Each trace's `meta` names its two columns, and for markers the outcome that they stand for.
function fill(plot, rangesOf) {
  const shown = span(view.first, view.last);
  const flagged = flight.flagged.filter((fix) => fix >= view.first && fix <= view.last);
  for (const trace of plot.data) {
    const { x, y, outcome, whole } = trace.meta;
    const [xs, ys] = [columns[x], columns[y]];
    let fixes;
    if (outcome) {
      fixes = flagged.filter((fix) => columns.outcome[fix] === outcome && !Number.isNaN(ys[fix]));
      fixes = thinMarkers(fixes, xs, ys, ...rangesOf(fixes, ys));
    } else if (x === "time") {
      fixes = thinSeries(shown, ys);
    } else {
      const all = whole ? (shown.length < FIX_COUNT ? span(0, FIX_COUNT - 1) : []) : shown;
      fixes = thinPath(all, xs, ys, ...rangesOf());
    }
    trace.x = Array.from(fixes, (fix) => xs[fix]);
    trace.y = Array.from(fixes, (fix) => ys[fix]);
    trace.text = Array.from(fixes, (fix) => `fix ${fix + 1}, ${flight.time[fix].toFixed(2)} s ${reasonOf.get(fix) ?? ""}`);
    trace.customdata = Array.from(fixes);
  }
}

async function redraw(plot) {
  const ranges = (fixes, ys) => [plot.layout.xaxis.range, plot === trackPlot ? plot.layout.yaxis.range : extent(fixes, ys)];
  fill(plot, ranges);
  drawing = true;
  await Plotly.react(plot, plot.data, { ...plot.layout, datarevision: performance.now() });
  drawing = false;
}

// Frames the clean track, and the raw one too unless it strays so far that it would dwarf the flight.
function frameTrack() {
  const fixes = span(view.first, view.last);
  const box = (...kinds) => ["east", "north"].map((axis) => extent(fixes, ...kinds.map((kind) => columns[`${kind}_${axis}`])));
  const size = (ranges) => Math.max(...ranges.map(([low, high]) => high - low));
  const [clean, both] = [box("clean"), box("clean", "raw")];
  const dwarfed = selected < 0 && size(clean) >= 0 && size(both) > 5 * size(clean) + 500;
  const ranges = dwarfed ? clean : both;
  if (size(ranges) < 0) return;
  const { width, height } = trackPlot.querySelector(".nsewdrag").getBoundingClientRect();
  const pixels = [width, height];
  const scale = 1.12 * Math.max(...ranges.map(([low, high], axis) => Math.max(high - low, LEAST_SPAN_M) / pixels[axis]));
  ["xaxis", "yaxis"].forEach((name, axis) => {
    const [middle, half] = [(ranges[axis][0] + ranges[axis][1]) / 2, (scale * pixels[axis]) / 2];
    Object.assign(trackPlot.layout[name], { range: [middle - half, middle + half], autorange: false });
  });
}

async function showTimes(start, end, episode = -1) {
  selected = episode;
  view = { first: Math.max(firstAtOrAfter(start) - 1, 0), last: firstAtOrAfter(end) };
  Object.assign(timePlot.layout.xaxis, { range: [start, end], autorange: false });
  for (const name of ["yaxis", "yaxis2", "yaxis3"]) timePlot.layout[name].autorange = true;
  timePlot.layout.shapes = [];
  if (episode >= 0) {
    const [x0, x1] = [flight.first[episode], flight.last[episode]].map((fix) => flight.time[fix]);
    const band = { fillcolor: "#e69f00", opacity: 0.15, layer: "below", line: { color: "#e69f00", width: 3 } };
    timePlot.layout.shapes = [{ type: "rect", xref: "x", yref: "paper", x0, x1, y0: 0, y1: 1, ...band }];
  }
  episodeTable?.allRows.forEach((row, at) => (row.ariaCurrent = at === episode ? "true" : null));
  frameTrack();
  await redraw(timePlot);
  await redraw(trackPlot);
  document.getElementById("showing").textContent =
    episode >= 0 ? `Episode ${episode + 1} of ${flight.first.length}` : `Fixes ${view.first + 1} to ${view.last + 1}`;
}

function showAll() {
  const margin = flight.time.at(-1) / 100 || 1;
  return showTimes(-margin, flight.time.at(-1) + margin);
}

function showEpisode(episode) {
  const at = (fix) => flight.time[Math.max(0, Math.min(fix, FIX_COUNT - 1))];
  const [first, last] = [flight.first[episode], flight.last[episode]];
  const start = Math.min(at(first) - CONTEXT_S, at(first - CONTEXT_FIXES));
  const end = Math.max(at(last) + CONTEXT_S, at(last + CONTEXT_FIXES));
  episodeTable.reveal(episodeTable.allRows[episode]);
  document.querySelector(".controls").scrollIntoView({ block: "nearest" });
  return showTimes(start, end, episode);
}

function connect() {
  timePlot.on("plotly_relayout", (change) => {
    if (drawing) return;
    if (change["xaxis.autorange"]) showAll();
    else if ("xaxis.range[0]" in change || "xaxis.range" in change) showTimes(...timePlot.layout.xaxis.range);
  });
  trackPlot.on("plotly_relayout", (change) => {
    if (drawing) return;
    if (change["xaxis.autorange"]) frameTrack();
    redraw(trackPlot);
  });
  for (const plot of [timePlot, trackPlot]) {
    plot.on("plotly_click", ({ points: [{ customdata: fix }] }) => {
      const episode = flight.last.findIndex((last) => last >= fix);
      if (flight.first[episode] <= fix) showEpisode(episode);
    });
  }
  episodeTable?.allRows.forEach((row, episode) => {
    row.tabIndex = 0;
    row.addEventListener("click", () => showEpisode(episode));
    row.addEventListener("keydown", (event) => event.key === "Enter" && showEpisode(episode));
  });
  const count = flight.first.length;
  const onClick = (id, action) => document.getElementById(id)?.addEventListener("click", action);
  onClick("whole", showAll);
  onClick("next", () => showEpisode((selected + 1) % count));
  onClick("previous", () => showEpisode((Math.max(selected, 0) + count - 1) % count));
}

figuresDrawn.then(showAll).then(connect).then(() => (document.body.dataset.ready = "true"));
