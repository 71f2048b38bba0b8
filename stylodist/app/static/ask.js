// The questions, and the form of each.

import { fill, h, select, sentence } from "./dom.js";
import { get, request } from "./server.js";
import { saved } from "./texts.js";

/** `earlier` is the number of a run whose answers fill the form. */
export async function askScreen(project, signal, kind, earlier) {
  await saved();
  const questions = await get(`${project.api}/questions`);
  const question = questions.find((each) => each.kind === kind);
  if (!question || question.obstacle) {
    return h("div.page", {},
      h("h1", {}, "What do you want to know?"),
      h("p.intro", {}, "Choose a question. The method is chosen for you, and the report says how far to trust it."),
      h("div.questions", {}, questions.map((each) => questionCard(project, each))));
  }
  const answers = earlier ? (await get(`${project.api}/runs/${Number(earlier)}`)).answers : {};
  return h("div.page.narrow", {},
    h("a", { href: `${project.link}/ask` }, "← All questions"),
    h("h1", {}, question.title),
    h("p.intro", {}, question.purpose),
    earlier && h("p.note", {}, `These are the settings of run ${earlier}. The texts are those in the table now.`),
    question.caution && h("p.warning", {}, question.caution),
    form(project, question, answers));
}

function questionCard(project, { kind, title, purpose, obstacle }) {
  const words = [h("h2", {}, title), h("p", {}, purpose)];
  if (!obstacle) return h("a.card.question", { href: `${project.link}/ask/${kind}` }, words);
  const remedy = h("a", { href: `${project.link}/texts` }, "Go to Texts");
  return h("div.card.question.closed", {}, words, h("p.obstacle", {}, obstacle, " ", remedy));
}

function labelled(label, control, help) {
  const { name } = control;
  control.id = `field-${name}`;
  control.setAttribute("aria-describedby", `about-${name}`);
  return h(control.type === "checkbox" ? "div.field.switch" : "div.field", {},
    h("label", { for: control.id }, label), control,
    h("div", { id: `about-${name}` }, help && h("p.help", {}, help[0].toUpperCase() + help.slice(1)), h("p.problem", { "data-for": name })));
}

function choiceFields({ choices, values }, answers) {
  const controls = {};
  return choices.map(({ name, label, options, values_of: source, blank }) => {
    const control = controls[name] = select({ name }, options, answers[name]);
    if (source) {
      const offer = (chosen) => {
        const own = values[controls[source].value].map((value) => [value, value]);
        fill(control, [...select({}, blank ? [["", blank], ...own] : own, chosen).children]);
        control.value = own.some(([value]) => value === chosen) ? chosen : control.options[0].value;
      };
      controls[source].addEventListener("change", () => offer());
      offer(answers[name]);
    }
    return labelled(label, control);
  });
}

function settingField(field, answers) {
  const { name, options } = field;
  const usual = String(field.default);
  let control = h("input", { name, value: answers[name], placeholder: usual, autocomplete: "off", spellcheck: "false" });
  if (field.switch) control = h("input", { name, type: "checkbox", checked: answers[name] === true });
  if (options.length) {
    const others = options.filter((option) => option !== usual).map((option) => [option, option]);
    control = select({ name }, [["", usual ? `${usual} (usual)` : "(usual)"], ...others], answers[name]);
  }
  return labelled(field.label, control, field.help);
}

function form(project, question, answers) {
  const groups = question.groups.map((group) => {
    const fields = question.fields.filter((field) => field.group === group);
    return fields.length && h("fieldset", {}, h("legend", {}, group), h("div.fields", {}, fields.map((field) => settingField(field, answers))));
  });
  const more = h("details.more", { open: question.fields.some(({ name }) => answers[name]) },
    h("summary", {}, "More settings"), h("p.quiet", {}, "Leave a field empty for its usual value."), groups);
  const run = h("button.primary.large", {}, "Find out");
  const general = h("p.problem.lines", { "data-for": "", role: "alert" });
  const element = h("form", {}, choiceFields(question, answers), more, general, h("div.actions", {}, run));
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (run.ariaBusy === "true") return;
    run.ariaBusy = "true";
    showProblems(element, {});
    try {
      const { number } = await request("POST", `${project.api}/runs`, { kind: question.kind, answers: answersIn(element, question) });
      if (element.isConnected) location.hash = `${project.link}/run/${number}`;
    } catch (error) {
      showProblems(element, error.problems ?? { "": sentence(error.message) });
    }
    run.ariaBusy = "false";
  });
  return element;
}

/** Every choice, and the settings that were changed. */
function answersIn(form, { choices, fields }) {
  const control = (name) => form.querySelector(`#field-${name}`); // One setting is called length.
  const settings = fields.map((field) => [field.name, field.switch ? control(field.name).checked : control(field.name).value.trim()]);
  return Object.fromEntries([...choices.map(({ name }) => [name, control(name).value]), ...settings.filter(([, value]) => value)]);
}

function showProblems(form, problems) {
  for (const place of form.querySelectorAll("[data-for]")) {
    const problem = problems[place.dataset.for];
    place.textContent = problem ?? "";
    form.querySelector(`#field-${place.dataset.for}`)?.setAttribute("aria-invalid", Boolean(problem));
    if (problem && place.closest("details")) place.closest("details").open = true;
  }
  form.querySelector("[aria-invalid=true]")?.focus();
}
