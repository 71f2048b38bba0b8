// The runs: their list, the wait for one, its report, and two side by side.

import { button, confirmDeletion, dialog, empty, fill, h, sentence } from "./dom.js";
import { get, poll, request } from "./server.js";

const LIST_POLL_MS = 1500;
const RUN_POLL_MS = 250;
const STATES = { queued: "Waiting", running: "Running", done: "Done", failed: "Failed", cancelled: "Cancelled" };

const isUnfinished = (run) => run.state === "queued" || run.state === "running";
const apiOf = (project, run) => `${project.api}/runs/${run.number}`;

function caption(run) {
  const when = run.started && new Date(run.started).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return [`Run ${run.number}`, when, run.texts].filter(Boolean).join(" · ");
}

function againLink(project, run, classes = "") {
  return run.kind && h(`a.button${classes}`, { href: `${project.link}/ask/${run.kind}/${run.number}` }, "Run again with changes");
}

function deleteButton(project, run) {
  return button("Delete", async () => {
    if (!(await confirmDeletion(`Delete run ${run.number}?`, "Its report, tables and figures will be deleted for good."))) return;
    await request("DELETE", apiOf(project, run));
    history.replaceState(null, "", `${project.link}/runs`);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }, ".plain");
}

export async function runsScreen(project, signal) {
  const page = h("div.page");
  const ticked = new Set();
  const compare = h("button", { type: "button", onclick: () => (location.hash = `${project.link}/compare/${[...ticked].sort((a, b) => a - b).join("/")}`) }, "Compare side by side");
  const tick = (run) => h("input", {
    type: "checkbox", "aria-label": `Compare run ${run.number}`, disabled: run.state !== "done", checked: ticked.has(run.number),
    onchange: ({ target }) => {
      ticked[target.checked ? "add" : "delete"](run.number);
      compare.disabled = ticked.size !== 2;
    },
  });
  const item = (run) => h("li", {}, tick(run),
    h("a.grow", { href: `${project.link}/run/${run.number}` },
      h("b", {}, run.title), h("span.clamp", {}, run.headline ?? run.error), h("span.quiet", {}, caption(run))),
    h(`span.badge.${run.state}`, {}, STATES[run.state]), !isUnfinished(run) && deleteButton(project, run));
  let shown;
  const refresh = async () => {
    const runs = await get(`${project.api}/runs`);
    const states = JSON.stringify(runs.map((run) => [run.number, run.state]));
    if (states === shown) return;
    shown = states;
    compare.disabled = ticked.size !== 2;
    const ask = h("a.button.primary", { href: `${project.link}/ask` }, "Ask a question");
    fill(page, !runs.length ? empty("No results yet", "Every question that you ask is kept here, with its settings.", ask) : [
      h("h1", {}, "Results"),
      h("div.toolbar", {}, compare, h("span.quiet", {}, "Tick two runs to compare them."), h("span.end", {}, ask)),
      h("ul.list", {}, runs.map(item)),
    ]);
  };
  await refresh();
  poll(signal, LIST_POLL_MS, refresh);
  return page;
}

export async function runScreen(project, signal, number) {
  const path = `${project.api}/runs/${Number(number)}`;
  const run = await get(path);
  if (!isUnfinished(run)) return ended(project, run);
  const stage = h("p.stage", { role: "status" });
  const bar = h("progress", { max: 1, "aria-label": "Progress" });
  const left = h("p.quiet");
  const update = (now) => {
    const doing = now.state === "queued" ? "Waiting for its turn" : now.stage || "Starting";
    const words = `${doing[0].toUpperCase()}${doing.slice(1)}…`;
    if (stage.textContent !== words) stage.textContent = words;
    if (now.progress > 0 && now.progress < 1) bar.value = now.progress;
    else bar.removeAttribute("value");
    left.textContent = timeLeft(now.seconds_left);
  };
  const screen = h("div.screen", {}, h("div.page.narrow", {},
    h("h1", {}, run.title), h("p.quiet", {}, caption(run)),
    h("section.card.waiting", {}, stage, bar, left, h("div.actions", {}, button("Cancel", () => request("POST", `${path}/cancel`)))),
    h("p.quiet", {}, "You may close this tab, or the app. The job goes on, and its answer will be under Results. The very first job on a computer takes about half a minute longer.")));
  update(run);
  poll(signal, RUN_POLL_MS, async () => {
    const now = await get(path);
    if (isUnfinished(now)) update(now);
    else screen.replaceWith(ended(project, now));
    return isUnfinished(now);
  });
  return screen;
}

function timeLeft(seconds) {
  if (seconds == null) return "Working out the time left.";
  if (seconds < 5) return "A few seconds left in this step.";
  if (seconds < 90) return `About ${5 * Math.round(seconds / 5)} seconds left in this step.`;
  if (seconds < 7200) return `About ${Math.round(seconds / 60)} minutes left in this step.`;
  return `About ${Math.round(seconds / 3600)} hours left in this step.`;
}

