// @ts-check
// The queue without page loads, and its keys. No key is a character alone, so speech and typing set none off.
// An `accesskey` would need other modifiers in each browser.

const PICTURE_WAIT_MS = 1500;
let isTurning = false;

/** @param {ParentNode} within */
const answerFields = (within = document) => [
  .../** @type {NodeListOf<HTMLInputElement>} */ (within.querySelectorAll("input[data-question]")),
];

/** @param {string} text */
function tell(text) {
  /** @type {HTMLElement} */ (document.getElementById("announcer")).textContent = text;
}

/** @param {string} text */
function complain(text) {
  const box = /** @type {HTMLElement} */ (document.getElementById("problem"));
  box.replaceChildren(Object.assign(document.createElement("p"), { textContent: text }));
  box.hidden = false;
  box.scrollIntoView({ block: "nearest" });
}

/** What is typed stays in this tab until it is saved, through a skip, the editor or a new sign-in.
 * @param {HTMLInputElement} field */
const draftKey = (field) => `answer ${field.dataset.question}`;

/** @param {Element | null} control */
function enter(control) {
  if (control instanceof HTMLElement) control.focus();
  if (control instanceof HTMLInputElement && !control.hasAttribute("aria-invalid")) control.select();
}

function prepareQueue() {
  for (const each of document.querySelectorAll("[data-keys]")) each.removeAttribute("hidden");
  for (const field of answerFields()) {
    const kept = sessionStorage.getItem(draftKey(field));
    if (kept && field.value === field.dataset.offered) field.value = kept;
  }
}

/** @param {Document} fresh @param {boolean} isSame whether it shows another page or place of the same question */
async function showTurn(fresh, isSame) {
  const focused = document.activeElement?.id ?? "";
  const content = document.adoptNode(/** @type {HTMLElement} */ (fresh.getElementById("page")));
  // Nobody should answer for a picture that is not there yet.
  const picture = /** @type {HTMLImageElement | null} */ (content.querySelector(".asked > img:not([loading])"));
  const patience = new Promise((resolve) => setTimeout(resolve, PICTURE_WAIT_MS));
  await Promise.race([picture?.decode().catch(() => undefined), patience]);
  for (const each of content.querySelectorAll("[autofocus]")) each.removeAttribute("autofocus");
  for (const each of document.querySelectorAll("main > .notice:not(#problem)")) each.remove();
  document.getElementById("problem")?.replaceWith(/** @type {HTMLElement} */ (fresh.getElementById("problem")));
  document.getElementById("page")?.replaceWith(content);
  document.title = fresh.title;
  history.replaceState(null, "", document.getElementById("queue")?.dataset.address);
  prepareQueue();
  // After the last page, one more Enter must not confirm the document.
  if (isSame) return enter(document.getElementById(focused) ?? document.getElementById("turned"));
  scrollTo(0, 0);
  enter(document.querySelector("[data-first]"));
}

/** @param {string} address @param {HTMLElement | null} by @param {URLSearchParams} [body] */
async function turn(address, by, body) {
  if (isTurning) return;
  isTurning = true;
  const sent = body?.has("question") && body.get("do") !== "skip" ? answerFields() : [];
  tell("");
  try {
    // With this header, a notice is left for the page that is loaded in full.
    const response = await fetch(address, { method: body ? "POST" : "GET", body, headers: { "X-Refresh": "yes" } });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (fresh.querySelector("body.outside")) {
      complain("Your session has ended, so nothing was saved. Reload the page to sign in. What you typed is kept.");
    } else if (!response.ok && !fresh.getElementById("queue")) {
      complain(fresh.querySelector("main .panel > p")?.textContent ?? "The server failed. Try again.");
    } else {
      for (const field of response.ok ? sent : []) sessionStorage.removeItem(draftKey(field));
      if (!fresh.getElementById("queue")) return location.assign(response.url);
      const isSame = Boolean(by?.matches("a[rel]"));
      await showTurn(fresh, isSame);
      const heading = document.querySelector(isSame ? "#turned" : "h1");
      if (response.ok) tell(`${by?.dataset.done ?? ""} ${heading?.textContent}`.trim());
    }
  } catch {
    complain("The server could not be reached. What you typed is still here, so try again.");
  } finally {
    isTurning = false;
  }
}

