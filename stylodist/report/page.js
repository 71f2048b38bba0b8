// Makes a report interactive. The page is whole without it. Users' text only ever becomes text.
"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#777777"]; // As in style.py.
const SHAPES = [..."●■▲◆▼✚✖★"];
const VIRIDIS = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"];
const MOST_NUMBERED_KEYS = 8; // More different numbers get a scale.
const MOST_KEYS = 40;
const FILTERED_FROM = 8; // Rows.
const REACH = 12; // Pixels from the pointer to a point.
const collator = new Intl.Collator("en", { numeric: true });
const excerpts = new Map();
for (const [key, ...passage] of DATA.excerpts) excerpts.set(key, [...(excerpts.get(key) ?? []), passage]);
const rowOfText = new Map((DATA.columns[0]?.values ?? []).map((text, row) => [text, row]));

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Passages

const reader = make("aside", { className: "reader", hidden: true, tabIndex: -1, ariaLabel: "Passage" });
let openedFrom = null;

function closeReader() {
  reader.hidden = true;
  openedFrom?.focus({ preventScroll: true });
}

/** Each passage is its source and its text, in which ⟦brackets⟧ are shown as a highlight. */
function showPassages(title, passages) {
  const parts = passages.flatMap(([source, text]) => {
    const pieces = text.split(/⟦(.*?)⟧/s).map((piece, index) => (index % 2 ? make("mark", {}, piece) : piece));
    return [make("p", { className: "quiet" }, source), make("blockquote", { dir: "auto" }, ...pieces)];
  });
  reader.replaceChildren(make("button", { onclick: closeReader }, "Close"), make("h2", {}, title), ...parts);
  openedFrom = document.activeElement;
  reader.hidden = false;
  reader.scrollTop = 0;
  reader.focus({ preventScroll: true });
}

/** Those of the table of excerpts, or else the first below `element` that has this heading. */
function passagesOf(key, element) {
  if (excerpts.has(key)) return excerpts.get(key);
  const below = [...document.querySelectorAll(".passages details")].find((each) =>
    each.querySelector("b").textContent === key && element.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING);
  return below ? [[below.querySelector(".quiet").textContent, below.querySelector("p").textContent]] : [];
}

// Tables

/** The number that a cell begins with. Odds against count as negative. */
function numberIn(text) {
  const digits = text.replaceAll(",", "").replace("−", "-").match(/^[<>≈ ]*([-+]?\d*\.?\d+(?:e[-+]?\d+)?)/);
  return digits ? Number(digits[1]) * (text.endsWith(" against") ? -1 : 1) : NaN;
}

function compareCells(a, b, sign) {
  const blanks = /^[–-]?$/.test(a) - /^[–-]?$/.test(b); // Last, in either direction.
  return blanks || sign * (numberIn(a) - numberIn(b) || collator.compare(a, b));
}

