// Where things are, and whether they can be seen. Boxes are in the viewport's coordinates.

const { memo, parentOf, nearest, childrenOf, collapse } = preflight.dom;

const { TEXT_NODE } = Node;
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

// A computed style is live, so it is kept when the page is read again.
const styles = new WeakMap();
const style = (element) => styles.get(element) ?? styles.set(element, getComputedStyle(element)).get(element);
const display = memo((element) => style(element).display);
const position = memo((element) => style(element).position);
const plain = ({ left, top, right, bottom }) => ({ left, top, right, bottom });
const boxOf = memo((element) => plain(element.getBoundingClientRect()));
const widthOf = (box) => box.right - box.left;
const heightOf = (box) => box.bottom - box.top;
const screenBox = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

const intersect = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});
const exceeds = (box, size) => widthOf(box) > size && heightOf(box) > size;
const { min, max, floor } = Math;
const overlaps = (a, b, size = 0) =>
  min(a.bottom, b.bottom) - max(a.top, b.top) > size && min(a.right, b.right) - max(a.left, b.left) > size;
const contains = (outer, inner, slack = 1) =>
  inner.left >= outer.left - slack &&
  inner.right <= outer.right + slack &&
  inner.top >= outer.top - slack &&
  inner.bottom <= outer.bottom + slack;
const centreOf = (box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2];

function shareOfViewport(box) {
  const shown = intersect(box, screenBox());
  return exceeds(shown, 0) ? (widthOf(shown) * heightOf(shown)) / (innerWidth * innerHeight) : 0;
}

const range = new Range();

/** The boxes of a text node or an element, one for each line. */
const linesOf = memo((node) => {
  const isText = node.nodeType === TEXT_NODE;
  if (isText) range.selectNodeContents(node);
  const rects = (isText ? range : node).getClientRects();
  const lines = [];
  for (let index = 0, { length } = rects; index < length; index++) lines.push(plain(rects[index]));
  return lines;
});

/** The overflow of `html`, or else of `body`, belongs to the viewport. */
const overflowOf = memo((element) => {
  const root = document.documentElement;
  const passesOn = element === root || (element === document.body && style(root).overflow === "visible");
  const value = style(element).overflow;
  if (value === "visible" || passesOn || ["inline", "contents"].includes(display(element))) return null;
  const [x, y = x] = value.split(" ");
  return { x, y };
});
const scrolls = (overflow) => overflow === "auto" || overflow === "scroll";
const cuts = (overflow) => overflow === "hidden" || overflow === "clip";

/** The parent whose overflow applies: a positioned element escapes those that do not contain it. */
function containerOf(element) {
  const placed = position(element);
  if (placed !== "absolute" && placed !== "fixed") return parentOf(element);
  return nearest(
    parentOf(element),
    (other) => (placed === "absolute" && position(other) !== "static") || style(other).transform !== "none",
  );
}

