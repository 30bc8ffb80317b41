// @ts-check
// What the pages of one template have in common, whatever they say.

const { dom } = /** @type {Shared} */ (preflight);

const DEPTH = 3;
const BOXES = "div, header, nav, main, aside, footer, section, article, form";
const CONTENT = "main, [role=main], article";
// What probes are about, so that a page with one is sampled apart from those without.
const KINDS = ["form", "table", "video, audio", "iframe", "[role=tab], [aria-expanded], details"];

/**
 * @param {Element} parent
 * @param {number} depth
 * @returns {string}
 */
function boxesIn(parent, depth) {
  const boxes = [...parent.children]
    .filter((child) => child.matches(BOXES))
    .map((child) => {
      // Later classes, and those with numbers, tend to name the page itself or its state.
      const name = [...child.classList].find((each) => !/\d/.test(each)) ?? "";
      const isLast = depth === 1 || child.matches(`${CONTENT}, nav, form`);
      return `${child.localName}.${name}(${isLast ? "" : boxesIn(child, depth - 1)})`;
    });
  return [...new Set(boxes)].sort().join();
}

preflight.template = () => {
  const [body] = dom.query("body");
  const hasContent = dom.query(CONTENT).length > 0;
  const kinds = KINDS.filter((kind) => dom.query(kind).some((each) => !hasContent || each.closest(CONTENT)));
  return `${body ? boxesIn(body, DEPTH) : ""} ${kinds}`;
};
