// CLKs from a linkage schema and a secret of the user's own.

import { callAndSave, chosen, on } from "./core.js";
import { $, items } from "./view.js";

on("hash-form", "submit", "Hashing", async () => {
  $("hashed").hidden = true;
  const { result } = await callAndSave("clks.json", "classic.hash", {
    data: chosen("hash-data"),
    schema: chosen("hash-schema"),
    secret: $("hash-secret").value,
    header: $("hash-header").value,
    validate: $("hash-validate").checked,
  });
  $("hash-notes").replaceChildren(...items(result));
  $("hashed").hidden = false;
  return () => $("hashed").focus();
});
