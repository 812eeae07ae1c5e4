// Links the flight report's plots, table, buttons and keys to one view and one cursor.
"use strict";

const CONTEXT_S = 3;
const CONTEXT_FIXES = 5;
const SHORTEST_VIEW_S = 0.5;
const CLICK_PX = 4; // a pointer that moves further between press and release is dragging
const REACH_PX = 8;

const element = (id) => document.getElementById(id);
const eventTable = element("events");
const eventOfRow = new Map(eventTable?.allRows.map((row, event) => [row, event]));
const margin = flight.time.at(-1) / 100 || 1;
const WHOLE = [-margin, flight.time.at(-1) + margin];
let cursor = -1;

const overlays = new Map(
  plots.map((plot) => {
    const make = (className) => plot.parentElement.appendChild(Object.assign(document.createElement("div"), { className, hidden: true }));
    return [plot, { mark: make("cursor"), tip: make("tip") }];
  }),
);

function eventInView() {
  const event = flight.events[view.event];
  return event && event.end >= view.start && event.start <= view.end ? event : undefined;
}

async function update() {
  await draw();
  const times = [Math.max(view.start, 0), Math.min(view.end, flight.time.at(-1))].map((time) => stopwatch(Math.max(time, 0), 1));
  const whole = view.start <= WHOLE[0] && view.end >= WHOLE[1];
  const stretch = whole ? "Showing the whole log." : `Showing ${times[0]} to ${times[1]}.`;
  const event = whole ? undefined : eventInView();
  element("showing").textContent = event ? `Event ${view.event + 1} of ${flight.events.length}. ${event.story}` : stretch;
  moveCursor(cursor >= view.first && cursor <= view.last ? cursor : -1);
}

function showTimes(start, end, withRaw = false) {
  setTimes(start, end);
  if (trackPlot) frameTrack(withRaw);
  return update();
}

// Scales the view about a time, and keeps it within the log.
function zoom(factor, shift = 0) {
  const event = eventInView();
  const focus = cursor >= 0 ? flight.time[cursor] : event ? (event.start + event.end) / 2 : undefined;
  const length = Math.min(Math.max((view.end - view.start) * factor, SHORTEST_VIEW_S), WHOLE[1] - WHOLE[0]);
  const middle = (factor < 1 ? focus : undefined) ?? (view.start + view.end) / 2 + shift * length;
  if (length >= WHOLE[1] - WHOLE[0]) return showTimes(...WHOLE);
  const start = Math.max(WHOLE[0], Math.min(middle - length / 2, WHOLE[1] - length));
  return showTimes(start, start + length, Boolean(event));
}

// The time plots follow the map: they show the stretch from its first fix in view to its last.
function showPlace(ranges) {
  const inside = (values, axis, fix) => values?.[fix] >= ranges[axis][0] && values[fix] <= ranges[axis][1];
  const seen = (fix) => ["raw", "clean"].some((kind) => inside(columns[`${kind}_east`], 0, fix) && inside(columns[`${kind}_north`], 1, fix));
  const fixes = [span(view.first, view.last), span(0, FIX_COUNT - 1)].map((all) => all.filter(seen)).find((found) => found.length);
  view.ranges = ranges;
  if (fixes) setTimes(flight.time[fixes[0]] - SHORTEST_VIEW_S, flight.time[fixes.at(-1)] + SHORTEST_VIEW_S);
  return update();
}

function showEvent(number) {
  const { first, last, start, end } = flight.events[number];
  const at = (fix) => flight.time[Math.max(0, Math.min(fix, FIX_COUNT - 1))];
  const context = Math.max(CONTEXT_S, (end - start) / 4);
  const reach = (fix, other) => (gapsBefore[fix] === gapsBefore[other] ? at(other) : at(fix));
  view.event = number;
  cursor = -1;
  markRow(eventTable.allRows[number]);
  return showTimes(Math.min(start - context, reach(first, first - CONTEXT_FIXES)), Math.max(end + context, reach(last, last + CONTEXT_FIXES)), true);
}

// Only one row is a tab stop. The arrow keys lead to the others.
function markRow(chosen) {
  for (const row of eventTable.allRows) {
    row.tabIndex = row === chosen ? 0 : -1;
    row.ariaCurrent = eventOfRow.get(row) === view.event ? "true" : null;
  }
  eventTable.reveal(chosen);
}

// Steps in the table's order. With no event chosen yet, it starts from those in view.
function stepEvent(step) {
  const order = eventTable.sortedRows.map((row) => eventOfRow.get(row));
  if (step < 0) order.reverse();
  if (view.event >= 0) return showEvent(order[(order.indexOf(view.event) + 1) % order.length]);
  const ahead = ({ start, end }) => (step > 0 ? end >= view.start : start <= view.end);
  return showEvent(order.find((event) => ahead(flight.events[event])) ?? order[0]);
}

