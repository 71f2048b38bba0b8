// The table of texts. Only the rows in sight exist, so that thousands scroll as quickly as ten.

import { fill, h, select } from "./dom.js";

const ROW_HEIGHT = 36; // Pixels, as in app.css.
const SPARE_ROWS = 10; // On either side of those in sight.
const WIDTHS = { use: "7.2rem", words: "4.8rem", findings: "6rem", opening: "minmax(9rem, 1fr)" };
const LETTER_WIDTH = 0.52; // In rem. Other columns fit their longest cell, up to these many letters.
const MOST_LETTERS = { file: 30, work: 14 };
const OTHER_LETTERS = 22;
export const USES = [["known", "Known"], ["disputed", "Disputed"], ["reference", "Reference"], ["left out", "Left out"]];

export function headingOf(column) {
  return column === "file" ? "Text" : column[0].toUpperCase() + column.slice(1);
}

/**
 * `source` gives value(row, column) and findings(row), and is told of edit(edits), open(row),
 * sort(column) and selectionChanged(). Its `selected` is a set of files.
 */
export class Grid {
  rows = [];
  columns = [];
  drawn = new Map(); // Elements, by their row's place.
  lastTicked = 0;

  constructor(source) {
    this.source = source;
    this.head = h("div.row.head", { role: "row" });
    this.body = h("div.body", { role: "rowgroup", onkeydown: (event) => this.move(event), onpaste: (event) => this.paste(event) });
    this.element = h("div.grid", { role: "grid", "aria-label": "Texts", onscroll: () => this.draw() }, this.head, this.body);
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** Show these rows. What is being typed is kept, unless its row moves. */
  show(columns, rows, order) {
    const shape = JSON.stringify([columns, order]);
    if (shape !== this.shape) this.drawHead(columns, order);
    for (const [place, element] of this.drawn) {
      if (shape !== this.shape || rows[place]?.file !== this.rows[place].file) this.drop(place, element);
    }
    Object.assign(this, { columns, rows, shape });
    this.element.style.setProperty("--columns", `2.2rem ${columns.map((column) => this.widthOf(column)).join(" ")}`);
    this.element.ariaRowCount = rows.length + 1;
    this.body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.all.checked = rows.length > 0 && rows.every((row) => this.source.selected.has(row.file));
    this.draw();
    for (const [place, element] of this.drawn) this.update(element, rows[place]);
  }

  widthOf(column) {
    if (Object.hasOwn(WIDTHS, column)) return WIDTHS[column];
    const least = column === "author" ? "Who wrote it?".length : column.length + 3;
    const longest = this.rows.reduce((most, row) => Math.max(most, row[column].length), least);
    const letters = Math.min(longest, Object.hasOwn(MOST_LETTERS, column) ? MOST_LETTERS[column] : OTHER_LETTERS);
    return `${1.1 + LETTER_WIDTH * letters}rem`;
  }

  drawHead(columns, order) {
    const hadFocus = this.head.contains(document.activeElement);
    this.all = h("input", { type: "checkbox", "aria-label": "Select all", onchange: () => this.tick(0, this.rows.length - 1, this.all.checked) });
    const headings = columns.map((column) =>
      h("div", { role: "columnheader", "data-column": column, "aria-sort": order.column === column && order.direction },
        h("button", { type: "button", title: "Sort", onclick: () => this.source.sort(column) }, headingOf(column))));
    fill(this.head, h("div", { role: "columnheader" }, this.all), headings);
    if (hadFocus) this.head.querySelector("[aria-sort] button")?.focus();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const stop = Math.min(this.rows.length, first + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    for (const [place, element] of this.drawn) {
      if ((place < first || place >= stop) && !element.contains(document.activeElement)) this.drop(place, element);
    }
    for (let place = first; place < stop; place++) {
      if (this.drawn.has(place)) continue;
      const element = this.rowElement(place);
      // In the rows' own order, which the Tab key follows.
      this.body.insertBefore(element, [...this.body.children].find((other) => other.place > place) ?? null);
      this.drawn.set(place, element);
    }
  }

  drop(place, element) {
    this.drawn.delete(place);
    element.remove();
  }

  rowElement(place) {
    const row = this.rows[place];
    const tick = h("input", { type: "checkbox", "aria-label": `Select ${row.file}` });
    tick.addEventListener("click", (event) => this.tick(event.shiftKey ? this.lastTicked : place, place, tick.checked));
    const cells = this.columns.map((column) => h("div", { role: "gridcell", "data-column": column }, this.control(row, column)));
    const element = h("div.row", { role: "row", "aria-rowindex": place + 2, "data-file": row.file }, h("div", { role: "gridcell" }, tick), cells);
    element.place = place;
    element.style.top = `${place * ROW_HEIGHT}px`;
    this.update(element, row);
    return element;
  }

  control({ file }, column) {
    if (column === "words" || column === "opening") return h("span", { dir: "auto" });
    if (column === "file" || column === "findings") return h("button", { type: "button", onclick: () => this.source.open(file) });
    const attributes = {
      "aria-label": `${headingOf(column)} of ${file}`,
      onchange: (event) => this.source.edit([{ file, column, value: event.target.value }]),
    };
    return column === "use" ? select(attributes, USES) : h("input", { ...attributes, dir: "auto", autocomplete: "off", spellcheck: "false" });
  }

  update(element, row) {
    const [tick, ...controls] = [...element.children].map((cell) => cell.firstChild);
    tick.checked = this.source.selected.has(row.file);
    element.ariaSelected = tick.checked;
    element.dataset.use = row.use;
    this.columns.forEach((column, index) => {
      const control = controls[index];
      const value = this.source.value(row, column);
      if (column === "findings") {
        const [gravest] = this.source.findings(row);
        control.hidden = !gravest;
        control.className = `badge ${gravest?.effect}`;
        control.textContent = { grave: "Problem", moderate: "Check", corrected: "Corrected", slight: "Minor" }[gravest?.effect] ?? "";
      } else if (!control.matches("input, select")) {
        control.textContent = control.title = value.toLocaleString("en");
      } else if (control.shown !== value) {
        control.value = control.shown = value;
      }
      if (column === "author") control.placeholder = row.use === "known" ? "Who wrote it?" : "";
    });
  }

  tick(from, to, on) {
    for (const row of this.rows.slice(Math.min(from, to), Math.max(from, to) + 1)) {
      this.source.selected[on ? "add" : "delete"](row.file);
    }
    this.lastTicked = to;
    this.source.selectionChanged();
  }

  /** As in a spreadsheet: the arrows and Enter go along a column, and Escape restores the cell. */
  move(event) {
    const { target, key } = event;
    const isCell = target.matches("input:not([type])");
    if (key === "Escape" && isCell) target.value = target.shown;
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: isCell && 1 }[key];
    if (!step || event.isComposing || target.matches("select")) return;
    event.preventDefault();
    const row = target.closest(".row");
    const next = this.drawn.get(row.place + step) ?? row;
    const control = next.children[[...row.children].indexOf(target.parentNode)].firstChild;
    if (control.hidden) return;
    target.blur();
    control.focus();
    if (isCell) control.select();
  }

  /** Several lines from a spreadsheet fill the column from this cell down. */
  paste(event) {
    const lines = event.clipboardData.getData("text").replace(/\r?\n$/, "").split(/\r?\n/);
    if (lines.length < 2 || !event.target.matches("input:not([type])")) return;
    event.preventDefault();
    const { column } = event.target.parentNode.dataset;
    const rows = this.rows.slice(event.target.closest(".row").place).slice(0, lines.length);
    this.source.edit(rows.map(({ file }, index) => ({ file, column, value: lines[index] })));
  }
}
