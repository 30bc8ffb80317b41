// @ts-check
// The key for "decorative". An `accesskey` would need other modifiers in each browser.
document.addEventListener("keydown", (event) => {
  const button = document.getElementById("decorative");
  if (!button || !event.altKey || !event.shiftKey || event.code !== "KeyX" || event.repeat) return;
  event.preventDefault();
  button.click();
});
