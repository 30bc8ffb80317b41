// @ts-check
// What the editor's parts share: the page that the server last sent, and the way to ask it for a change.
/* exported editor */

const editor = (() => {
  const frame = /** @type {HTMLElement} */ (document.getElementById("editor-frame"));
  const status = /** @type {HTMLElement} */ (document.getElementById("editor-status"));
  /** @type {Editor["whenShown"]} */
  const whenShown = [];
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  let waiting = 0;

  /** @type {Editor["all"]} */
  const all = (selector) => /** @type {HTMLElement[]} */ ([...frame.querySelectorAll(selector)]);
  const data = () => /** @type {Record<string, string>} */ (all("#editor")[0].dataset);

  /** @type {Editor["say"]} */
  function say(text, isProblem = false) {
    const fault = document.querySelector("dialog[open] .fault");
    // A new node, so that the same words are announced again.
    (isProblem && fault ? fault : status).replaceChildren(Object.assign(document.createElement("span"), { textContent: text }));
    status.classList.toggle("problem", isProblem && !fault);
  }

  /** @param {{html: string, message: string, chosen: string[]}} answer */
  function show(answer) {
    const [before, focused] = [{ ...data() }, document.activeElement];
    const hadFocus = frame.contains(focused) || focused === document.body;
    const scrolled = all(".pane").map((pane) => [pane.scrollLeft, pane.scrollTop]);
    frame.innerHTML = answer.html;
    const { page, table, url } = data();
    const view = page !== before.page ? "page" : table !== before.table ? "table" : "same";
    all(".pane").forEach((pane, at) => {
      if (view === "same" || (view === "table" && pane.id === "sheet")) pane.scrollTo(scrolled[at][0], scrolled[at][1]);
    });
    const chosen = view === "table" && !table && !answer.chosen.length ? [before.table] : answer.chosen;
    for (const each of whenShown) each(view, chosen);
    history.replaceState(null, "", `${url}?${new URLSearchParams(table ? { page, table } : { page })}`);
    if (hadFocus) (document.getElementById(focused?.matches("a, input") ? focused.id : "") ?? home()).focus();
    if (answer.message || view === "page") say(answer.message || `Page ${page}.`);
  }

  function home() {
    return all("#blocks [tabindex='0'], #grid [tabindex='0'], #sheet")[0];
  }

  /** @param {string} address @param {URLSearchParams} [body] */
  async function ask(address, body) {
    const options = { method: body ? "POST" : "GET", body, headers: { Accept: "application/json" } };
    const answer = await fetch(address, options)
      .then((response) => response.json())
      .catch(() => ({ error: { message: "The service did not answer, so nothing was saved. Try again." } }));
    if (!answer.error) show(answer);
    else if (body && ["block_changed", "conflict"].includes(answer.error.code)) await open(data().page, data().table);
    if (answer.error) say(answer.error.message, true);
    return !answer.error;
  }

  /** @type {Editor["open"]} */
  function open(page, table = "") {
    return ask(`${data().url}?${new URLSearchParams({ page, table })}`);
  }

  /** @type {Editor["send"]} */
  function send(fields, path = "") {
    const { page, table, revision, url } = data();
    return ask(url + path, new URLSearchParams({ csrf: frame.dataset.csrf ?? "", page, table, revision, ...fields }));
  }

  /** Keys that are pressed while a change is on its way act on its result. @type {Editor["inTurn"]} */
  function inTurn(step) {
    frame.setAttribute("aria-busy", String(++waiting > 0));
    last = last
      .then(step)
      .catch(reportError)
      .then(() => frame.setAttribute("aria-busy", String(--waiting > 0)));
  }

  /** @type {Editor["prompt"]} */
  function prompt(id, values, save) {
    const dialog = /** @type {HTMLDialogElement} */ (document.getElementById(id));
    const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
    const control = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
    for (const [name, value] of Object.entries(values)) {
      if (typeof value === "string") control(name).value = value;
      else control(name).replaceChildren(...value.map(([text, own]) => new Option(text, own)));
    }
    dialog.querySelector(".fault")?.replaceChildren();
    form.onkeydown = (event) => {
      const { name } = /** @type {HTMLInputElement} */ (event.target);
      if (event.key !== "Enter" || event.isComposing || !name || name === "long") return;
      event.preventDefault();
      form.requestSubmit();
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      // What was typed stays until it is saved.
      inTurn(async () => {
        if (!dialog.open || !(await save((name) => control(name).value))) return;
        dialog.close();
        home().focus();
      });
    };
    /** @type {HTMLElement} */ (dialog.querySelector("[data-close]")).onclick = () => dialog.close();
    dialog.showModal();
    if (form.elements[0] instanceof HTMLInputElement) form.elements[0].select();
  }

  /** @type {Editor["pointOf"]} */
  function pointOf(event) {
    const sheet = /** @type {SVGSVGElement} */ (frame.querySelector("svg"));
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(sheet.getScreenCTM()?.inverse());
    return [x, y];
  }

  /** @type {Editor["draw"]} */
  function draw(shape, [left, top, right, bottom]) {
    const sizes = { x: left, y: top, width: right - left, height: bottom - top };
    for (const [name, value] of Object.entries(sizes)) shape.setAttribute(name, String(value));
  }

  /** @type {Editor["reveal"]} */
  function reveal(shape) {
    const pane = all("#sheet")[0];
    const [outer, own] = [pane.getBoundingClientRect(), shape.getBoundingClientRect()];
    const across = own.left > outer.right || own.right < outer.left ? own.left - outer.left - 40 : 0;
    pane.scrollBy(across, own.top > outer.bottom - 20 || own.bottom < outer.top + 5 ? own.top - outer.top - 80 : 0);
  }

  /** @type {Editor["dragged"]} */
  function dragged(start, move) {
    return new Promise((resolve) => {
      const listening = new AbortController();
      let hasMoved = false;
      const follow = (/** @type {PointerEvent} */ event) => {
        hasMoved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > 4;
        if (hasMoved) move(pointOf(event));
      };
      const end = (/** @type {Event} */ event) => {
        listening.abort();
        resolve(event.type === "pointercancel" ? null : hasMoved);
      };
      addEventListener("pointermove", follow, listening);
      for (const type of ["pointerup", "pointercancel"]) addEventListener(type, end, listening);
    });
  }

  const numbers = (/** @type {string | undefined} */ text) => (text ?? "").split(" ").map(Number);
  /** @type {Editor} */
  const shared = { frame, whenShown, all, data, say, home, open, send, inTurn, prompt, pointOf, draw, reveal, dragged, numbers, blocks: {}, cells: {} };
  return shared;
})();
