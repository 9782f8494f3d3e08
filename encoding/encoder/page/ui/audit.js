// The quick privacy measures of the checked file.

import { call, callAndSave, on } from "./core.js";
import { fileName } from "./state.js";
import { $, element, showIf, table } from "./view.js";

const drawn = ({ title, text, table: [head, ...rows] }) => [
  element("h2", { tabIndex: -1 }, title),
  ...text.map((paragraph) => element("p", {}, paragraph)),
  ...(head ? [table(title, head, rows)] : []),
];

on("measure-privacy", "click", "Measuring", async () => {
  showIf({ hasMeasures: false });
  $("audit-sections").replaceChildren(...(await call("audit.measure")).flatMap(drawn));
  showIf({ hasMeasures: true });
  return () => $("audit-sections").querySelector("h2").focus();
});

on("save-measures", "click", "Saving", async () => void (await callAndSave(fileName("privacy.html"), "audit.write")));
