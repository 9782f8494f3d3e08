// Link rates by group, from a results file and the custodian's own columns.

import { call, callAndSave, chosen, on } from "./core.js";
import { mappingFor } from "./results.js";
import { fileName } from "./state.js";
import { $, element, items, options, showIf, table } from "./view.js";

let inputs;
let columns;

function bar({ rate, low, high }) {
  const [range, point] = [element("span"), element("b")];
  Object.assign(range.style, { left: `${100 * low}%`, width: `${100 * (high - low)}%` });
  point.style.left = `${100 * rate}%`;
  return element("div", { className: "interval" }, range, point);
}

async function compare(wanted) {
  const report = await call("bias.compare", { ...inputs, columns: wanted });
  columns = wanted;
  const drawn = ({ by, groups }) => [
    element("h2", { tabIndex: -1 }, by),
    table(by, [...report.head, "From 0 to 100%"], groups.map((group) => [...group.cells, bar(group)])),
  ];
  const offered = report.columns.filter((name) => !wanted.includes(name)).map((name) => [name, name]);
  $("bias-summary").replaceChildren(...items(report.summary));
  $("bias-tables").replaceChildren(...report.tables.flatMap(drawn));
  $("bias-column").replaceChildren(...options([["", "Choose a column…"], ...offered]));
  showIf({ hasRates: true });
}

on("compare-rates", "submit", "Comparing", async () => {
  const [results, data] = [chosen("bias-results"), chosen("bias-data")];
  inputs = { results, data, mapping: await mappingFor(data, "bias-mapping"), ids_are_stable: $("bias-stable").checked };
  showIf({ hasRates: false });
  await compare([]).catch((error) => {
    showIf({ biasRenumbered: error.details?.renumbered });
    throw error;
  });
  return () => $("bias-note").focus();
});

on("add-column", "submit", "Comparing", async () => {
  await compare([...columns, $("bias-column").value]);
  return () => $("bias-tables").querySelector("h2:last-of-type").focus();
});

on("save-rates", "click", "Saving", async () => void (await callAndSave(fileName("link-rates.csv"), "bias.write")));

$("bias-data").onchange = () => {
  $("bias-stable").checked = false;
  showIf({ biasRenumbered: false });
};
