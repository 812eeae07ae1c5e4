// Chooses which fixes to draw, so that a long log stays quick and no spike is lost.
"use strict";

const TIME_BUCKETS = 1000;
const MOST_LINE_POINTS = 12000;
const MOST_MARKERS = 3000; // per trace; beyond it, markers that would overlap are drawn once
const GRID_CELLS = 1000;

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
function thinPath(fixes, xs, ys, xRange, yRange, isNotable) {
  if (fixes.length <= MOST_LINE_POINTS) return fixes;
  for (let cells = GRID_CELLS; ; cells >>= 1) {
    const cellOf = cellFinder(xs, ys, xRange, yRange, cells);
    const kept = [];
    let before;
    for (const fix of fixes) {
      const cell = cellOf(fix);
      if (cell !== before) {
        const leaps = cell < 0 || before < 0 || isNotable(fix) || isNotable(fix - 1);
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