function placeOf(fix, kind) {
  const { lat, lon, east, north } = flight.origin;
  const turn = lon + columns[`${kind}_east`]?.[fix] / east;
  if (Number.isNaN(turn)) return "";
  return `${(lat + columns[`${kind}_north`][fix] / north).toFixed(7)}, ${(turn - 360 * Math.round(turn / 360)).toFixed(7)}`;
}

function valuesAt(plot, fix) {
  const { tickvals, ticktext } = plot.layout.yaxis;
  const spell = (value) => ticktext?.[tickvals.indexOf(value)] ?? value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 2 : 1 });
  const traces = plot.data.filter(({ meta }, at) => meta.y && plot.data.findIndex((other) => other.meta.y === meta.y) === at);
  return traces.filter(({ meta }) => Number.isFinite(columns[meta.y][fix])).map(({ name, meta }) => `${name} ${spell(columns[meta.y][fix])}`);
}

function toPixels(plot, x, y) {
  const { left, top, width, height } = areaOf(plot);
  const share = (value, [from, to]) => (value - from) / (to - from);
  return [left + width * share(x, plot.layout.xaxis.range), top + height * (1 - share(y, plot.layout.yaxis.range))];
}

function moveCursor(fix, kind = "raw") {
  cursor = fix;
  const [raw, clean] = [placeOf(fix, "raw"), placeOf(fix, "clean")];
  const reason = flight.reasons[flight.reason[fix]];
  const parts = [raw || "no position", reason && `reason: ${reason}`, clean && clean !== raw && `repaired to ${clean}`];
  const time = stopwatch(flight.time[fix] ?? 0, 2);
  element("readout").textContent = fix < 0 ? "Point at a plot for a fix's latitude and longitude." : [`Fix ${fix + 1} at ${time}`, ...parts.filter(Boolean)].join(" · ");
  for (const [plot, { mark, tip }] of overlays) {
    const { left, top, width, height } = areaOf(plot);
    const onTrack = plot === trackPlot;
    const [x, y] = onTrack ? toPixels(plot, columns[`${kind}_east`][fix], columns[`${kind}_north`][fix]) : [toPixels(plot, flight.time[fix], 0)[0], top];
    const lines = onTrack ? [time, placeOf(fix, kind)] : valuesAt(plot, fix);
    mark.hidden = !(x >= left && x <= left + width && y >= top && y <= top + height);
    tip.hidden = mark.hidden || !lines.length;
    tip.textContent = lines.join("\n");
    Object.assign(mark.style, { left: `${x}px`, top: `${plot.offsetTop + y}px`, height: onTrack ? "" : `${height}px` });
    const beside = x + tip.offsetWidth + 12 < plot.clientWidth ? x + 12 : x - tip.offsetWidth - 12;
    Object.assign(tip.style, { left: `${Math.max(beside, 0)}px`, top: `${plot.offsetTop + Math.min(y, top + height - tip.offsetHeight)}px` });
  }
}

async function stepCursor(step) {
  const from = eventInView()?.first ?? firstAtOrAfter(view.start);
  const fix = cursor < 0 ? from : Math.max(0, Math.min(cursor + step, FIX_COUNT - 1));
  const [time, half] = [flight.time[fix], (view.end - view.start) / 2];
  if (time < view.start || time > view.end) await showTimes(time - half, time + half);
  moveCursor(fix);
}

// What is under the pointer: the nearest fix, and the stretch of time within reach of it.
function pointedAt(plot, { clientX, clientY }) {
  const corner = plot.getBoundingClientRect();
  const [x, y] = [clientX - corner.left, clientY - corner.top];
  const { left, top, width, height } = areaOf(plot);
  if (plot !== trackPlot) {
    const perPx = (view.end - view.start) / width;
    const time = view.start + (x - left) * perPx;
    const after = firstAtOrAfter(time);
    const fix = time - flight.time[after - 1] < flight.time[after] - time ? after - 1 : after;
    const row = plot.id === "timeline" ? plot.data[Math.floor(((y - top) / height) * plot.data.length)] : undefined;
    return { fix, time, reach: REACH_PX * perPx, eventKind: row?.meta.kind };
  }
  const [east, north] = view.ranges.map(([low, high], axis) => low + (high - low) * (axis ? 1 - (y - top) / height : (x - left) / width));
  let [fix, kind, nearest] = [-1, "raw", Infinity];
  for (const name of ["raw", "clean"]) {
    const [xs, ys] = [columns[`${name}_east`] ?? [], columns[`${name}_north`] ?? []];
    for (let at = view.first; at <= view.last; at++) {
      const distance = (xs[at] - east) ** 2 + (ys[at] - north) ** 2;
      if (distance < nearest) [fix, kind, nearest] = [at, name, distance];
    }
  }
  return { fix, kind, time: flight.time[fix], reach: 0 };
}

