// The panel beside the table: the findings about all the texts, or one text with its own.

import { button, counted, fill, h, sentence } from "./dom.js";
import { get } from "./server.js";

const MOST_REMEDIES = 4; // On a finding's card. Each text's own panel has the rest.

function card(finding, text, remedies, view, ...more) {
  const fixes = remedies.slice(0, MOST_REMEDIES).map(({ label, edits }) => button(label, () => view.edit(edits, true), ".small"));
  return h(`article.finding.${finding.effect}`, {}, h("b", {}, finding.label), text, h("div.actions", {}, fixes, more));
}

export function overview(view) {
  const cards = view.found.map((finding) => {
    const files = new Set(finding.notes.flatMap((note) => note.files));
    const narrow = files.size > 0 && button(`Show ${counted(files.size, "text")}`, () => view.narrow(files), ".small.plain");
    return card(finding, h("p", {}, sentence(finding.message)), finding.notes.flatMap((note) => note.remedies), view, narrow);
  });
  let state = !cards.length && h("p.clear", {}, "Nothing was found. The texts were checked for copies, boilerplate, mixed editions and similar names, but not for genre, subject or wrong labels.");
  if (view.checking) state = h("p.quiet", { role: "status" }, h("span.spinner"), "Checking the texts…");
  else if (view.checkError) state = h("p.problem", {}, view.checkError);
  return [
    h("h2", {}, "Findings"), state, cards,
    h("h2", {}, "What each use means"),
    h("dl", {},
      h("dt", {}, "Known"), h("dd", {}, "You are sure of its author, who is a candidate."),
      h("dt", {}, "Disputed"), h("dd", {}, "You want to know who wrote it."),
      h("dt", {}, "Reference"), h("dd", {}, "By someone who is no candidate. It shows how other people write."),
      h("dt", {}, "Left out"), h("dd", {}, "Kept, but not used.")),
  ];
}

/** An element that will hold the text's beginning. */
export function passageOf(project, file) {
  const passage = h("div.passage", { dir: "auto", tabindex: 0 }, h("span.spinner"));
  get(`${project.api}/text?${new URLSearchParams({ file })}`).then(
    ({ text, more }) => fill(passage, text || "(It has no words.)", more && " …"),
    (error) => fill(passage, h("p.problem", {}, sentence(error.message))));
  return passage;
}

export function textPanel(view, { file, passage }) {
  const cards = (view.notes.get(file) ?? []).map((note) =>
    card(note, [h("p", {}, sentence(`${note.detail}.`)), h("details", {}, h("summary", {}, "What this means"), h("p", {}, note.message))], note.remedies, view));
  return [button("← All findings", () => view.open(null), ".plain.small"), h("h2", {}, file), cards, passage];
}
