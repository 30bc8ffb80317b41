// @ts-check
// What is typed into a long form stays in this tab until it is saved, so that an ended session loses none of it.

/** @param {HTMLFormElement} form */
function keepDraft(form) {
  const key = `draft ${form.dataset.draft}`;
  const controls = [...form.querySelectorAll("select, input[type=text], textarea")].map(
    (each) => /** @type {HTMLInputElement} */ (each),
  );
  /** @param {string} name */
  const before = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name.replace("-", "-was-")));
  /** @type {Record<string, {value: string, was: string}>} */
  const draft = JSON.parse(sessionStorage.getItem(key) ?? "{}");
  for (const control of controls) {
    const kept = draft[control.name];
    // One that the server now holds has been saved.
    if (kept?.value.trim() === before(control.name).value) delete draft[control.name];
    else if (kept && form.dataset.resent === undefined) {
      // With what it replaced, so that a verdict that someone saved meanwhile is noticed.
      [control.value, before(control.name).value] = [kept.value, kept.was];
      form.querySelector("[data-restored]")?.removeAttribute("hidden");
    }
  }
  const save = () => sessionStorage.setItem(key, JSON.stringify(draft));
  form.addEventListener("input", (event) => {
    const { name, value } = /** @type {HTMLInputElement} */ (event.target);
    draft[name] = { value, was: before(name).value };
    save();
  });
  save();
}

document.querySelectorAll("form[data-draft]").forEach((form) => keepDraft(/** @type {HTMLFormElement} */ (form)));
