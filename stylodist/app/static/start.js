// The first screen: new texts, the example, and the projects.

import { acceptDrops, chooser, upload, WHAT_TO_DROP } from "./adding.js";
import { askName, button, complain, confirmDeletion, counted, h } from "./dom.js";
import { get, placesOf, request } from "./server.js";

export async function startScreen(signal) {
  const { home, projects, credit } = await get("api/projects");
  const receive = (files) => startWith(files).catch(complain);
  acceptDrops(signal, receive);
  return h("div.page", {},
    h("h1", {}, "Who wrote it, and how far can you trust the answer?"),
    h("p.intro", {}, "Bring texts whose authors you know and the ones in dispute. Check the table, choose a question, and read the report."),
    h("div.pair", {},
      h("section.drop", {},
        h("h2", {}, "Drop your texts here"),
        h("p.quiet", {}, WHAT_TO_DROP),
        h("div.actions", {},
          chooser("Choose files", receive, { classes: ".primary" }),
          chooser("Choose a folder", receive, { folder: true }),
          button("Start empty", startEmpty))),
      h("section.card", {},
        h("h2", {}, "New to this?"),
        h("p", {}, "We took the name off one State of the Union address. See whether its style gives away which of the first seven presidents wrote it."),
        h("div.actions", {}, button("Try the example", openExample)),
        h("p.credit", {}, credit))),
    h("h2", {}, "Your projects"),
    projects.length ? h("ul.list", {}, projects.map(projectItem)) : h("p.quiet", {}, "None yet. Dropping in texts starts one."),
    h("p.quiet", {}, "Projects are ordinary folders, kept in ", h("code", {}, home)));
}

function projectItem(project) {
  const { api, link } = placesOf(project.id);
  const remove = button("Delete", async () => {
    const consequence = "Its copies of the texts, its table and all its results will be deleted for good. Your original files stay.";
    if (!(await confirmDeletion(`Delete “${project.name}”?`, consequence))) return;
    await request("DELETE", api);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }, ".plain");
  const about = project.error ?? `${counted(project.texts, "text")} · ${counted(project.runs, "run")}`;
  return h("li", {}, h("a.grow", { href: `${link}/texts` }, h("b", {}, project.name), h("span.quiet", {}, about)), remove);
}

async function create(name) {
  return placesOf((await request("POST", "api/projects", { name })).id);
}

async function startEmpty() {
  const name = await askName("A new project", "Name", "Create");
  if (name) location.hash = `${(await create(name)).link}/texts`;
}

/** A project is named after the folder or the one file that it began with. */
async function startWith(files) {
  const tops = new Set(files.map(({ name }) => name.split("/")[0].replace(/\.\w+$/, "")));
  const today = new Date().toLocaleDateString("en-GB", { dateStyle: "long" });
  const project = await create((tops.size === 1 && [...tops][0].trim().slice(0, 100)) || `Texts of ${today}`);
  if (await upload(project, files)) location.hash = `${project.link}/texts`;
  else await request("DELETE", project.api);
}

async function openExample() {
  const { id, run } = await request("POST", "api/example");
  location.hash = `${placesOf(id).link}/run/${run}`;
}
