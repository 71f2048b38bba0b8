// The screen of texts: the table, its tools, and the findings beside it.

import { acceptDrops, chooser, upload, WHAT_TO_DROP } from "./adding.js";
import { askName, button, complain, confirmDeletion, counted, dialog, fill, h, select, toast } from "./dom.js";
import { overview, passageOf, textPanel } from "./findings.js";
import { Grid, headingOf, USES } from "./grid.js";
import { get, poll, request } from "./server.js";

const POLL_MS = 1500; // For changes from another tab, or from a spreadsheet.
const CHECK_DELAY_MS = 500; // So that a run of edits is checked once.
const EFFECTS = ["slight", "corrected", "moderate", "grave"];
const COMPUTED = ["words", "findings", "opening"];
const collator = new Intl.Collator(undefined, { numeric: true });
let saving = Promise.resolve(); // Changes go to the server one at a time, in order.

/** A promise that is kept once the server has every edit made so far. */
export const saved = () => saving;

export async function textsScreen(project, signal) {
  const view = new TextsView(project, signal);
  await saved();
  await view.load();
  acceptDrops(signal, (files) => view.add(files));
  poll(signal, POLL_MS, async () => {
    if ((await get(project.api)).version !== view.table.version) await view.load();
  });
  addEventListener("beforeunload", (event) => view.unsaved && event.preventDefault(), { signal });
  return view.element;
}

class TextsView {
  selected = new Set();
  found = [];
  notes = new Map(); // By file, the gravest first.
  order = {};
  only = null; // The files that a finding concerns.
  opened = null;
  unsaved = 0;
  changes = 0;

  constructor(project, signal) {
    this.project = project;
    this.signal = signal;
    this.grid = new Grid(this);
    this.search = h("input", { type: "search", placeholder: "Find texts", "aria-label": "Find texts", oninput: () => this.arrange() });
    this.status = h("div.status");
    this.panel = h("aside", { "aria-label": "Findings" });
    this.element = h("div.screen");
    const add = (files) => this.add(files);
    this.workspace = h("div.workspace", {},
      h("section.sheet", {},
        h("div.toolbar", {},
          this.search,
          chooser("Add files", add), chooser("Add a folder", add, { folder: true }),
          chooser("Add disputed texts", (files) => this.add(files, "disputed")),
          button("Add a column", () => this.addColumn()),
          h("a.button.primary.end", { href: `${project.link}/ask` }, "Ask a question →")),
        this.status, this.grid.element),
      this.panel);
    this.invitation = h("div.page", {}, h("section.drop", {},
      h("h2", {}, "Drop your texts here"), h("p.quiet", {}, WHAT_TO_DROP),
      h("p.quiet", {}, "Names such as Austen_Emma.txt give the authors. You can also type them in afterwards."),
      h("div.actions", {}, chooser("Choose files", add, { classes: ".primary" }), chooser("Choose a folder", add, { folder: true }))));
  }

  /** Take the server's table, unless that would hide an edit which it has not yet seen. */
  async load() {
    const changes = this.changes;
    if (this.unsaved) return;
    const table = await get(`${this.project.api}/table`);
    if (changes !== this.changes) return;
    const sameTexts = this.table?.rows.length === table.rows.length && table.rows.every((row) => this.byFile.has(row.file));
    this.table = table;
    this.byFile = new Map(table.rows.map((row) => [row.file, row]));
    this.selected = new Set([...this.selected].filter((file) => this.byFile.has(file)));
    if (!this.byFile.has(this.opened?.file)) this.opened = null;
    const content = table.rows.length ? this.workspace : this.invitation;
    if (content.parentNode !== this.element) fill(this.element, content);
    if (sameTexts) this.draw();
    else this.arrange();
    this.checkSoon(sameTexts ? CHECK_DELAY_MS : 0);
  }

  checkSoon(delay) {
    clearTimeout(this.checkTimer);
    this.checking = true;
    this.drawPanel();
    this.checkTimer = setTimeout(() => this.check(), delay);
  }

  /** One request at a time, since a check of a large corpus is slow. */
  async check() {
    if (this.signal.aborted) return;
    this.checkAgain = this.checkInFlight;
    if (this.checkInFlight) return;
    this.checkInFlight = true;
    const checked = await get(`${this.project.api}/check`).catch((error) => ({ texts: {}, findings: [], error }));
    this.checkInFlight = false;
    if (this.checkAgain) return this.check();
    this.checking = false;
    this.checkError = checked.error?.message;
    this.table.texts = checked.texts;
    this.found = checked.findings;
    this.notes = new Map();
    for (const finding of this.found) {
      for (const note of finding.notes) {
        for (const file of note.files) this.notes.set(file, [...(this.notes.get(file) ?? []), { ...finding, ...note }]);
      }
    }
    this.draw();
    this.drawPanel();
  }

  value(row, column) {
    if (!COMPUTED.includes(column)) return row[column];
    if (column === "findings") return EFFECTS.indexOf(this.findings(row)[0]?.effect);
    return this.table.texts[row.file]?.[column === "words" ? "words" : "preview"] ?? "";
  }

  findings(row) {
    return this.notes.get(row.file) ?? [];
  }

