// Deciding a batch's pairs. What is masked is not in the page at all until it is uncovered.

import { call, callAndSave, chosen, on } from "./core.js";
import { fileName, state, update } from "./state.js";
import { $, definitions, element, go, showIf } from "./view.js";

const VERDICTS = { same: "Same person", different: "Different people", unsure: "Cannot tell" };
const WHOLE_MASK = "••••••";

let place = 0;
let uncovered = new Set(); // rows, for as long as the pair is on the screen
let unsaved = false;

function piece({ mark, ...sides }, side, open) {
  const [text, width] = [sides[side], Math.max(sides.first.length, sides.second.length)];
  if (mark === "same") return open ? text : text.replace(/[^ -]/g, "•");
  if (mark === "unlike") return text && !open ? WHOLE_MASK : text || "(not given)";
  return element("mark", { className: mark }, text.padEnd(width));
}

function row(shown) {
  const { label, level, note, pieces } = shown;
  const open = uncovered.has(shown);
  const line = (side) => element("div", {}, ...pieces.map((each) => piece(each, side, open)));
  const values = element("div", { className: "values" }, ...(pieces.length ? [line("first"), line("second")] : []));
  const whole = element("div", { className: `field ${level}` }, element("strong", {}, label), values, element("span", {}, note));
  const onclick = () => {
    uncovered[open ? "delete" : "add"](shown);
    const next = row(shown);
    whole.replaceWith(next);
    next.querySelector("button").focus();
  };
  const verb = open ? "Cover" : "Uncover";
  if (pieces.length) whole.append(element("button", { className: "plain", ariaLabel: `${verb} ${label}`, onclick }, verb));
  return whole;
}

function card({ number, first, second, rows, verdict }) {
  const names = element("div", {}, element("div", {}, first), element("div", {}, second));
  const title = element("strong", {}, number ? `Pair ${number}` : "Not in this batch");
  const head = element("div", { className: "field head" }, title, names, element("b", {}, VERDICTS[verdict] ?? ""));
  return element("div", { className: "pair" }, head, ...rows.map(row));
}

function draw() {
  const { pairs } = state.batch;
  const pair = pairs[place];
  const rivals = [...pair.rivals.map((other) => pairs[other]), ...pair.outside];
  const before = VERDICTS[pairs[place - 1]?.verdict];
  const previous = before ? ` The pair before: ${before.toLowerCase()}.` : "";
  $("pair-place").textContent = `${place + 1} of ${pairs.length} in batch ${state.batch.number}.${previous}`;
  $("pair").replaceChildren(card(pair));
  $("rivals").replaceChildren(...rivals.map(card));
  showIf({ hasRivals: rivals.length, rivalIsSame: rivals.some(({ verdict }) => verdict === "same") });
  const count = (verdict) => String(pairs.filter((each) => each.verdict === verdict).length);
  const counts = Object.entries(VERDICTS).map(([verdict, label]) => [label, count(verdict)]);
  $("tally").replaceChildren(...definitions({ ...Object.fromEntries(counts), "Not looked at": count(null) }));
}

function move(step) {
  const last = state.batch.pairs.length - 1;
  const past = place + step > last;
  place = Math.max(0, Math.min(place + step, last));
  uncovered = new Set();
  redraw();
  if (past) go("decisions");
}

/** The focus may have been on a button that is drawn anew, and the keys work only while it is in this section. */
function redraw() {
  draw();
  if (!$("pairs").contains(document.activeElement)) $("pairs").focus({ preventScroll: true });
}

function decide(verdict) {
  state.batch.pairs[place].verdict = verdict;
  unsaved = true;
  move(1);
}

const KEYS = {
  y: () => decide("same"),
  n: () => decide("different"),
  s: () => decide("unsure"),
  v() {
    for (const each of state.batch.pairs[place].rows) uncovered.add(each);
    redraw();
  },
  arrowleft: () => move(-1),
  arrowright: () => move(1),
};

for (const button of $("pairs").querySelectorAll("[data-key]")) button.onclick = KEYS[button.dataset.key];

$("pairs").onkeydown = ({ key, repeat, ctrlKey, metaKey, altKey }) => {
  if (!(repeat || ctrlKey || metaKey || altKey)) KEYS[key.toLowerCase()]?.();
};

on("open-batch", "submit", "Opening the batch", async () => {
  if (unsaved && state.batch && !confirm("Your decisions on the open batch are not saved. Leave them?")) return;
  update({ batch: await call("review.open", { path: chosen("batch-file"), earlier: chosen("earlier-decisions") }) });
  $("open-batch").reset();
  place = Math.max(0, state.batch.pairs.findIndex(({ verdict }) => !verdict));
  unsaved = false;
  draw();
  return () => go("pairs");
});

on("save-decisions", "click", "Saving", async () => {
  const verdicts = state.batch.pairs.filter(({ verdict }) => verdict).map(({ number, verdict }) => [number, verdict]);
  const name = fileName(`decisions-${state.batch.number}.json`, state.recipient.name);
  await callAndSave(name, "review.write_decisions", { verdicts });
  unsaved = false;
});

addEventListener("beforeunload", (leaving) => unsaved && leaving.preventDefault());
