// Every page works without this script. It adds copy buttons, and checks on forms and files before they are sent.

// A double click would act twice, and lose the first answer, which may hold a link or token that is shown only once.
const sent = new Set();
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (sent.has(form)) return event.preventDefault();
  sent.add(form);
  setTimeout(() => sent.delete(form), 10_000); // the person may have stopped the request
});
addEventListener("pageshow", () => sent.clear());

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
  });
}

// The site would refuse a data file or a key file chosen by mistake, but by then it would have left the machine.
for (const input of document.querySelectorAll("input[data-marker]")) {
  input.addEventListener("change", async () => {
    const [file] = input.files;
    input.setCustomValidity(input.dataset.warning);
    const start = file ? await file.slice(0, Number(input.dataset.within ?? 64)).text() : "";
    if (input.dataset.marker.split("|").some((marker) => start.includes(marker))) {
      if (file === input.files[0]) input.setCustomValidity("");
    } else {
      input.reportValidity();
    }
  });
  input.form.addEventListener("submit", () => {
    input.form.querySelector(".sending").textContent = "Sending and checking. Keep this page open.";
  });
}