  /** Filter and sort. An edit does neither, or rows would jump from under the cursor. */
  arrange() {
    const wanted = this.search.value.toLowerCase();
    const matches = (row) => Object.values(row).some((cell) => cell.toLowerCase().includes(wanted));
    const rows = this.table.rows.filter((row) => (this.only?.has(row.file) ?? true) && matches(row));
    const { column, direction } = this.order;
    const sign = direction === "ascending" ? 1 : -1;
    if (column) rows.sort((a, b) => sign * collator.compare(String(this.value(a, column)), String(this.value(b, column))));
    this.shown = rows.map((row) => row.file);
    this.selected = new Set(this.shown.filter((file) => this.selected.has(file))); // None unseen.
    this.grid.element.scrollTop = 0;
    this.draw();
  }

  draw() {
    const further = this.table.columns.slice(4).filter((column) => !COMPUTED.includes(column));
    const columns = ["file", "use", "author", "work", "words", "findings", ...further, "opening"];
    this.grid.show(columns, this.shown.map((file) => this.byFile.get(file)), this.order);
    fill(this.status, this.selected.size ? this.selectionTools() : this.describe());
  }

  drawPanel() {
    fill(this.panel, this.opened ? textPanel(this, this.opened) : overview(this));
  }

  describe() {
    const { rows } = this.table;
    const known = rows.filter((row) => row.use === "known");
    const authors = new Set(known.map((row) => row.author).filter(Boolean));
    const unnamed = known.filter((row) => !row.author).length;
    const disputed = rows.filter((row) => row.use === "disputed").length;
    const narrowed = this.only || this.search.value;
    return [
      h("b", {}, `${narrowed ? `${this.shown.length} of ` : ""}${counted(rows.length, "text")}`),
      h("span", {}, `${counted(authors.size, "known author")} · ${disputed} disputed`),
      unnamed > 0 && h("span.warning", {}, `${counted(unnamed, "known text")} without an author`),
      narrowed ? button("Show all", () => this.narrow(null), ".small") : h("span.quiet.end", {}, "Type in a cell, or tick rows to change many. Changes save themselves."),
    ];
  }

  selectionTools() {
    return [
      h("b", {}, `${this.selected.size} selected`),
      button("Mark as disputed", () => this.setSelected("use", "disputed"), ".small"),
      button("Leave out", () => this.setSelected("use", "left out"), ".small"),
      button("Change a column…", () => this.changeSelected(), ".small"),
      button("Remove…", () => this.removeSelected(), ".small"),
      button("Clear selection", () => this.grid.tick(0, Infinity, false), ".small.plain"),
    ];
  }

  selectionChanged() {
    this.draw();
  }

  sort(column) {
    const again = this.order.column === column && this.order.direction === "ascending";
    this.order = { column, direction: again ? "descending" : "ascending" };
    this.arrange();
  }

  narrow(files) {
    this.only = files;
    this.search.value = "";
    this.arrange();
  }

  open(file) {
    this.opened = file && { file, passage: passageOf(this.project, file) };
    this.drawPanel();
    this.panel.scrollTop = 0;
  }

  /** Show the edits at once, and save them behind. */
  edit(edits, announce = edits.length > 1) {
    edits = edits.filter(({ file }) => this.byFile.has(file));
    const undoing = edits.map((edit) => ({ ...edit, value: this.byFile.get(edit.file)[edit.column] }));
    for (const { file, column, value } of edits) this.byFile.get(file)[column] = value;
    this.draw();
    if (announce) toast(`Changed ${counted(edits.length, "text")}.`, button("Undo", () => this.edit(undoing, true)));
    return this.save({ edits });
  }

  async save(changes) {
    this.unsaved++;
    this.changes++;
    saving = saving.then(() => request("PATCH", `${this.project.api}/table`, changes)).catch((error) => complain(error, "That change was not saved"));
    await saving;
    this.unsaved--;
    await this.load().catch(complain);
  }

  setSelected(column, value) {
    return this.edit([...this.selected].map((file) => ({ file, column, value })), true);
  }

  async changeSelected() {
    const columns = this.table.columns.slice(1).map((column) => [column, headingOf(column)]);
    const typed = () => h("input", { name: "value", autocomplete: "off" });
    const value = h("label.field", {}, "New value", typed());
    const onchange = ({ target }) => fill(value, "New value", target.value === "use" ? select({ name: "value" }, USES) : typed());
    const column = h("label.field", {}, "Column", select({ name: "column", onchange }, columns));
    const answer = await dialog(`Change ${counted(this.selected.size, "text")}`, [column, value], "Change");
    if (answer) await this.setSelected(answer.column, answer.value);
  }

  async removeSelected() {
    const consequence = "The project's copies and their rows will be deleted. Your original files and earlier results stay.";
    if (await confirmDeletion(`Remove ${counted(this.selected.size, "text")}?`, consequence, "Remove")) {
      await this.save({ removed: [...this.selected] });
    }
  }

  async addColumn() {
    const name = await askName("Add a column", "Its name, such as genre or year", "Add");
    if (name) await this.save({ columns: [name] });
  }

  async add(files, use = "known") {
    await saved();
    if (await upload(this.project, files, { use })) await this.load().catch(complain);
    this.grid.element.scrollTop = this.grid.element.scrollHeight; // New texts come last.
  }
}
