// Elements, dialogs and messages. Strings only ever become text, never markup.

/** An element. `tag` may carry classes, as in "p.quiet". Attributes named on… are listeners. */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value === true) element.setAttribute(key, "");
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, children);
}

/** The element, with these children in place of its own. Those that are false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** A button that rests while its action runs, and reports the action's failure. */
export function button(label, action, classes = "") {
  const element = h(`button${classes}`, { type: "button" }, label);
  element.addEventListener("click", async () => {
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      complain(error);
    }
    element.ariaBusy = "false";
  });
  return element;
}

/** A list to choose from. Each option is a value and its wording. */
export function select(attributes, options, chosen) {
  const choices = options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", attributes, choices);
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A message of the command line's, with a capital unless it may begin with a file's name. */
export function sentence(message) {
  return message.replace(/^(cannot|the|there|no|an?|its?|job|unknown|give|out|one|every|fewer) /, (word) => word[0].toUpperCase() + word.slice(1));
}

export function empty(heading, advice, ...actions) {
  return h("div.empty", {}, h("h2", {}, heading), h("p", {}, advice), h("div.actions", {}, actions));
}

/** A promise of the dialog's form data, or of null if it is dismissed. */
export function dialog(heading, content, verb, { danger = false, dismissal = "Cancel" } = {}) {
  return new Promise((resolve) => {
    let answer = null;
    const accept = (event) => {
      event.preventDefault();
      answer = Object.fromEntries(new FormData(event.target));
      box.close();
    };
    const dismiss = dismissal && h("button", { type: "button", autofocus: danger, onclick: () => box.close() }, dismissal);
    const actions = h("div.actions", {}, dismiss, h(danger ? "button.danger" : "button.primary", {}, verb));
    const form = h("form", { onsubmit: accept }, h("h2", {}, heading), content, actions);
    const box = h("dialog", { "aria-label": heading }, form);
    box.addEventListener("close", () => {
      box.remove();
      resolve(answer);
    });
    document.body.append(box);
    box.showModal();
  });
}

export function confirmDeletion(heading, consequence, verb = "Delete") {
  return dialog(heading, h("p", {}, consequence), verb, { danger: true });
}

/** A promise of the name that was typed, or of nothing. */
export async function askName(heading, label, verb, value = "") {
  const input = h("input", { name: "name", required: true, maxlength: 120, autocomplete: "off", value });
  return (await dialog(heading, h("label.field", {}, label, input), verb))?.name;
}

export function complain(error, heading = "That did not work") {
  if (error.offline) return; // The banner says so.
  dialog(heading, h("p.lines", { role: "alert" }, sentence(error.message)), "Close", { dismissal: "" });
}

const TOAST_MS = 8000;
let toastTimer;

export function toast(message, action) {
  const box = document.getElementById("toast");
  fill(box, h("span", {}, message), action);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(box), TOAST_MS);
}