function ended(project, run) {
  if (run.state === "done") {
    return h("div.screen", {},
      h("div.toolbar.bar", {},
        h("span.quiet.shrink", {}, caption(run)),
        h("span.actions.end", {},
          againLink(project, run),
          button("Settings and command", () => showCommand(run)),
          button("Download", () => showDownloads(project, run), ".primary"))),
      reportFrame(project, run));
  }
  const cancelled = run.state === "cancelled";
  const error = run.error ?? "";
  return h("div.page.narrow", {},
    h("h1", {}, run.title), h("p.quiet", {}, caption(run)),
    h(cancelled ? "section.card" : "section.card.failure", { role: "alert" },
      h("h2", {}, cancelled ? "This run was cancelled" : "This run gave no answer"),
      h("p.lines", {}, cancelled ? "Nothing of it was saved. You can run it again." : sentence(error)),
      !cancelled && error.includes("--") && h("p.quiet", {}, "A name that begins with -- is a field under More settings."),
      h("div.actions", {}, againLink(project, run, ".primary"), h("a.button", { href: `${project.link}/texts` }, "Go to Texts"), deleteButton(project, run))));
}

function reportFrame(project, run) {
  return h("iframe", { title: `Report of run ${run.number}`, sandbox: "allow-scripts", src: `${apiOf(project, run)}/report.html` });
}

function copyable(heading, text) {
  const copy = button("Copy", () => navigator.clipboard.writeText(text).then(() => (copy.textContent = "Copied")), ".small.end");
  return [h("div.toolbar", {}, h("h3", {}, heading), copy), h("pre", { "aria-label": heading, tabindex: 0 }, text)];
}

function showCommand(run) {
  const settings = Object.entries(run.settings).map(([name, value]) => `${name}: ${value}`).join("; ");
  dialog(`Run ${run.number}: settings and command`, h("div.broad", {},
    h("p", {}, settings ? `${settings}. All else is as usual.` : "All its settings are the usual ones.", " The end of the report lists them in full."),
    copyable("In a terminal", run.command), copyable("In Python", run.python),
    h("p.quiet", {}, "The run keeps its own copy of the texts, so these give the same answer whatever you change in the table.")), "Close", { dismissal: "" });
}

function showDownloads(project, run) {
  const api = apiOf(project, run);
  const file = (name, label) => h("a", { href: `${api}/files/${name.split("/").map(encodeURIComponent).join("/")}`, download: true, "aria-label": name }, label);
  const figures = run.figures.map((name) =>
    h("li", {}, h("span.grow", {}, name), ["png", "pdf", "svg"].map((format) => file(`figures/${name}.${format}`, format.toUpperCase()))));
  dialog(`Download from run ${run.number}`, h("div.broad", {},
    h("div.actions", {},
      h("a.button", { href: `${api}/files/report.html`, download: true }, "The report"),
      h("a.button", { href: `${api}/zip`, download: true }, "The whole folder"),
      h("a.button", { href: `${api}/zip?texts`, download: true }, "The folder and the texts")),
    h("p.quiet", {}, "The report is one file, which opens in any browser. It quotes passages of the texts."),
    h("div.pair.even", {},
      h("div", {}, h("h3", {}, "Figures"), figures.length ? h("ul.files", {}, figures) : h("p.quiet", {}, "It has none.")),
      h("div", {}, h("h3", {}, "Tables and other files"), h("ul.files", {}, run.tables.map((name) => h("li", {}, file(name, name)))))),
    h("p.quiet", {}, "It is kept in ", h("code", {}, run.folder))), "Close", { dismissal: "" });
}

export async function compareScreen(project, signal, ...numbers) {
  const runs = await Promise.all(numbers.slice(0, 2).map((number) => get(`${project.api}/runs/${Number(number)}`)));
  if (runs.length < 2 || runs.some((run) => run.state !== "done")) throw new Error("Two finished runs are needed. Tick them under Results.");
  const names = new Set(runs.flatMap((run) => Object.keys(run.settings)));
  const differing = [...names].filter((name) => runs[0].settings[name] !== runs[1].settings[name]);
  const side = (run) => h("section", {},
    h("div.bar", {},
      h("a.shrink", { href: `${project.link}/run/${run.number}` }, caption(run)),
      h("div.differences", {}, differing.length
        ? differing.map((name) => h("span.badge", {}, `${name}: ${run.settings[name] ?? "as usual"}`))
        : h("span.quiet", {}, "The same settings as the other"))),
    reportFrame(project, run));
  return h("div.compare", {}, runs.map(side));
}
