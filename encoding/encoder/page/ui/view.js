// Putting things on the page. All text goes in as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Shows the elements whose `data-if` names a true flag, and hides those that name a false one. */
export function showIf(flags) {
  for (const [name, value] of Object.entries(flags)) {
    for (const node of document.querySelectorAll(`[data-if="${name}"]`)) node.hidden = !value;
  }
}

export const items = (lines) => lines.map((line) => element("li", {}, line));

export const definitions = (facts) =>
  Object.entries(facts).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);

export const options = (choices, chosen) =>
  choices.map(([value, label]) => element("option", { value, selected: value === chosen }, label));

export function table(label, head, rows) {
  const row = ([first, ...rest]) =>
    element("tr", {}, element("th", { scope: "row" }, first), ...rest.map((cell) => element("td", {}, cell)));
  const headings = element("tr", {}, ...head.map((name) => element("th", { scope: "col" }, name)));
  const whole = element("table", {}, element("thead", {}, headings), element("tbody", {}, ...rows.map(row)));
  return element("div", { className: "scroll", role: "region", ariaLabel: label, tabIndex: 0 }, whole);
}

export function showError(message) {
  $("error").hidden = !message;
  $("error-text").textContent = message;
  if (message) $("error").focus();
}

const link = (step) => document.querySelector(`nav [data-go="${step}"]`);

/** Shows one step, and beside it only the steps of the same person's path. */
export function go(step) {
  for (const section of document.querySelectorAll("main > section")) {
    section.hidden = section.id !== step;
    link(section.id).ariaCurrent = section.hidden ? null : "step";
  }
  for (const path of document.querySelectorAll("nav ol")) path.hidden = !path.contains(link(step));
  showError("");
  $(step).querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
}

export function mark(step, { open, done }) {
  link(step).disabled = !open;
  link(step).classList.toggle("done", Boolean(done));
}
