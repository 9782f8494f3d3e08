// One key press a decision. The buttons work without this script.

// Single keys can get in the way of speech input, so they can be turned off.
const SETTING = "review-keys";
const keysOn = () => localStorage.getItem(SETTING) !== "off";
const showKeys = () => document.body.classList.toggle("keys", keysOn());
showKeys();

const box = document.getElementById("shortcuts");
if (box) {
  box.parentElement.hidden = false;
  box.checked = keysOn();
  box.addEventListener("change", () => {
    localStorage.setItem(SETTING, box.checked ? "on" : "off");
    showKeys();
  });
}

addEventListener("keydown", (event) => {
  // A key that is held down would decide pairs unseen.
  if (!keysOn() || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.id === "note") {
    if (["Enter", "Escape"].includes(event.key)) document.querySelector("h1").focus({ preventScroll: true });
    return;
  }
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  if (control.id === "note") control.focus();
  else control.click();
});
