// @ts-check
// Runs the editor's commands, from their buttons and from the keys that those name, and turns its pages.
/* global editor */

(() => {
  const { all, data, frame, inTurn, open, say, send } = editor;

  /** @param {string} verb @returns {Commands[string]} */
  const ownStep = (verb) => (_, control) =>
    control.dataset.step ? send({ step: control.dataset.step }, `/${verb}`) : say(`You have nothing to ${verb} here.`, true);
  const showZoom = () => all("[data-command=zoom]")[0]?.setAttribute("aria-pressed", String(frame.classList.contains("zoomed")));
  /** @type {Commands} */
  const always = {
    undo: ownStep("undo"),
    redo: ownStep("redo"),
    zoom() {
      frame.classList.toggle("zoomed");
      showZoom();
      all(".chosen, #chosen-cells").slice(0, 1).forEach(editor.reveal);
    },
  };

  /** @param {HTMLElement} control */
  function run(control, command = control.dataset.command ?? "") {
    const [name, value = ""] = command.split(" ");
    return (always[name] ?? (data().table ? editor.cells : editor.blocks)[name])?.(value, control);
  }

  /** As `aria-keyshortcuts` writes it. Some keyboards need Shift for a digit. @param {KeyboardEvent} event */
  function shortcutOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
    const held = { Control: ctrlKey, Meta: metaKey, Alt: altKey, Shift: shiftKey && (ctrlKey || metaKey) };
    return [...Object.entries(held).flatMap(([name, is]) => (is ? [name] : [])), key.length === 1 ? key.toUpperCase() : key].join("+");
  }
  /** @param {string} shortcut */
  const controlOf = (shortcut) => all("[aria-keyshortcuts]").find((each) => each.getAttribute("aria-keyshortcuts")?.split(" ").includes(shortcut));

  /** @param {number} step */
  function turn(step) {
    const number = Number(data().page) + step;
    return number < 1 || number > Number(data().pages) ? say(`This is the ${step < 0 ? "first" : "last"} page.`) : open(String(number));
  }

  /** @param {KeyboardEvent} event */
  function passFocus(event) {
    const tools = all("[role=toolbar] button");
    const at = tools.indexOf(/** @type {HTMLElement} */ (event.target));
    const next = /** @type {Record<string, number>} */ ({ ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 })[event.key];
    if (next === undefined) return;
    event.preventDefault();
    tools[at].tabIndex = -1;
    Object.assign(tools.at(next % tools.length) ?? tools[0], { tabIndex: 0 }).focus();
  }

  frame.addEventListener("keydown", (event) => {
    const [where, shortcut] = [/** @type {HTMLElement} */ (event.target), shortcutOf(event)];
    if (where.closest("[role=toolbar]")) return passFocus(event);
    if (event.defaultPrevented || !where.closest("#blocks, #grid, #sheet")) return;
    const pages = /** @type {Record<string, number>} */ ({ PageUp: -1, PageDown: 1 })[shortcut];
    // The next view may have a command for a key that this one lacks.
    const isWaiting = frame.getAttribute("aria-busy") === "true" && /^(\w|Escape)$/.test(shortcut);
    if (!pages && !controlOf(shortcut) && shortcut !== "Enter" && !isWaiting) return;
    event.preventDefault();
    inTurn(() => {
      const control = controlOf(shortcut);
      return pages ? turn(pages) : control ? run(control) : shortcut === "Enter" && run(where, "text");
    });
  });

  frame.addEventListener("click", (event) => {
    const control = /** @type {Element} */ (event.target).closest("[data-command], [data-turn]");
    if (!(control instanceof HTMLElement) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    inTurn(() => (control.dataset.turn ? open(control.dataset.turn) : run(control)));
  });

  frame.addEventListener("submit", (event) => {
    if (/** @type {Element} */ (event.target).id !== "go-to") return;
    event.preventDefault();
    const { value } = /** @type {HTMLInputElement} */ (all("#page-number")[0]);
    /** @type {HTMLElement} */ (document.activeElement).blur();
    inTurn(() => open(value));
  });

  editor.whenShown.push(() => {
    all("[role=toolbar] button")[0]?.setAttribute("tabindex", "0");
    showZoom();
  });
  addEventListener("beforeunload", (event) => frame.getAttribute("aria-busy") === "true" && event.preventDefault());

  const doubt = all("li[data-doubt]").find((each) => each.dataset.doubt === frame.dataset.doubt);
  for (const each of editor.whenShown) each("page", doubt?.dataset.keys?.split(" ") ?? []);
  if (doubt) editor.home().focus();
})();