/** @param {SubmitEvent} event */
function sendInPlace(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.hasAttribute("data-swap")) return;
  event.preventDefault();
  const fields = new URLSearchParams([...new FormData(form, event.submitter)].map(([name, value]) => [name, `${value}`]));
  if (form.method === "post") turn(form.action, event.submitter, fields);
  else turn(`${form.action}?${fields}`, event.submitter);
}

/** @param {MouseEvent} event */
function followInPlace(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  // The second half of a double click would answer the next question.
  if (event.detail > 1 && target.closest("form[data-swap] button")) return event.preventDefault();
  const link = target.closest("a");
  if (link?.hasAttribute("data-swap") && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    turn(link.href, link);
  } else if (target.dataset.fill) {
    const [field] = answerFields(/** @type {HTMLElement} */ (target.closest("li")));
    field.value = target.dataset.fill;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    field.focus();
  }
}

/** @param {Element} tile */
const marksOf = (tile) => [.../** @type {NodeListOf<HTMLInputElement>} */ (tile.querySelectorAll("[type=checkbox]"))];

/** Of a text and the boxes beside it, the last that was touched holds. @param {Event} event */
function keepTyped(event) {
  const control = /** @type {HTMLInputElement} */ (event.target);
  const tile = control.closest(".asks > li");
  if (control.dataset.question) sessionStorage.setItem(draftKey(control), control.value);
  for (const box of tile ? marksOf(tile) : []) box.checked &&= box === control;
}

/** @param {Element} tile */
function leaveTile(tile) {
  if (!tile.nextElementSibling) return document.getElementById("save-many")?.click();
  tile.nextElementSibling.scrollIntoView({ block: "nearest" });
  enter(answerFields(tile.nextElementSibling)[0]);
}

/** @param {KeyboardEvent} event @param {HTMLElement} target */
function pressEnter(event, target) {
  // A key that is held down, or pressed before the next question is there, must not accept it unseen.
  if (event.repeat || isTurning) return event.preventDefault();
  const tile = target.closest(".asks > li");
  if (!tile || !(target instanceof HTMLInputElement)) return;
  event.preventDefault();
  const [[field], boxes] = [answerFields(tile), marksOf(tile)];
  const accept = boxes.find((box) => box.value === "accept");
  if (accept && target === field && field.value === field.dataset.offered) {
    accept.checked ||= !boxes.some((box) => box.checked);
  }
  leaveTile(tile);
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.isComposing) return;
  if (event.key === "Enter" && target.closest("#page")) return pressEnter(event, target);
  // On a Mac these keys write letters such as Ż, which a person may need.
  const writesLetter = target instanceof HTMLInputElement && /^(?![a-z])\p{Script=Latin}$/iu.test(event.key);
  if (!event.altKey || !event.shiftKey || event.ctrlKey || writesLetter || !event.code.startsWith("Key")) return;
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.slice(3);
  const wanted = `[aria-keyshortcuts="Alt+Shift+${letter}"]`;
  const tile = target.closest(".asks > li");
  const own = tile?.querySelector(wanted);
  const control = /** @type {HTMLElement | null} */ (own ?? document.querySelector(`${wanted}:not(input)`));
  if (!control) return;
  event.preventDefault();
  if (event.repeat || isTurning) return;
  control.click();
  if (tile && own instanceof HTMLInputElement && own.checked) leaveTile(tile);
}

if (document.getElementById("queue")) {
  prepareQueue();
  if (!document.querySelector("#problem[data-attention]")) enter(document.querySelector("#queue form [data-first]"));
  // Before the console's guard against sending a form twice, which would swallow a second try.
  document.addEventListener("submit", sendInPlace, true);
  document.addEventListener("click", followInPlace);
  document.addEventListener("input", keepTyped);
  document.addEventListener("keydown", pressKey);
}
