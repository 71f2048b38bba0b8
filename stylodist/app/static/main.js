// From the address after # to a screen.

import { askScreen } from "./ask.js";
import { askName, button, empty, fill, h } from "./dom.js";
import { compareScreen, runScreen, runsScreen } from "./runs.js";
import { get, placesOf, request } from "./server.js";
import { startScreen } from "./start.js";
import { textsScreen } from "./texts.js";

const SCREENS = { texts: textsScreen, ask: askScreen, runs: runsScreen, run: runScreen, compare: compareScreen };
const TABS = [
  ["Texts", "texts"],
  ["Ask", "ask"],
  ["Results", "runs", "run", "compare"],
];
let leaving = new AbortController();

function topBar(project, screen) {
  const brand = h("a.brand", { href: "#/", title: "All projects" }, "stylodist");
  if (!project) return [brand, h("span.quiet.end", {}, "Your texts stay on this computer")];
  const rename = button(project.name, async () => {
    const name = await askName("Rename the project", "Name", "Rename", project.name);
    if (name) await request("PATCH", project.api, { name }).then(show);
  }, ".name");
  rename.title = "Rename the project";
  const tabs = TABS.map(([label, ...screens], index) =>
    h("a", { href: `${project.link}/${screens[0]}`, "aria-current": screens.includes(screen) && "page" },
      h("span.step", { "aria-hidden": "true" }, String(index + 1)), label));
  return [brand, rename, h("nav", { "aria-label": "Steps" }, tabs), h("a.end", { href: "#/" }, "All projects")];
}

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const main = document.getElementById("main");
  let project = null;
  let screen = "";
  let content;
  try {
    const [id, name, ...rest] = location.hash.slice(2).split("/").map(decodeURIComponent);
    screen = Object.hasOwn(SCREENS, name) ? name : "texts";
    if (id) project = { ...placesOf(id), ...(await get(placesOf(id).api)) };
    content = await (project ? SCREENS[screen](project, signal, ...rest) : startScreen(signal));
  } catch (error) {
    const back = h("a.button", { href: project ? `${project.link}/runs` : "#/" }, "Go back");
    content = empty("This page cannot be shown", error.message, back);
  }
  if (signal.aborted) return;
  document.title = project ? `${project.name} – stylodist` : "stylodist";
  fill(document.getElementById("top"), topBar(project, screen));
  fill(main, content).focus();
  main.scrollTop = 0;
}

// A file that is dropped on a screen with no use for it must not replace the page.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => event.dataTransfer.files.length && event.preventDefault());
addEventListener("hashchange", show);
show();
