// The data check, as tables.

import { element, items, table } from "./view.js";

const LISTED_LINES = 20;

const number = (value) => value.toLocaleString("en");

function where({ count, lines }) {
  const listed = lines.slice(0, LISTED_LINES).join(", ");
  return [number(count), count > LISTED_LINES ? `${listed} and ${number(count - LISTED_LINES)} more` : listed];
}

function completeness({ label, filled }, records) {
  const meter = element("meter", { max: records, value: filled, ariaLabel: `${label} filled` });
  const share = `${(Math.floor((1000 * filled) / records) / 10).toFixed(1)}%`;
  return [label, element("span", {}, meter, share), number(records - filled)];
}

export function report({ records, fields, problems, repeats, unlinkable, notes }) {
  const linkable = `${number(records - unlinkable.count)} of your ${number(records)} records can be linked`;
  const flaws = [
    ...problems.map((problem) => [problem.column, problem.explanation, problem]),
    ["Whole record", "Likely repeats of an earlier record.", repeats],
    ["Whole record", "Too thin, too common or too like another to be linked.", unlinkable],
  ].flatMap(([column, what, found]) => (found.count ? [[column, what, ...where(found)]] : []));
  const filled = [
    element("h2", {}, "How complete each field is"),
    table("Completeness", ["Field", "Filled", "Missing"], fields.map((field) => completeness(field, records))),
  ];
  return [
    element("div", { className: "note" }, element("h2", {}, linkable), element("ul", {}, ...items(notes))),
    ...(fields.length ? filled : []),
    element("h2", {}, "What to look at"),
    flaws.length
      ? table("Problems", ["Column", "What was found", "Records", "Lines of your file"], flaws)
      : element("p", {}, "Nothing: no bad values, stand-ins, repeats or thin records."),
  ];
}
