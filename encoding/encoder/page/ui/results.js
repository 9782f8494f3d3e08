// The last step: from a results file to the custodian's own ids.

import { call, callAndSave, chosen, on } from "./core.js";
import { fileName, state } from "./state.js";
import { $, items, showIf } from "./view.js";

export async function mappingFor(data, inputId) {
  const saved = chosen(inputId);
  if (!saved && data.name === state.data?.name) return state.mapping;
  return call("read_mapping", { path: saved });
}

on("translate", "submit", "Finding person ids", async () => {
  const data = chosen("results-data");
  showIf({ translated: false });
  try {
    const { result } = await callAndSave(fileName("person-ids.csv"), "translate", {
      results: chosen("results-file"),
      data,
      mapping: await mappingFor(data, "results-mapping"),
      join: $("join").checked,
      ids_are_stable: $("ids-are-stable").checked,
    });
    $("translation").replaceChildren(...items(result));
    showIf({ translated: true });
    return () => $("translated").focus();
  } catch (error) {
    showIf({ renumbered: error.details?.renumbered });
    throw error;
  }
});

// The user's word about the ids holds only for the file that it was given for.
$("results-data").onchange = () => {
  $("ids-are-stable").checked = false;
  showIf({ renumbered: false });
};
