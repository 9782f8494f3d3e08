// A custodian's answer to a disclosure request, one stage at a time.

import { call, callAndSave, chosen, on } from "./core.js";
import { mappingFor } from "./results.js";
import { fileName } from "./state.js";
import { $, definitions, element, items, showIf, table } from "./view.js";

const STAGES = ["toConfirmReviewer", "toApprove", "toLookUp", "toSeal", "sealed"];

let number;

const showStage = (stage) => showIf(Object.fromEntries(STAGES.map((name) => [name, name === stage])));

function showRequest(request) {
  number = request.number;
  $("request-facts").replaceChildren(...definitions(request.facts));
  $("request-terms").replaceChildren(...definitions(request.terms));
  showIf({ hasRequest: true, reviewerKeyReplaced: request.replaced, requestRenumbered: false });
  const stage = !request.confirmed ? "toConfirmReviewer" : request.approved ? "toLookUp" : "toApprove";
  showStage(stage);
  return () => document.querySelector(`[data-if="${stage}"] :is(input, button)`).focus();
}

function clear() {
  $("request-file").value = ""; // so that the same file counts as a change
  $("disclose-stable").checked = false;
  $("draft").replaceChildren();
  showIf({ hasRequest: false });
  showStage(null);
}

clear();
$("request-file").onclick = clear;
$("pack-file").addEventListener("change", clear); // it may bring another custodian's keys

on("request-file", "change", "Opening the request", async () => {
  if (chosen("request-file")) return showRequest(await call("disclose.open", { path: chosen("request-file") }));
});

on("confirm-reviewer", "submit", "Confirming", async () => {
  const request = await call("disclose.confirm", { words: $("reviewer-words").value });
  $("confirm-reviewer").reset();
  return showRequest(request);
});

on("approve-terms", "click", "Approving", async () => showRequest(await call("disclose.approve")));

on("look-up", "submit", "Finding the records", async () => {
  const data = chosen("disclose-data");
  const values = { data, mapping: await mappingFor(data, "disclose-mapping"), ids_are_stable: $("disclose-stable").checked };
  const draft = await call("disclose.look_up", values).catch((error) => {
    showIf({ requestRenumbered: error.details?.renumbered });
    throw error;
  });
  const [head, ...rows] = draft.table;
  const tick = (id) => element("label", { className: "check" }, element("input", { type: "checkbox", checked: true, value: id }), id);
  $("draft").replaceChildren(table("What would be sent", head, rows.map(([id, ...cells]) => [tick(id), ...cells])));
  $("draft-notes").replaceChildren(...items(draft.notes));
  showStage("toSeal");
  return () => $("draft-title").focus();
});

on("seal-answer", "click", "Sealing", async () => {
  const left_out = [...$("draft").querySelectorAll("input:not(:checked)")].map((box) => box.value);
  showRequest((await callAndSave(fileName("private.key"), "disclose.seal", { left_out })).result);
  showStage("sealed");
  return () => $("sealed-note").focus();
});

on("save-answer", "click", "Saving", async () => {
  await callAndSave(fileName(`answer-${number}.sealed`), "disclose.write_answer");
});
