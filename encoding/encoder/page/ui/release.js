// A custodian's columns for an analyst, one stage at a time.

import { call, callAndSave, chosen, on } from "./core.js";
import { mappingFor } from "./results.js";
import { fileName } from "./state.js";
import { $, definitions, element, items, showIf } from "./view.js";

const STAGES = ["toConfirmAnalyst", "toReadColumns", "toChooseColumns", "toSealColumns", "columnsSealed"];

let number;

const showStages = (...shown) => showIf(Object.fromEntries(STAGES.map((name) => [name, shown.includes(name)])));

function showList(list) {
  number = list.number;
  $("list-facts").replaceChildren(...definitions(list.facts));
  $("release-budget").textContent = `My organisation signed a privacy budget of ${list.budget}.`;
  showIf({ hasList: true, analystKeyReplaced: list.replaced });
  showStages(list.confirmed ? "toReadColumns" : "toConfirmAnalyst");
  return () => $(list.confirmed ? "release-data" : "analyst-words").focus();
}

function clear() {
  $("list-file").value = ""; // so that the same file counts as a change
  showIf({ hasList: false });
  showStages();
}

clear();
$("list-file").onclick = clear;
$("pack-file").addEventListener("change", clear); // it may bring another custodian's keys
$("release-read").onchange = () => showStages("toReadColumns");
$("release-choose").onchange = () => showStages("toReadColumns", "toChooseColumns"); // the draft is of other columns

on("list-file", "change", "Opening the list", async () => {
  if (chosen("list-file")) return showList(await call("release.open", { path: chosen("list-file") }));
});

on("confirm-analyst", "submit", "Confirming", async () => {
  const list = await call("release.confirm", { words: $("analyst-words").value });
  $("confirm-analyst").reset();
  return showList(list);
});

on("release-read", "submit", "Reading the columns", async () => {
  const data = chosen("release-data");
  const { offered, barred } = await call("release.columns", { data, mapping: await mappingFor(data, "release-mapping") });
  const tick = ([name, warning]) =>
    element("label", { className: "check" }, element("input", { type: "checkbox", value: name }), warning ? `${name}. ${warning}` : name);
  $("release-columns").replaceChildren(...offered.map(tick));
  $("release-barred").textContent = `Left out as identifiers: ${barred.join("; ")}.`;
  $("release-stable").checked = false;
  showIf({ listRenumbered: false });
  showStages("toReadColumns", "toChooseColumns");
  return () => $("release-columns-title").focus();
});

on("release-choose", "submit", "Finding the records", async () => {
  const columns = [...$("release-columns").querySelectorAll(":checked")].map((box) => box.value);
  const values = { data: chosen("release-data"), columns, ids_are_stable: $("release-stable").checked };
  const draft = await call("release.look_up", values).catch((error) => {
    showIf({ listRenumbered: error.details?.renumbered });
    throw error;
  });
  $("release-draft").replaceChildren(...definitions(draft.facts));
  $("release-notes").replaceChildren(...items(draft.notes));
  $("release-seal").reset();
  showStages("toReadColumns", "toChooseColumns", "toSealColumns");
  return () => $("release-draft-title").focus();
});

on("release-seal", "submit", "Sealing", async () => {
  await callAndSave(fileName(`release-${number}.sealed`), "release.seal", {}, { large: true });
  showStages("columnsSealed");
  return () => $("release-sealed").focus();
});
