// @ts-check
// An open table: choosing its cells, and adding, moving and removing its lines.
/* global editor */

(() => {
  const { all, frame, inTurn, numbers, prompt, say } = editor;
  const AXES = ["column", "row"];
  const cells = () => all("#grid [data-place]");
  const lines = () => [all("#grid")[0].dataset.columns, all("#grid")[0].dataset.rows].map(numbers);
  /** @param {Record<string, string>} fields */
  const change = (fields) => editor.send({ keys: editor.data().table, ...fields });
  // Each is a column and a row.
  let [current, anchor] = [[0, 0], [0, 0]];

  /** Its first column and row, and its last. @param {HTMLElement} cell */
  function extent(cell) {
    const [[x, y], { colSpan, rowSpan }] = [numbers(cell.dataset.place), /** @type {HTMLTableCellElement} */ (cell)];
    return [x, y, x + colSpan - 1, y + rowSpan - 1];
  }
  const range = () => [Math.min, Math.max].flatMap((end) => [0, 1].map((axis) => end(current[axis], anchor[axis])));
  /** @param {number[]} own @param {number[]} other */
  const meets = (own, other) => [0, 1].every((axis) => own[axis] <= other[axis + 2] && other[axis] <= own[axis + 2]);
  const focused = () => cells().find((cell) => meets(extent(cell), [...current, ...current])) ?? cells()[0];
  /** From the middle of its first cell to that of its last. @param {number[]} own */
  const boxOf = (own) => own.map((index, at) => (lines()[at % 2][index] + lines()[at % 2][index + 1]) / 2).join(" ");

  function paint() {
    if (!cells().length) return;
    [current, anchor] = [current, anchor].map((place) => place.map((at, axis) => Math.max(0, Math.min(at, lines()[axis].length - 2))));
    const [own, chosen] = [focused(), cells().filter((cell) => meets(extent(cell), range()))];
    for (const cell of cells()) {
      cell.setAttribute("aria-selected", String(chosen.includes(cell)));
      cell.tabIndex = cell === own ? 0 : -1;
    }
    const whole = [0, 1, 2, 3].map((at) => (at < 2 ? Math.min : Math.max)(...[own, ...chosen].map((cell) => extent(cell)[at])));
    const shape = all("#chosen-cells")[0];
    editor.draw(shape, whole.map((index, at) => lines()[at % 2][Math.min(index + Number(at > 1), lines()[at % 2].length - 1)]));
    editor.reveal(shape);
  }

  /** @param {number[]} place @param {boolean} widens */
  function choose(place, widens) {
    [current, anchor] = [place, widens ? anchor : place];
    paint();
    focused().focus();
  }

  editor.whenShown.push((view) => {
    if (view !== "same") current = anchor = [0, 0];
    paint();
  });

  for (const action of ["scope", "merge-cells", "split-cells", "split-table"]) {
    editor.cells[action] = (value) => change({ action, value, box: boxOf(range()) });
  }
  Object.assign(editor.cells, /** @satisfies {Commands} */ ({
    close: () => editor.open(editor.data().page),
    text() {
      const box = boxOf([...current, ...current]);
      if (!document.getElementById("text-dialog")) return;
      prompt("text-dialog", { text: focused().dataset.text ?? "" }, (valueOf) => change({ action: "text", box, text: valueOf("text") }));
    },
    headers() {
      const [rows, columns] = (all("#grid")[0].dataset.headers ?? "").split(" ");
      prompt("headers-dialog", { rows, columns }, (of) => change({ action: "headers", rows: of("rows"), columns: of("columns") }));
    },
    divide() {
      const /** @type {Word[]} */ words = JSON.parse(focused().dataset.words ?? "[]");
      const places = words.flatMap(([, text, edges], at) => {
        const [[left, top], [, , right, bottom]] = [numbers(edges), numbers(words[at - 1]?.[2])];
        if (at && top > bottom - 3) return [[`above “${text}”`, `row ${(top + bottom) / 2}`]];
        return [[`to the left of “${text}”`, `column ${at ? (left + right) / 2 : left - 1}`]];
      });
      if (!places.length) return say("Choose a cell that holds words.", true);
      prompt("line-dialog", { line: [...places.slice(1), places[0]] }, (valueOf) => {
        const [value, line] = valueOf("line").split(" ");
        return change({ action: "add-line", value, line });
      });
    },
    unite(value) {
      const axis = AXES.indexOf(value);
      const line = lines()[axis].slice(0, -1)[extent(focused())[axis + 2] + 1];
      if (line === undefined) return say(`That is the last ${value} on this page.`, true);
      return change({ action: "remove-line", value, line: String(line) });
    },
  }));

  /** @param {Element} line @param {number} place */
  function slide(line, place) {
    const [least, most] = ["min", "max"].map((end) => Number(line.getAttribute(`aria-value${end}`)));
    const now = Math.round(Math.max(least + 1, Math.min(place, most - 1)) * 100) / 100;
    const shift = now - Number(line.getAttribute("data-at"));
    line.setAttribute("aria-valuenow", String(now));
    line.setAttribute("transform", line.matches(".row") ? `translate(0 ${shift})` : `translate(${shift} 0)`);
  }

  /** @param {HTMLElement} line @param {string} action */
  async function save(line, action) {
    const { axis = "", at } = line.dataset;
    const ends = action === "move-line" ? `${at} ${line.getAttribute("aria-valuenow")}` : String(at);
    if (!(await change({ action, value: axis, line: ends }))) slide(line, Number(at));
  }

  /** @param {HTMLElement} line @param {KeyboardEvent} event @returns {Record<string, () => unknown>} */
  function lineSteps(line, { shiftKey }) {
    const [isRow, like] = [line.matches(".row"), all(`.line.${line.dataset.axis}`)];
    const move = (/** @type {number} */ sign) => () => slide(line, Number(line.getAttribute("aria-valuenow")) + sign * (shiftKey ? 12 : 3));
    const pass = (/** @type {number} */ sign) => () => like[like.indexOf(line) + sign]?.focus();
    const [across, down] = isRow ? [pass, move] : [move, pass];
    const remove = () => save(line, "remove-line");
    return { ArrowLeft: across(-1), ArrowRight: across(1), ArrowUp: down(-1), ArrowDown: down(1), Enter: () => save(line, "move-line"), Delete: remove, Backspace: remove };
  }

  /** @param {KeyboardEvent} event @returns {Record<string, () => unknown>} */
  function cellSteps({ shiftKey, ctrlKey }) {
    /** @param {number} axis @param {number} sign */
    const step = (axis, sign) => () => choose(current.with(axis, extent(focused())[sign > 0 ? axis + 2 : axis] + sign), shiftKey);
    const end = (/** @type {number} */ at) => () => choose([at, ctrlKey ? at : current[1]], shiftKey);
    return { ArrowLeft: step(0, -1), ArrowRight: step(0, 1), ArrowUp: step(1, -1), ArrowDown: step(1, 1), Home: end(0), End: end(Infinity) };
  }

  frame.addEventListener("keydown", (event) => {
    const where = /** @type {HTMLElement} */ (event.target);
    const steps = where.matches("[role=slider]") ? lineSteps(where, event) : where.closest("#grid") ? cellSteps(event) : {};
    if (event.altKey || !steps[event.key]) return;
    event.preventDefault();
    inTurn(steps[event.key]);
  });

  frame.addEventListener("click", (event) => {
    const cell = /** @type {Element} */ (event.target).closest("#grid [data-place]");
    if (cell instanceof HTMLElement) inTurn(() => choose(numbers(cell.dataset.place), event.shiftKey));
  });
  frame.addEventListener("dblclick", (event) => {
    const where = /** @type {HTMLElement} */ (event.target);
    if (where.closest("#grid, .outer")) inTurn(() => editor.cells.text("", where));
  });

  frame.addEventListener("pointerdown", async (event) => {
    const where = /** @type {HTMLElement} */ (event.target);
    if (event.button || !where.closest("svg:has(#chosen-cells)")) return;
    const [start, ruler] = [editor.pointOf(event), where.dataset.ruler];
    const line = /** @type {HTMLElement | null} */ (where.closest("[role=slider]"));
    const placeOf = (/** @type {number[]} */ point) => point.map((at, axis) => lines()[axis].filter((each) => each < at).length - 1);
    if (!line && !ruler) choose(placeOf(start), event.shiftKey);
    const hasMoved = await editor.dragged(event, (point) => {
      if (line) slide(line, point[Number(line.matches(".row"))]);
      else if (!ruler) choose(placeOf(point), true);
    });
    if (line && hasMoved) inTurn(() => save(line, "move-line"));
    else if (ruler && hasMoved === false) inTurn(() => change({ action: "add-line", value: ruler, line: String(start[AXES.indexOf(ruler)]) }));
    else if (!line) focused().focus();
  });
})();
