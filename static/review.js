// One key press a decision. The buttons work without this script.

// Single keys can get in the way of speech input, so they can be turned off.
const SETTING = "review-keys";
const keysOn = () => localStorage.getItem(SETTING) !== "off";
function showKeys() {
  document.body.classList.toggle("keys", keysOn());
  const box = document.getElementById("shortcuts");
  if (box) [box.parentElement.hidden, box.checked] = [false, keysOn()];
}
showKeys();
addEventListener("change", ({ target }) => {
  if (target.id !== "shortcuts") return;
  localStorage.setItem(SETTING, target.checked ? "on" : "off");
  showKeys();
});

// htmx puts the next pair in place. Any other answer, such as the sign-in page, needs a page of its own.
const focusHeading = () => document.querySelector("h1").focus({ preventScroll: true });
addEventListener("htmx:beforeSwap", (event) => {
  if (!event.detail.isError && new URL(event.detail.xhr.responseURL).pathname.startsWith(location.pathname)) return;
  event.preventDefault();
  location.reload();
});
addEventListener("htmx:sendError", () => location.reload());
addEventListener("htmx:afterSettle", () => {
  showKeys();
  focusHeading();
});

addEventListener("keydown", (event) => {
  // A key that is held down would decide pairs unseen.
  if (!keysOn() || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.id === "note") {
    if (["Enter", "Escape"].includes(event.key)) focusHeading();
    return;
  }
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  if (control.id === "note") control.focus();
  else control.click();
});