function click({ fix, kind, time, reach, eventKind }) {
  const distance = ({ start, end }) => Math.max(start - time, time - end, 0);
  const holds = (event) => distance(event) <= reach || (event.first <= fix && fix <= event.last);
  const [event] = flight.events.filter((event) => holds(event) && (eventKind ?? event.kind) === event.kind).sort((a, b) => distance(a) - distance(b));
  if (event && flight.events[view.event] !== event) showEvent(flight.events.indexOf(event));
  else moveCursor(fix, kind);
}

function connectPlot(plot) {
  let pressed;
  const frame = plot.parentElement;
  plot.addEventListener("pointermove", (event) => {
    const { fix, kind } = pointedAt(plot, event);
    if (event.pointerType !== "touch" && !event.buttons) moveCursor(fix, kind);
  });
  // Plotly covers the page while a button is down, so the release is heard on the window.
  plot.addEventListener("pointerdown", (event) => (pressed = event));
  addEventListener("pointercancel", () => (pressed = undefined));
  addEventListener("pointerup", (event) => {
    if (pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) < CLICK_PX) click(pointedAt(plot, event));
    pressed = undefined;
  });
  frame.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && !event.buttons && moveCursor(-1));
  plot.on("plotly_relayout", (change) => {
    if (drawing) return;
    if (change["xaxis.autorange"]) showTimes(...WHOLE);
    else if (change.autosize) showTimes(view.start, view.end, Boolean(eventInView()));
    else if (plot === trackPlot) showPlace([plot.layout.xaxis.range, plot.layout.yaxis.range]);
    else showTimes(...plot.layout.xaxis.range, true);
  });
}

function connectTable() {
  const choose = (row) => showEvent(eventOfRow.get(row));
  const body = eventTable.tBodies[0];
  body.addEventListener("click", ({ target }) => {
    choose(target.closest("tr"));
    element("controls").scrollIntoView({ block: "nearest" });
  });
  body.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1, Enter: 0, " ": 0 }[event.key];
    const row = eventTable.sortedRows[eventTable.sortedRows.indexOf(event.target) + step];
    if (!row) return;
    event.preventDefault();
    choose(row);
    row.focus();
  });
  const markFirst = () => markRow(eventTable.sortedRows[0]);
  eventTable.addEventListener("sorted", markFirst);
  markFirst();
}

function toggleMap() {
  view.map = !view.map;
  element("map").ariaPressed = view.map;
  element("credit").hidden = !view.map;
  update();
}

const ACTIONS = {
  previous: () => stepEvent(-1),
  next: () => stepEvent(1),
  whole: () => showTimes(...WHOLE),
  "zoom-in": () => zoom(0.5),
  "zoom-out": () => zoom(2),
  earlier: () => zoom(1, -0.5),
  later: () => zoom(1, 0.5),
  map: toggleMap,
};

function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const key = event.key === "=" ? "+" : event.key.toLowerCase();
  const button = [...document.querySelectorAll(".buttons button")].find((button) => button.ariaKeyShortcuts === key);
  if (step) stepCursor(event.shiftKey ? 10 * step : step);
  else button?.click();
  if (step || button) event.preventDefault();
}

function followLink(hash) {
  const number = /^#event-(\d+)$/.exec(hash)?.[1] - 1;
  return flight.events[number] ? showEvent(number) : showTimes(...WHOLE);
}

async function connect() {
  await followLink(location.hash);
  plots.forEach(connectPlot);
  if (eventTable) connectTable();
  if (view.event >= 0) markRow(eventTable.allRows[view.event]);
  for (const [id, action] of Object.entries(ACTIONS)) element(id)?.addEventListener("click", action);
  document.addEventListener("keydown", pressKey);
  document.addEventListener("themechange", update);
  addEventListener("hashchange", () => followLink(location.hash));
  element("worst")?.addEventListener("click", ({ target }) => {
    followLink(target.hash);
    element("plots").focus({ preventScroll: true });
    element("plots").scrollIntoView();
  });
  // An image's error does not bubble, so it is caught on its way down.
  trackPlot?.addEventListener("error", () => (element("credit").textContent = ` No map came from ${flight.tiles.origin}.`), true);
  document.body.dataset.ready = "true";
}

figuresDrawn.then(connect);