function enliven(table) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headings = [...table.tHead.rows[0].cells];
  for (const cell of body.querySelectorAll("td")) {
    const key = cell.textContent;
    const onclick = () => showPassages(key, passagesOf(key, cell));
    // A number in a table is seldom the name of a text.
    if (excerpts.has(key) && (!cell.cellIndex || Number.isNaN(Number(key)))) {
      cell.replaceChildren(make("button", { className: "word", title: "Show it in the text", onclick }, key));
    }
  }
  if (rows.length < 2) return;
  headings.forEach((heading, column) => {
    const onclick = () => { // Ascending, then descending, then as it was.
      const order = { ascending: "descending", descending: null, none: "ascending" }[heading.ariaSort ?? "none"];
      for (const other of headings) other.ariaSort = other === heading ? order : null;
      const text = (row) => row.cells[column]?.textContent.trim() ?? "";
      body.append(...(order ? [...rows].sort((a, b) => compareCells(text(a), text(b), order === "ascending" ? 1 : -1)) : rows));
    };
    heading.replaceChildren(make("button", { title: "Sort", onclick }, heading.textContent));
  });
  if (rows.length < FILTERED_FROM) return;
  const count = make("span", { className: "quiet", role: "status" });
  const oninput = ({ target }) => {
    const wanted = target.value.toLowerCase();
    for (const row of rows) row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
    count.textContent = wanted && `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  const filter = make("input", { type: "search", placeholder: "Filter the rows", ariaLabel: "Filter the rows", oninput });
  table.parentNode.before(make("div", { className: "tools" }, filter, count));
}

// Figures

const tip = make("div", { className: "tip", role: "status", hidden: true });

/** Every point and box of a figure. Places are shares of its width and height. */
function itemsOf(marks) {
  return marks.filter(({ shape }) => shape !== "cells").flatMap(({ shape, places, names, keys, texts, passages }) => {
    const size = shape === "points" ? 2 : 4;
    return names.map((name, index) => {
      const [x, y, x2 = x, y2 = y] = places.slice(size * index, size * (index + 1));
      const box = { left: Math.min(x, x2), right: Math.max(x, x2), top: Math.min(y, y2), bottom: Math.max(y, y2) };
      const middle = { x: (box.left + Math.min(box.right, 1)) / 2, y: (y + y2) / 2 };
      return { name, isPoint: size === 2, ...box, ...middle, key: keys?.[index], text: texts?.[index], passage: passages?.[index] };
    });
  }).filter((item) => item.name);
}

function cellAt({ places: [x0, y0, x1, y1], rows, columns, values, scale }, x, y) {
  const row = Math.floor(((y - y0) / (y1 - y0)) * rows.length);
  const column = Math.floor(((x - x0) / (x1 - x0)) * columns.length);
  if (rows[row] === undefined || columns[column] === undefined) return null;
  const value = values[row * columns.length + column];
  return { x, y, name: [rows[row], columns[column], value && `${scale ? `${scale}: ` : ""}${value}`].filter(Boolean).join("\n") };
}

/** The nearest point within reach, or else the box or the cell under the pointer. */
function itemAt(event, image, items, marks) {
  const frame = image.getBoundingClientRect();
  const x = (event.clientX - frame.left) / frame.width;
  const y = (event.clientY - frame.top) / frame.height;
  let nearest = null;
  let least = REACH;
  for (const item of items) {
    const distance = item.isPoint ? Math.hypot((item.x - x) * frame.width, (item.y - y) * frame.height) : REACH;
    if (distance < least) {
      least = distance;
      nearest = item;
    }
  }
  const box = items.find((item) => item.left <= x && x <= item.right && item.top <= y && y <= item.bottom);
  const cells = marks.filter(({ shape }) => shape === "cells").map((grid) => cellAt(grid, x, y));
  return nearest ?? (box && { ...box, x, y }) ?? cells.find(Boolean);
}

/** Each value's colour and shape, and the legend. */
function paletteOf(values) {
  const kinds = [...new Set(values)].sort(collator.compare);
  const numbers = kinds.filter(Boolean).map(Number);
  const key = ({ colour, shape }, label) => make("span", {}, make("span", { style: `color: ${colour}` }, shape), ` ${label || "(none)"}`);
  if (numbers.length > MOST_NUMBERED_KEYS && numbers.every(Number.isFinite)) {
    const low = Math.min(...numbers);
    const high = Math.max(...numbers);
    const look = (value) => {
      const place = ((VIRIDIS.length - 1) * (value - low)) / (high - low);
      const below = Math.min(Math.floor(place), VIRIDIS.length - 2);
      return { shape: SHAPES[0], colour: value ? `color-mix(in srgb, ${VIRIDIS[below]}, ${VIRIDIS[below + 1]} ${100 * (place - below)}%)` : "#bfbfbf" };
    };
    return { look, legend: [String(low), make("span", { className: "scale", style: `background: linear-gradient(90deg, ${VIRIDIS})` }), String(high)] };
  }
  const looks = new Map(kinds.map((kind, number) => [kind, { colour: COLOURS[number % COLOURS.length], shape: SHAPES[number % SHAPES.length] }]));
  const legend = kinds.length > MOST_KEYS ? ["There are too many values for a key. Point at a text for its own."] : kinds.map((kind) => key(looks.get(kind), kind));
  return { look: (value) => looks.get(value), legend };
}

const valueOf = (item, column) => column.values[rowOfText.get(item.text)] ?? "";

/** The control that recolours a figure. `onChoice` is given the column. */
function recolouring(image, points, onChoice) {
  const columns = DATA.columns.slice(1).filter((column) => new Set(points.map((item) => valueOf(item, column))).size > 1);
  if (!columns.length) return "";
  const original = image.src;
  const overlay = make("div", { className: "overlay", ariaHidden: "true" });
  const legend = make("span", { className: "legend" });
  image.after(overlay);
  const onchange = ({ target }) => {
    const column = columns[target.selectedIndex - 1];
    onChoice(column);
    overlay.replaceChildren();
    legend.replaceChildren();
    image.src = original;
    if (!column) return;
    const [scheme, drawing] = original.split(",");
    image.src = `${scheme},${btoa(atob(drawing).replace("</svg>", "<style>[id^=palette] { display: none }</style></svg>"))}`;
    const palette = paletteOf(points.map((item) => valueOf(item, column)));
    overlay.style.fontSize = points.length > 100 ? "8px" : "12px";
    overlay.append(...points.map((item) => {
      const { colour, shape } = palette.look(valueOf(item, column));
      return make("i", { style: `left: ${100 * item.x}%; top: ${100 * item.y}%; color: ${colour}` }, shape);
    }));
    legend.append(...palette.legend);
  };
  const options = ["as drawn", ...columns.map(({ name }) => name)].map((name) => make("option", {}, name));
  return make("div", { className: "tools" }, make("label", {}, "Colour by ", make("select", { onchange }, ...options)), legend);
}

function annotate(image) {
  const marks = DATA.marks[image.dataset.figure] ?? [];
  if (!marks.length) return;
  const items = itemsOf(marks);
  const frame = make("div", { className: "figure" });
  image.replaceWith(frame);
  frame.append(image);
  let column = null;
  let current = null;
  let stepped = -1;
  const passages = (item) => (item?.passage ? [["", item.passage]] : item?.key ? passagesOf(item.key, image) : []);
  const point = (item) => {
    current = item;
    tip.hidden = !item;
    image.style.cursor = passages(item).length ? "pointer" : "";
    if (!item) return;
    const value = column && item.text !== undefined ? `\n${column.name}: ${valueOf(item, column) || "(none)"}` : "";
    tip.replaceChildren(item.name + value, passages(item).length ? make("small", {}, "Click to read it") : "");
    tip.style = `${item.x > 0.5 ? `right: ${100 - 100 * item.x}` : `left: ${100 * item.x}`}%; top: ${100 * item.y}%`;
    frame.append(tip);
  };
  const open = () => passages(current).length && showPassages(current.name.split("\n")[0], passages(current));
  image.onpointermove = (event) => point(itemAt(event, image, items, marks));
  image.onpointerleave = image.onblur = () => point(null);
  image.onclick = (event) => {
    point(itemAt(event, image, items, marks));
    open();
  };
  if (items.length) image.tabIndex = 0;
  image.onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowLeft: items.length - 1 }[event.key];
    if (step) point(items[(stepped = (stepped + step) % items.length)]);
    if (event.key === "Enter") open();
  };
  frame.before(recolouring(image, items.filter((item) => item.isPoint && rowOfText.has(item.text)), (chosen) => (column = chosen)));
}

document.body.append(reader);
addEventListener("keydown", (event) => event.key === "Escape" && !reader.hidden && closeReader());
document.querySelectorAll(".wide table").forEach(enliven);
document.querySelectorAll("img[data-figure]").forEach(annotate);
const readable = excerpts.size || document.querySelector(".passages") ? ", and click a word or a text to read it" : "";
document.querySelector(".figure")?.after(make("p", { className: "quiet hint" }, `Point at the figures for names and values${readable}.`));
