// The last step: from a results file to the custodian's own ids.

import { call, callAndSave, chosen, on } from "./core.js";
import { fileName, state } from "./state.js";
import { $, items, showIf } from "./view.js";

export async function mappingFor(data, inputId) {
  const saved = chosen(inputId);
  if (!saved && data.name === state.data?.name) return state.mapping;
  return call("read_mapping", { path: saved });
}

async function inputs() {
  const data = chosen("results-data");
  const mapping = await mappingFor(data, "results-mapping");
  return { results: chosen("results-file"), data, mapping, ids_are_stable: $("ids-are-stable").checked };
}

let translated; // the files that gave the person ids

on("translate", "submit", "Finding person ids", async () => {
  showIf({ translated: false });
  try {
    translated = await inputs();
    const { result } = await callAndSave(fileName("person-ids.csv"), "translate", { ...translated, join: $("join").checked });
    $("translation").replaceChildren(...items(result.summary));
    showIf({ hasIdChanges: result.changes });
    showIf({ translated: true });
    return () => $("translated").focus();
  } catch (error) {
    showIf({ renumbered: error.details?.renumbered });
    throw error;
  }
});

on("save-changes", "click", "Listing the changes", async () => {
  await callAndSave(fileName("changes.csv"), "translate_changes", translated);
});

// The user's word about the ids holds only for the file that it was given for.
$("results-data").onchange = () => {
  $("ids-are-stable").checked = false;
  showIf({ renumbered: false });
};
