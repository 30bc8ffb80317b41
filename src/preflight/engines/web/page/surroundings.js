// @ts-check
// What tells a nameless element from its twins. `Observation.surroundings` describes the lines.

const { dom } = preflight;

const NEAREST_TEXTS = 3;
const PARTS = "form, dialog, nav, header, footer, aside";
// Counters, hashes, the names that styling libraries make up, and states that come and go.
const UNSTEADY = /\d|[:«]|^(sc|css|jsx|svelte|ng|is|has)-|^_|[A-Z].?[A-Z]|^(active|current|selected|open|show)$/;

/** @param {Element} element */
function hooksOf(element) {
  const names = [element.getAttribute("id"), ...element.classList].filter((name) => name && !UNSTEADY.test(name));
  return [...names.sort(), element.getAttribute("aria-label") ?? ""].join(" ").trim();
}

/** @type {(element: Element) => string} */
const containerOf = dom.memo((/** @type {Element} */ element) => {
  if (element.matches("html, body, main")) return "";
  const parent = dom.parentOf(element);
  return hooksOf(element) || (element.matches(PARTS) ? element.localName : parent ? containerOf(parent) : "");
});

/**
 * How many of the nodes, which are in document order, come before the element.
 * @param {Node[]} nodes
 * @param {Element} element
 */
function countBefore(nodes, element) {
  let [low, high] = [0, nodes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (element.compareDocumentPosition(nodes[middle]) & Node.DOCUMENT_POSITION_PRECEDING) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(scope: Element) => Element[]} */
const headingsIn = dom.memo(() => dom.query("h2, h3, h4, h5, h6, legend"));

/** @param {Element} element */
preflight.surroundingsOf = (element) => {
  const place = countBefore(dom.texts, element);
  /** @type {Text[]} */
  const near = dom.texts.slice(Math.max(place - NEAREST_TEXTS, 0), place + NEAREST_TEXTS);
  // The smallest box that holds the element and any text.
  const box = dom.nearest(dom.parentOf(element), (/** @type {Element} */ outer) =>
    near.some((text) => dom.holds(outer, text)),
  );
  const headings = headingsIn(dom.scope);
  const parent = dom.parentOf(element);
  const clues = [
    ["own", hooksOf(element)],
    ["container", parent && containerOf(parent)],
    ["heading", headings[countBefore(headings, element) - 1]?.textContent],
    ...near.filter((text) => dom.holds(box, text) && !text.parentElement?.closest("h1")).map((t) => ["text", t.data]),
  ];
  return clues.map(([feature, value]) => `${feature}\t${dom.collapse(value).slice(0, 80)}`).join("\n");
};
