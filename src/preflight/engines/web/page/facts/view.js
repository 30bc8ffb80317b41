// @ts-check
// What a screen reader offers of a document: its landmarks, its headings, and where the Tab key stops.

const { dom, layout, semantics } = /** @type {Shared} */ (preflight);

const LANDMARK = /^(banner|complementary|contentinfo|form|main|navigation|region|search)$/;
const [MAX_TEXT_LINES, MAX_WIDTH] = [1200, 1600];
// ARIA has no role for these, and a screen reader has words of its own.
/** @type {Record<string, string>} */
const OWN_WORDS = { summary: "button", area: "link", iframe: "frame", frame: "frame", audio: "audio", video: "video" };
/** @type {Record<string, string>} */
const STATES = {
  "[aria-expanded=true], details[open] > summary": "expanded",
  "[aria-expanded=false], details:not([open]) > summary": "collapsed",
  "[required], [aria-required=true]": "required",
  "[aria-disabled=true]": "unavailable",
  "[aria-current]:not([aria-current=false], [aria-current=''])": "current",
};
const ANY_STATE = Object.keys(STATES).join();

/** In the page's coordinates. @param {Box} box */
const placed = ({ left, top, right, bottom }) =>
  [left + scrollX, top + scrollY, right + scrollX, bottom + scrollY].map(Math.round);

/** A link that wraps is marked on its first line. @param {HTMLElement} element @returns {number[] | null} */
function shownBox(element) {
  if (!layout.isVisible(element)) {
    // A styled checkbox is drawn by its label.
    const label = element.matches("input") && semantics.labelsOf(element).find(layout.isVisible);
    return label ? shownBox(label) : null;
  }
  const line = layout.linesOf(element).find((each) => layout.exceeds(each, 1));
  return line ? placed(layout.intersect(line, layout.windowOf(element))) : null;
}

/** Working out a name is slow. @param {HTMLElement} element */
function nameOf(element) {
  const isPlain =
    element.matches("a, h1, h2, h3, h4, h5, h6") &&
    [...element.querySelectorAll("*")].every((inner) => layout.isInline(inner) && layout.isRendered(inner) && !inner.matches("br"));
  return (isPlain ? semantics.linkNameOf(element) : semantics.nameOf(element)).slice(0, 400);
}

/** @param {HTMLElement} element @param {string} role @param {object} more */
const entry = (element, role, more) => ({ role, name: nameOf(element), box: shownBox(element), ...more });

/** Of a group of radio buttons, Tab reaches the chosen one, or else the first. */
function tabStops() {
  const stops = semantics.tabStops();
  const radios = /** @type {HTMLInputElement[]} */ (stops.filter((each) => each.matches("input[type=radio][name]")));
  const groups = Map.groupBy(radios, (each) => `${each.form ? dom.positionOf(each.form) : ""} ${each.name}`);
  const passed = [...groups.values()].flatMap((group) => {
    const reached = group.find((each) => each.checked) ?? group[0];
    return group.filter((each) => each !== reached);
  });
  const skipped = new Set(/** @type {HTMLElement[]} */ (passed));
  // The browser lets the keyboard scroll a box that holds nothing else to focus.
  const scrollers = dom.elements.filter((each) => {
    const { x, y } = (!layout.isInline(each) && layout.overflowOf(each)) || {};
    const overflows =
      (layout.scrolls(x) && each.scrollWidth > each.clientWidth) || (layout.scrolls(y) && each.scrollHeight > each.clientHeight);
    return overflows && !each.matches(semantics.FOCUSABLE) && layout.isRendered(each) && !stops.some((stop) => dom.holds(each, stop));
  });
  const frames = dom.query("frame").filter(layout.isRendered);
  const rank = (/** @type {HTMLElement} */ each) => (each.tabIndex > 0 ? each.tabIndex : 2 ** 16);
  return [...stops.filter((each) => !skipped.has(each)), ...scrollers, ...frames].sort(
    (a, b) => rank(a) - rank(b) || dom.positionOf(a) - dom.positionOf(b),
  );
}

