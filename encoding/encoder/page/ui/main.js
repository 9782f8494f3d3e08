import "./agreement.js";
import "./audit.js";
import "./bias.js";
import "./classic.js";
import "./data.js";
import "./disclose.js";
import "./recipient.js";
import "./release.js";
import "./results.js";
import "./review.js";
import { start } from "./core.js";
import { update } from "./state.js";
import { go, showIf } from "./view.js";

for (const button of document.querySelectorAll("[data-go]")) button.onclick = () => go(button.dataset.go);

// A file dropped beside its box would otherwise replace the page, and the unlocked keys with it.
for (const event of ["dragover", "drop"]) {
  addEventListener(event, (happening) => happening.target.type === "file" || happening.preventDefault());
}

update({});
showIf({ translated: false, renumbered: false });
go("start");
start();