function isClippedAway(element) {
  const { clipPath } = style(element);
  if (clipPath !== "none" && /^(inset\((50|100)%|circle\(0)/.test(clipPath)) return true;
  if (position(element) !== "absolute" && position(element) !== "fixed") return false;
  const [top, right, bottom, left] = style(element)
    .clip.match(/-?[\d.]+|auto/g)
    .map(Number);
  return right - left <= 1 || bottom - top <= 1;
}

/** The area in which an element's content can be seen, by scrolling if need be. */
const windowOf = memo((element) => {
  if (isClippedAway(element)) return NOWHERE;
  const container = containerOf(element);
  const outer = container ? windowOf(container) : position(element) === "fixed" ? screenBox() : scrollableArea();
  const overflow = overflowOf(element);
  if (!overflow) return outer;
  const box = intersect(outer, boxOf(element));
  if (!exceeds(box, 1)) return NOWHERE;
  const along = (value) => (cuts(value) ? box : scrolls(value) ? EVERYWHERE : outer);
  const [x, y] = [along(overflow.x), along(overflow.y)];
  return { left: x.left, right: x.right, top: y.top, bottom: y.bottom };
});

function scrollableArea() {
  const width = (document.scrollingElement ?? document.documentElement).scrollWidth;
  const fromRight = style(document.body ?? document.documentElement).direction === "rtl";
  const left = (fromRight ? innerWidth - width : 0) - scrollX;
  return { left, right: left + width, top: -scrollY, bottom: Infinity };
}

/** It has a box and is not `visibility: hidden`, though it may be transparent or off the screen. */
const isRendered = memo((element) => {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  return display(element) === "contents" && style(element).visibility === "visible" && isRendered(parentOf(element));
});

const isPainted = memo((element) => {
  if (element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return true;
  return display(element) === "contents" && isRendered(element) && isPainted(parentOf(element));
});

/** For an element or a text node. */
const isVisible = memo((node) => {
  const element = node.nodeType === TEXT_NODE ? parentOf(node) : node;
  if (!isPainted(element) || (node !== element && element.localName === "details" && !element.open)) return false;
  const area = windowOf(element);
  return linesOf(node).some((line) => overlaps(line, area, 1));
});

const INLINE = new Set(["inline", "contents", "ruby"]);
const isInline = (element) => INLINE.has(display(element));
const blockOf = memo((element) => (isInline(element) && parentOf(element) ? blockOf(parentOf(element)) : element));

/** The nearest ancestor that stays put while the page scrolls. */
const pinOf = memo((element) => {
  if (position(element) === "fixed" || position(element) === "sticky") return element;
  return parentOf(element) && pinOf(parentOf(element));
});

const scrollerOf = memo((element) => {
  if (overflowOf(element)) return element;
  const container = containerOf(element);
  return container && scrollerOf(container);
});

/** What a sighted person reads in an element, with a line break around each block. */
function visibleText(element, skip = () => false) {
  const textOf = (node) => {
    if (node.nodeType === TEXT_NODE)
      return /\S/.test(node.data) ? (isVisible(node) ? node.data.replace(/\s+/g, " ") : "") : " ";
    if (node.nodeType !== Node.ELEMENT_NODE || display(node) === "none" || skip(node)) return "";
    const inner = childrenOf(node).map(textOf).join("");
    return isInline(node) && node.localName !== "br" ? inner : `\n${inner}\n`;
  };
  return textOf(element).split("\n").map(collapse).filter(Boolean).join("\n");
}

/** The topmost element at a point, inside shadow trees too. */
function elementAt(x, y) {
  let found = document.elementFromPoint(x, y);
  for (let inner; (inner = found?.shadowRoot?.elementFromPoint(x, y)) && inner !== found;) found = inner;
  return found;
}

/** Finds the boxes near a given one without comparing all pairs. Each entry has a `box`. */
function indexByRow(entries) {
  // A box that is cut away has no finite edges, and lies in no row.
  const firstRow = (box) => (Number.isFinite(box.top) ? floor(box.top / 128) : NaN);
  const lastRow = (box) => min(floor(box.bottom / 128), firstRow(box) + 20000);
  const rows = new Map();
  for (const entry of entries) {
    for (let row = firstRow(entry.box), last = lastRow(entry.box); row <= last; row++)
      (rows.get(row) ?? rows.set(row, []).get(row)).push(entry);
  }
  return (box) => {
    const found = [];
    for (let row = firstRow(box), last = lastRow(box); row <= last; row++) {
      const near = rows.get(row);
      for (let index = 0; index < near?.length; index++) if (overlaps(near[index].box, box)) found.push(near[index]);
    }
    return found;
  };
}

function scrollToCentre(element) {
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  preflight.dom.forget();
}

/** Where a frame's viewport starts. */
function contentOrigin(ref) {
  const frame = preflight.element(ref);
  const { left, top } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = style(frame);
  return [left + frame.clientLeft + parseFloat(paddingLeft), top + frame.clientTop + parseFloat(paddingTop)];
}

/** The part of the page that is on the screen, in the page's coordinates. */
function shownArea() {
  const { pageLeft, pageTop, width, height } = visualViewport;
  return { scroll: [scrollX, scrollY], box: [pageLeft, pageTop, pageLeft + width, pageTop + height] };
}

preflight.layout = {
  style,
  display,
  position,
  boxOf,
  linesOf,
  widthOf,
  heightOf,
  screenBox,
  intersect,
  exceeds,
  overlaps,
  contains,
  centreOf,
  shareOfViewport,
  overflowOf,
  scrolls,
  cuts,
  containerOf,
  windowOf,
  isRendered,
  isPainted,
  isVisible,
  isInline,
  blockOf,
  pinOf,
  scrollerOf,
  visibleText,
  elementAt,
  indexByRow,
  scrollToCentre,
  contentOrigin,
  shownArea,
};
