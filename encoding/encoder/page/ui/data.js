// The steps from the data file to the upload file.

import { act, call, callAndSave, chosen, on } from "./core.js";
import { report } from "./report.js";
import { fileName, state, update } from "./state.js";
import { save } from "./storage.js";
import { $, definitions, element, go, items, options, showIf, table } from "./view.js";

const EXAMPLES = 3;
const PREVIEWED = 5;

let choosers = [];
let updateNumber;
let every_field = false; // as it was when the file was chosen

const readable = (value) => JSON.stringify(value, null, 2);

function mappingOnPage() {
  const used = choosers.filter(([, select]) => select.value).map(([name, select]) => [name, select.value]);
  return { ...state.mapping, id_column: $("id-column").value || null, columns: Object.fromEntries(used) };
}

function showColumns({ mapping, written, targets }) {
  const held = new Map(Object.entries(mapping.columns));
  const choices = [["", "Not encoded"], ...targets];
  choosers = written.map(([name]) => [
    name,
    element("select", { ariaLabel: `What ${name} holds`, onchange: remap }, ...options(choices, held.get(name))),
  ]);
  const rows = written.map(([name, cells], place) => [
    name,
    cells.filter((cell) => cell.trim()).slice(0, EXAMPLES).join(" · "),
    choosers[place][1],
  ]);
  $("column-table").replaceChildren(table("Columns", ["Your column", "Examples", "Holds"], rows));
  const names = written.map(([name]) => [name, name]);
  $("id-column").replaceChildren(...options([["", "Choose…"], ...names], mapping.id_column));
}

function showPreview({ mapping, cleaned, notes }) {
  const rows = Object.entries(cleaned).map(([name, values]) => [name, ...values.slice(0, PREVIEWED)]);
  const head = (rows[0] ?? []).map((_, place) => (place ? `Record ${place}` : "Field"));
  $("preview").replaceChildren(table("Cleaned records", head, rows));
  $("column-notes").replaceChildren(...items(notes));
  showIf({ hasPreview: rows.length, hasColumnNotes: notes.length });
  update({ mapping, checked: false, upload: null });
}

function remap() {
  update({ checked: false, upload: null });
  act("Cleaning the first records", async () => {
    showIf({ hasPreview: false });
    showPreview(await call("preview", { data: state.data, mapping: usedMapping(), every_field }));
  });
}

/** The core would take an empty choice as a request to propose one, and so undo what the user chose. */
function usedMapping() {
  const mapping = mappingOnPage();
  if (!Object.keys(mapping.columns).length) throw new Error("Choose what at least one column holds.");
  return mapping;
}

$("id-column").onchange = remap;

on("choose-data", "submit", "Reading the columns", async () => {
  const [data, mapping] = [chosen("data-file"), await call("read_mapping", { path: chosen("mapping-file") })];
  $("exposure").textContent = state.project.exposure;
  if (!state.project.takesFields) return check(data, mapping, false); // a linkage schema leaves nothing to map
  const preview = await call("preview", { data, mapping, every_field: $("every-field").checked });
  every_field = $("every-field").checked;
  update({ data });
  showColumns(preview);
  showPreview(preview);
  return () => go("columns");
});

on("check-data", "click", "Reading", async () => {
  if (!$("id-column").value) throw new Error("Choose the record id. If the file has none, add a column of lasting ids.");
  return check(state.data, usedMapping(), every_field);
});

async function check(data, mapping, every_field) {
  update({ checked: false, upload: null });
  const loaded = await call("load", { data, mapping, every_field });
  $("report").replaceChildren(...report(loaded.report));
  for (const kind of ["counts", "bands"]) $(`shared-${kind}`).replaceChildren(...definitions(loaded.shared?.[kind] ?? {}));
  showIf({ hasShared: loaded.shared, noShared: !loaded.shared, hasChanges: false });
  $("start-encoding").classList.toggle("quiet", state.project.hasUploaded); // an update is then the usual way
  update({ data, mapping: loaded.mapping, checked: true });
  return () => go("profile");
}

async function encode(number, method, values) {
  const { result, saveAgain } = await callAndSave(fileName(`${number}.upload`), method, values, { large: true });
  $("receipt").replaceChildren(...definitions(result.receipt));
  $("upload-number").textContent = result.state.number;
  showIf({ hasChanges: false });
  update({ project: result.state, upload: saveAgain });
  return () => go("encode");
}

on("start-encoding", "click", "Encoding", () => encode(state.project.number, "encode", {}));

on("find-changes", "submit", "Working out the changes", async () => {
  showIf({ hasChanges: false });
  const found = await call("prepare_update", { manifest: chosen("manifest-file") });
  updateNumber = found.number;
  $("changes").textContent = found.changes;
  $("changes-warning").textContent = found.warning;
  $("accept-changes").checked = false;
  showIf({ hasChanges: true, hasChangesWarning: found.warning });
  return () => $("found-changes").focus();
});

on("save-update", "click", "Encoding", () => encode(updateNumber, "write_update", { accept: $("accept-changes").checked }));

on("save-profile", "click", "Saving", async () => void (await callAndSave(fileName("profile.json"), "write_profile")));

$("save-upload").onclick = () => state.upload();
$("save-mapping").onclick = () => save(fileName("mapping.json"), new Blob([readable(state.mapping)]));
