// Choosing or dropping files, and sending them to a project.

import { complain, counted, dialog, h, toast } from "./dom.js";
import { request } from "./server.js";

/** A button that opens the system's chooser, and gives `receive` a list of {name, file}. */
export function chooser(label, receive, { folder = false, classes = "" } = {}) {
  const input = h("input", { type: "file", multiple: true, webkitdirectory: folder, hidden: true, "aria-label": label });
  input.addEventListener("change", () => {
    const files = [...input.files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
    input.value = "";
    if (files.length) receive(files);
  });
  return [h(`button${classes}`, { type: "button", onclick: () => input.click() }, label), input];
}

/** Give `receive` whatever is dropped anywhere on the page, while the screen is open. */
export function acceptDrops(signal, receive) {
  const glow = (on) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => glow(event.dataTransfer.types.includes("Files")), { signal });
  addEventListener("dragleave", () => glow(false), { signal });
  addEventListener("drop", async (event) => {
    glow(false);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    try {
      const files = (await Promise.all(items.map(filesOfItem))).flat();
      if (files.length) receive(files);
    } catch (error) {
      complain(error, "Nothing was added");
    }
  }, { signal });
}

function filesOfItem(item) {
  const entry = item.webkitGetAsEntry();
  return entry ? filesUnder(entry) : [{ name: item.getAsFile().name, file: item.getAsFile() }];
}

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const files = [];
  for (;;) { // A folder is listed in batches.
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return files.flat();
    files.push(...(await Promise.all(batch.map(filesUnder))));
  }
}

/** A promise of whether the files were added. The user is told either way. */
export async function upload(project, files, options = {}) {
  const list = JSON.stringify(files.map(({ name, file }) => ({ name, size: file.size })));
  const body = new Blob([list, "\n", ...files.map(({ file }) => file)]);
  const waiting = h("div.veil", { role: "status" }, h("p", {}, h("span.spinner"), `Reading ${counted(files.length, "file")}…`));
  document.body.append(waiting);
  try {
    const added = await request("POST", `${project.api}/texts?${new URLSearchParams(options)}`, body).finally(() => waiting.remove());
    const heading = added.count ? `Added ${counted(added.count, "text")}` : "No texts were added";
    if (added.notes.length) dialog(heading, added.notes.map((note) => h("p", {}, note)), "Close", { dismissal: "" });
    else toast(`${heading}.`);
    return true;
  } catch (error) {
    const columns = error.needs_columns ? await askColumns(error) : complain(error, "Nothing was added");
    return columns ? upload(project, files, { ...options, ...columns }) : false;
  }
}

function askColumns(error) {
  return dialog("Which column holds the texts?", [
    h("p", {}, error.message.split("\n")[0]),
    h("label.field", {}, "The column of texts", h("input", { name: "text_column", required: true })),
    h("label.field", {}, "The column of authors, if there is one", h("input", { name: "author_column" })),
  ], "Add");
}

export const WHAT_TO_DROP = "Text, Word, PDF, EPUB, HTML or TEI files; a folder or a zip of them; or a table with a text in each row. They are copied, and your own files are never changed.";
