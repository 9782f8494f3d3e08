// The steps from the pack to the confirmed safety code.

import { call, callAndSave, chosen, on } from "./core.js";
import { fileName, state, update } from "./state.js";
import { $, definitions, go, items, showIf } from "./view.js";

const KEY_FILE = "private.key";

function showProject(project, { justConfirmed = false } = {}) {
  const { facts, newcomer, unlocked, code, confirmed, hasNews, awaited = [], weakenings = [] } = project;
  const alone = !facts["Other custodians"];
  // Records that were cleaned for another schema or project must be read again.
  if (project.scope !== state.project?.scope) update({ data: null, mapping: null, checked: false });
  update({ project, upload: null });
  $("facts").replaceChildren(...definitions(facts));
  $("words").replaceChildren(...items(code?.split(" ") ?? []));
  $("weakenings").replaceChildren(...items(weakenings));
  $("awaited").textContent = awaited.join(", ");
  $("others").textContent = facts["Other custodians"];
  $("upload-number").textContent = project.number;
  $("reply-title").textContent = confirmed ? "Now tell the site" : "First, send your reply";
  $("code-title").textContent = confirmed ? "Your safety code" : `${hasNews ? "Then compare" : "Compare"} these words`;
  if (alone) $("code-title").textContent = "You are the only custodian";
  $("compared-text").textContent = alone
    ? "I expect this project to hold no other custodian's file."
    : "Every other custodian read out the same twelve words, in this order.";
  $("confirm").reset();
  $("every-field").checked = project.owesProfile;
  showIf({
    hasPack: true,
    newcomer,
    locked: !unlocked,
    unlocked,
    weaker: weakenings.length,
    waiting: !code,
    hasCode: code,
    toConfirm: code && !confirmed,
    confirmed,
    hasOthers: !alone,
    toPhone: !alone && !confirmed,
    justConfirmed,
    olderKeyFile: project.olderKeyFile,
    hasNews,
  });
}

const afterKey = () => go(state.project.confirmed && !state.project.hasNews ? "data" : "code");

on("pack-file", "change", "Opening the pack", async () => {
  if (!chosen("pack-file")) return;
  try {
    showProject(await call("open_pack", { path: chosen("pack-file") }));
  } catch (error) {
    showIf({ hasPack: false });
    throw error;
  }
});
$("pack-file").onclick = () => ($("pack-file").value = ""); // so that a newer pack of the same name counts as a change

$("after-pack").onclick = () => {
  if (state.project.owesProfile) go("data");
  else if (state.project.unlocked) afterKey();
  else go("key");
};
$("after-key").onclick = afterKey;

on("make-key", "submit", "Making the key file", async () => {
  const passphrase = $("new-passphrase").value;
  if (passphrase !== $("repeated-passphrase").value) throw new Error("The two passphrases differ. Type them again.");
  showProject((await callAndSave(fileName(KEY_FILE), "make_key", { passphrase })).result);
  $("make-key").reset();
  $("key-saved").textContent = `Your browser has saved it as ${fileName(KEY_FILE)}. Check that it is there before you go on.`;
  return () => go("key");
});

on("unlock", "submit", "Unlocking", async () => {
  showProject(await call("unlock", { path: chosen("key-file"), passphrase: $("passphrase").value }));
  $("unlock").reset();
  $("key-saved").textContent = "";
  return afterKey;
});

on("confirm", "submit", "Confirming", async () => {
  if (!$("compared").checked) throw new Error("Compare the words with every other custodian, if there are any, then tick the box.");
  const values = { words: state.project.code, accept_weaker: $("accept-weaker").checked };
  showProject((await callAndSave(fileName(KEY_FILE), "confirm", values)).result, { justConfirmed: true });
  return () => go("code");
});

on("save-key", "click", "Saving", async () => void (await callAndSave(fileName(KEY_FILE), "write_key")));

on("save-reply", "click", "Saving", async () => {
  const step = state.project.confirmed ? "confirmation" : "keys";
  await callAndSave(fileName(`reply-${step}.json`), "write_reply");
});
