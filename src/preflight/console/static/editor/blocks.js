// @ts-check
// Choosing blocks in the list or on the page, drawing a box, and the commands for both.
/* global editor */

(() => {
  const { all, frame, inTurn, numbers, prompt, say, send } = editor;
  const options = () => all("[role=option]");
  let [current, anchor] = [0, 0];
  /** @type {Set<number>} */
  let chosen = new Set();
  /** @type {number[] | null} Two of its corners. */
  let box = null;
  // After "Draw a box", how many of its corners the next clicks set.
  let cornersLeft = 0;

  /** @param {number[]} corners */
  const ordered = ([x, y, otherX, otherY]) => [Math.min(x, otherX), Math.min(y, otherY), Math.max(x, otherX), Math.max(y, otherY)];
  const picked = () => options().filter((each, at) => chosen.has(at) && each.dataset.key);
  const target = () => (box ? { box: box.join(" ") } : { keys: picked().map((each) => each.dataset.key).join(" ") });
  /** @param {Record<string, string>} fields @param {object} [place] */
  const change = (fields, place = target()) => send({ ...place, ...fields });

  function paint() {
    options().forEach((option, at) => {
      option.setAttribute("aria-selected", String(chosen.has(at)));
      option.tabIndex = at === current ? 0 : -1;
    });
    for (const shape of all(".block")) shape.classList.toggle("chosen", chosen.has(Number(shape.dataset.at)));
    for (const region of all("#region")) editor.draw(region, ordered(box ?? [0, 0, 0, 0]));
  }

  /** @param {number} at @param {{shiftKey?: boolean, ctrlKey?: boolean, metaKey?: boolean}} [keys] */
  function choose(at, keys = {}, toggles = false) {
    [current, box] = [Math.max(0, Math.min(at, options().length - 1)), null];
    if (keys.shiftKey) {
      chosen = new Set(Array.from({ length: Math.abs(current - anchor) + 1 }, (_, step) => Math.min(current, anchor) + step));
    } else if (!keys.ctrlKey && !keys.metaKey) [anchor, chosen] = [current, new Set([current])];
    else if (toggles && !chosen.delete(current)) chosen.add((anchor = current));
    paint();
    options()[current]?.focus();
    all(`.block[data-at="${current}"]`).forEach(editor.reveal);
  }

  /** @param {string[]} keys */
  function chooseKeys(keys) {
    const places = options().flatMap((each, at) => (each.dataset.key && keys.includes(each.dataset.key) ? [at] : []));
    current = anchor = places[0] ?? Math.max(0, Math.min(current, ...chosen, options().length - 1));
    [chosen, box, cornersLeft] = [new Set([current, ...places]), null, 0];
    paint();
    all(`.block[data-at="${current}"]`).forEach(editor.reveal);
  }

  editor.whenShown.push((view, keys) => {
    if (view === "page") current = 0;
    chooseKeys(keys);
  });

  /** The one block that a command is for. @param {(block: DOMStringMap) => unknown} step */
  const single = (step) => () => (picked().length === 1 ? step(picked()[0].dataset) : say("Choose one block for that.", true));

  /** @param {string} text @param {Record<string, string>} fields */
  function describe(text, fields) {
    const [[short, ...long], place] = [text.split("\n\n"), target()];
    prompt("picture-dialog", { short, long: long.join("\n\n") }, (valueOf) =>
      change({ ...fields, text: `${valueOf("short").replace(/\s+/g, " ")}\n\n${valueOf("long")}` }, place),
    );
  }

  /** @param {string} text @param {Record<string, string>} fields */
  function reword(text, fields) {
    const place = target();
    prompt("text-dialog", { text }, (valueOf) => change({ ...fields, text: valueOf("text") }, place));
  }

  const edit = single(({ key, role, text = "", headers }) => {
    if (headers) return editor.open(editor.data().page, key);
    if (!document.getElementById("text-dialog")) return;
    (role === "Figure" || role === "Formula" ? describe : reword)(text, { action: "text" });
  });

  for (const action of ["role", "join", "earlier", "later", "indent", "outdent", "decoration"]) {
    editor.blocks[action] = (value) => change({ action, value });
  }
  Object.assign(editor.blocks, /** @satisfies {Commands} */ ({
    text: () => (box ? reword("", { action: "write", value: "P" }) : edit()),
    picture(value) {
      const [first, second] = picked().map((each) => each.dataset);
      return !box && !second && first?.role === value && !("skipped" in first) ? edit() : describe("", { action: "role", value });
    },
    restore() {
      const skipped = picked().filter((each) => "skipped" in each.dataset);
      if (!skipped.length) return say("Choose something that is skipped. It is at the end of the list.", true);
      if (skipped.some((each) => each.dataset.role !== "P")) return describe("", { action: "role", value: "Figure" });
      return change({ action: "role", value: "P" }, { keys: skipped.map((each) => each.dataset.key).join(" ") });
    },
    split: single(({ key = "", words = "[]" }) => {
      const /** @type {Word[]} */ own = JSON.parse(words);
      if (own.length < 2) return say("That block cannot be split. Open a table to split it at a row.", true);
      const starts = own.map(([start, , edges], at) => {
        const isLine = at && numbers(edges)[1] > numbers(own[at - 1][2])[3] - 3;
        const text = own.slice(at, at + 5).map((word) => word[1]).join(" ");
        return [isLine ? `${text} (a new line)` : text, start];
      });
      prompt("split-dialog", { word: starts.slice(1) }, (valueOf) => send({ action: "split", keys: key, value: valueOf("word") }));
    }),
    headers: single(({ key = "", headers }) => {
      if (!headers) return say("Choose a table for that.", true);
      const [rows, columns] = headers.split(" ");
      prompt("headers-dialog", { rows, columns }, (of) => send({ action: "headers", keys: key, rows: of("rows"), columns: of("columns") }));
    }),
    box() {
      const [left, top, right, bottom] = numbers(options()[current]?.dataset.box ?? "72 72 216 144");
      [box, chosen, cornersLeft] = [[left - 2, top - 2, right + 2, bottom + 2], new Set(), 2];
      paint();
      all("#sheet")[0].focus();
      say("Click two corners of the box, or move it with the arrows and size it with Shift. Then give it a role.");
    },
    show(_, control) {
      chooseKeys((control.closest("li")?.dataset.keys ?? "").split(" "));
      editor.home().focus();
    },
    accept: (_, control) => send({ action: "accept", value: control.closest("li")?.dataset.doubt ?? "" }),
    drop: (_, control) => send({ step: control.dataset.step ?? "" }, "/guesses/drop"),
  }));

  /** @param {KeyboardEvent} event */
  function moveBox({ key, shiftKey }) {
    if (!box) return;
    const [axis, step] = [Number(key === "ArrowUp" || key === "ArrowDown"), key === "ArrowLeft" || key === "ArrowUp" ? -6 : 6];
    box = ordered(box).map((edge, at) => edge + (at % 2 === axis && (at > 1 || !shiftKey) ? step : 0));
    paint();
    const [left, top, right, bottom] = ordered(box);
    const words = options().flatMap((each) => /** @type {Word[]} */ (JSON.parse(each.dataset.words ?? "[]")));
    const held = words.filter(([, , edges]) => {
      const [x, y] = [0, 1].map((own) => (numbers(edges)[own] + numbers(edges)[own + 2]) / 2);
      return left <= x && x <= right && top <= y && y <= bottom;
    });
    say(held.length ? `The box holds ${held.length} words, from “${held[0][1]}” to “${held.at(-1)?.[1]}”.` : "The box holds no word outside a table.");
  }

  frame.addEventListener("keydown", (event) => {
    const [where, { key }] = [/** @type {Element} */ (event.target), event];
    const holds = event.ctrlKey || event.metaKey;
    /** @type {Record<string, () => void>} */
    let steps = {};
    if (where.id === "sheet" && box) {
      steps = Object.fromEntries(["Left", "Right", "Up", "Down"].map((side) => [`Arrow${side}`, () => moveBox(event)]));
      steps.Escape = () => choose(current);
    } else if (where.matches("[role=option]")) {
      steps = {
        ArrowDown: () => choose(current + 1, event),
        ArrowUp: () => choose(current - 1, event),
        Home: () => choose(0, event),
        End: () => choose(Infinity, event),
        " ": () => choose(current, { ctrlKey: true }, true),
      };
      if (holds) steps.a = () => ((anchor = 0), choose(all("[role=option]:not([data-skipped])").length - 1, { shiftKey: true }));
    }
    if (event.altKey || !steps[key]) return;
    event.preventDefault();
    inTurn(steps[key]);
  });

  /** @param {Event} event */
  const optionAt = (event) => options().findIndex((each) => each.contains(/** @type {Node} */ (event.target)));

  frame.addEventListener("click", (event) => {
    const at = optionAt(event);
    if (at >= 0) inTurn(() => choose(at, event, true));
  });
  frame.addEventListener("dblclick", (event) => {
    if (/** @type {Element} */ (event.target).closest("[role=option], svg:has(#region)")) inTurn(edit);
  });

  /** The smallest that holds the point. @param {number[]} point */
  function blockAt([x, y]) {
    const sizes = options().map(({ dataset }) => {
      const [left, top, right, bottom] = numbers(dataset.box);
      const isHeld = left - 2 <= x && x <= right + 2 && top - 2 <= y && y <= bottom + 2;
      return isHeld ? (right - left) * (bottom - top) + ("skipped" in dataset && dataset.role !== "P" ? 1e9 : 0) : Infinity;
    });
    return Math.min(...sizes) < Infinity ? sizes.indexOf(Math.min(...sizes)) : -1;
  }

  frame.addEventListener("pointerdown", async (event) => {
    if (event.button || !(/** @type {Element} */ (event.target).closest("svg:has(#region)"))) return;
    const start = editor.pointOf(event);
    const hasMoved = await editor.dragged(event, (point) => {
      [box, chosen, cornersLeft] = [[...start, ...point], new Set(), 0];
      paint();
    });
    if (hasMoved === false && cornersLeft && box) {
      box = [...(--cornersLeft ? start : box.slice(0, 2)), ...start];
      paint();
    } else if (hasMoved === false && blockAt(start) >= 0) inTurn(() => choose(blockAt(start), event, true));
  });

  /** Where the dragged blocks would go. @param {DragEvent} event */
  function dropAt(event) {
    const option = options()[optionAt(event)];
    for (const each of all("[data-drop]")) delete each.dataset.drop;
    if (!option?.draggable || picked().includes(option) || !event.dataTransfer?.types.includes("application/x-blocks")) return null;
    const { top, height } = option.getBoundingClientRect();
    option.dataset.drop = event.clientY < top + height / 2 ? "before" : "after";
    event.preventDefault();
    return { action: option.dataset.drop, value: option.dataset.key ?? "" };
  }

  frame.addEventListener("dragstart", (event) => {
    if (optionAt(event) < 0) return;
    if (!chosen.has(optionAt(event))) choose(optionAt(event));
    event.dataTransfer?.setData("application/x-blocks", "blocks");
  });
  frame.addEventListener("dragover", dropAt);
  frame.addEventListener("dragend", () => all("[data-drop]").forEach((each) => delete each.dataset.drop));
  frame.addEventListener("drop", (event) => {
    const place = dropAt(event);
    if (place) inTurn(() => change(place));
  });
})();
