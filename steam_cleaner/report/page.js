// Draws every figure and makes every table sortable. Later scripts may wait on `figuresDrawn`,
// and listen for "themechange", before which each figure is drawn afresh.
"use strict";

const ARRAY_TYPES = { u1: Uint8Array, i4: Int32Array, f4: Float32Array, f8: Float64Array };
const PLOT_CONFIG = { responsive: true, displayModeBar: false, showTips: false };
// A browser takes seconds to lay out thousands of rows, so more are added on scrolling.
const ROWS_AT_ONCE = 200;

// Plotly cannot read a colour such as "var(--blue)", so it is given the theme's value.
function themed(colour) {
  return getComputedStyle(document.documentElement).getPropertyValue(colour.slice(4, -1)).trim();
}

function readData(element) {
  return JSON.parse(element.textContent, (_, value) => {
    if (typeof value === "string" && /^var\(--\w+\)$/.test(value)) return themed(value);
    if (typeof value?.bdata !== "string" || value.shape || !(value.dtype in ARRAY_TYPES)) return value;
    const text = atob(value.bdata);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new ARRAY_TYPES[value.dtype](bytes.buffer);
  });
}

function compareCells(a, b) {
  if (!("value" in a.dataset && "value" in b.dataset)) {
    return a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  }
  return (Number(a.dataset.value) || 0) - (Number(b.dataset.value) || 0);
}

function setUpTable(table) {
  const body = table.tBodies[0];
  const frame = table.parentElement;
  const rows = [...body.rows];
  table.allRows = [...rows];
  table.sortedRows = rows;
  const nearEnd = new IntersectionObserver((seen) => seen.some((row) => row.isIntersecting) && showMore());
  function showMore() {
    body.append(...rows.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE));
    nearEnd.disconnect();
    if (body.rows.length < rows.length) nearEnd.observe(body.lastElementChild);
  }
  function showFirst() {
    body.replaceChildren();
    showMore();
  }
  table.reveal = (row) => {
    while (!row.isConnected) showMore();
    const top = row.offsetTop - frame.scrollTop;
    if (top < table.tHead.offsetHeight || top + row.offsetHeight > frame.clientHeight) {
      frame.scrollTop = row.offsetTop - table.tHead.offsetHeight;
    }
  };
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      const sign = header.ariaSort === "descending" ? 1 : -1;
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      rows.sort((a, b) => sign * compareCells(a.cells[column], b.cells[column]));
      showFirst();
      frame.scrollTop = 0;
      table.dispatchEvent(new Event("sorted"));
    }),
  );
  showFirst();
}

document.querySelectorAll(".table table").forEach(setUpTable);

const plots = [...document.querySelectorAll(".plot")];

function drawFigures() {
  return Promise.all(plots.map((plot) => Plotly.react(plot, { ...readData(plot.nextElementSibling), config: PLOT_CONFIG })));
}

// Plotly takes a swipe for a zoom, which would trap the page. It still hears a tap, as a click.
for (const plot of plots) {
  plot.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
}

const figuresDrawn = drawFigures();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", async () => {
  await drawFigures();
  document.dispatchEvent(new Event("themechange"));
});
