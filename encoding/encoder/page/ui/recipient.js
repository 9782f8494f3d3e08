// The key file, card and safety code of someone to whom files are sealed.

import { call, callAndSave, chosen, on } from "./core.js";
import { fileName, state, update } from "./state.js";
import { $, definitions, go, items, showIf } from "./view.js";

function showKeys(recipient, ownKeyIsNew) {
  update({ recipient, batch: recipient.code === state.recipient?.code ? state.batch : null });
  $("own-facts").replaceChildren(...definitions(recipient.facts));
  $("own-words").replaceChildren(...items(recipient.code.split(" ")));
  showIf({ ownKeyIsNew });
}

on("make-own", "submit", "Making the key file", async () => {
  const [path, passphrase] = [chosen("own-pack"), $("own-new-passphrase").value];
  if (passphrase !== $("own-repeated-passphrase").value) throw new Error("The two passphrases differ. Type them again.");
  const name = fileName("private.key", (await call("recipient.open_pack", { path })).name);
  showKeys((await callAndSave(name, "recipient.make_key", { path, passphrase })).result, true);
  $("make-own").reset();
  $("own-key-saved").textContent = `Your browser has saved it as ${name}. Keep it and its passphrase: nobody can recover them.`;
  return () => go("own-card");
});

on("unlock-own", "submit", "Unlocking", async () => {
  showKeys(await call("recipient.unlock", { path: chosen("own-key-file"), passphrase: $("own-passphrase").value }), false);
  $("unlock-own").reset();
  return () => go(state.recipient.facts.Analyst ? "own-card" : "batch");
});

on("save-card", "click", "Saving", async () => {
  await callAndSave(fileName("card.json", state.recipient.name), "recipient.write_card");
});