/** @param {HTMLElement} element */
function stopAt(element) {
  const isField = element.matches("input, [contenteditable]");
  const role = (element.matches("a[href]:not([role])") ? "link" : semantics.roleOf(element)) ?? OWN_WORDS[element.localName] ?? (isField ? "textbox" : "");
  const states = element.matches(ANY_STATE) ? Object.keys(STATES).filter((each) => element.matches(each)).map((each) => STATES[each]) : [];
  if (!semantics.isExposed(element)) states.push("hidden from screen readers");
  return entry(element, role, { states });
}

/** @param {HTMLElement} element */
function landmarkRole(element) {
  const role = semantics.isExposed(element) && (semantics.roleOf(element) ?? "");
  return role && LANDMARK.test(role) && (!/^(form|region)$/.test(role) || semantics.nameOf(element)) ? role : null;
}

/** @param {HTMLElement} heading */
const levelOf = (heading) => Number(heading.ariaLevel) || Number(/^h(\d)$/.exec(heading.localName)?.[1] ?? 2);

/** @param {number} most @param {number[]} frames */
function parts(most, frames) {
  const isRead = (/** @type {HTMLElement} */ each) => each.matches("iframe, frame") && frames.includes(preflight.ref(each));
  /**
   * Describes the first so many. A frame that was read stands as its reference, however late it comes.
   * @param {HTMLElement[]} elements @param {(element: HTMLElement) => object} describe
   */
  const listed = (elements, describe) =>
    elements.map((each, index) => (isRead(each) ? preflight.ref(each) : index < most ? describe(each) : null));
  const landmarks = dom
    .query("main, nav, aside, header, footer, section, form, search, [role], iframe, frame")
    .filter((each) => isRead(each) || landmarkRole(each));
  const headings = dom
    .query(`${semantics.HEADING}, iframe, frame`)
    .filter((each) => isRead(each) || (each.matches(semantics.HEADING) && semantics.isExposed(each)));
  const depthOf = (/** @type {HTMLElement} */ each) => landmarks.filter((outer) => dom.holds(outer, each)).length;
  return {
    landmarks: listed(landmarks, (each) => entry(each, landmarkRole(each) ?? "", { level: depthOf(each) })),
    headings: listed(headings, (each) => entry(each, "heading", { level: levelOf(each) })),
    stops: listed(tabStops(), stopAt),
  };
}

/** The top of the page as boxes, for a drawing that quotes nothing. @param {number} highest */
function sketch(highest) {
  const { scrollHeight, scrollWidth } = document.documentElement;
  const height = Math.min(Math.max(scrollHeight, innerHeight), highest);
  const text = [];
  for (const node of dom.texts) {
    if (text.length >= MAX_TEXT_LINES) break;
    if (layout.boxOf(dom.parentOf(node)).top < height && layout.isVisible(node))
      text.push(...layout.linesOf(node).filter((line) => line.top < height && layout.overlaps(line, layout.windowOf(dom.parentOf(node)))).map(placed));
  }
  const pictures = dom.query("img, svg:not(svg svg), canvas, video, iframe").filter((each) => layout.boxOf(each).top < height);
  return { width: Math.min(Math.max(scrollWidth, innerWidth), MAX_WIDTH), height, text: text.slice(0, MAX_TEXT_LINES), images: pictures.slice(0, 200).map(shownBox).filter(Boolean) };
}

preflight.view = {
  parts,
  sketch,
  title: () => document.title,
  /** The part of this page that shows a frame. @param {number} ref */
  opening: (ref) => shownBox(preflight.element(ref)),
  scrollToTop() {
    if (!scrollX && !scrollY) return;
    scrollTo({ left: 0, top: 0, behavior: "instant" });
    dom.forget();
  },
};
