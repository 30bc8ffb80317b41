// What is lost when the window is narrow, the text is spaced out or the device is turned.

const { dom, layout, semantics } = preflight;
const { style, boxOf, linesOf, overflowOf, cuts, isVisible } = layout;

const SPACING = `* { line-height: 1.5 !important; letter-spacing: 0.12em !important; word-spacing: 0.16em !important }
  p { margin-bottom: 2em !important }`;
// WCAG exempts what needs two dimensions to make sense.
const needsWidth = dom.within(
  "table:has(th), pre, svg, math, canvas, [role=grid], [role=table], [role=toolbar], [role=application]",
);
const hiddenFromAll = dom.within("[aria-hidden=true], [inert], marquee");

function reread() {
  dom.finishAnimations();
  dom.read();
}

/** How a box cuts off a text that it shows in part: "across", "down", or null. */
function cutBy(box, text) {
  const frame = boxOf(box);
  const { x, y } = overflowOf(box);
  const lines = linesOf(text).filter((line) => layout.exceeds(line, 1));
  // Letters do not fill their line, so a little of it may be lost unseen.
  const spare = (line) => layout.heightOf(line) / 4;
  if (cuts(y) && lines.some((line) => line.bottom - spare(line) > frame.bottom || line.top + spare(line) < frame.top))
    return "down";
  return cuts(x) && lines.some((line) => line.right - spare(line) > frame.right || line.left + spare(line) < frame.left)
    ? "across"
    : null;
}

/** The author has chosen to shorten the text, and does so cleanly. */
function isTruncated(box, direction, name) {
  const { textOverflow, whiteSpace, webkitLineClamp, lineHeight, fontSize } = style(box);
  if (direction === "across") return whiteSpace === "nowrap" && textOverflow !== "clip";
  // Text that fitted its clamped lines is lost once it is spaced out.
  if (webkitLineClamp !== "none") return name !== "spacing";
  return (parseFloat(lineHeight) || parseFloat(fontSize) * 1.2) >= box.clientHeight - 0.5;
}

const showsText = dom.memo((box) => layout.visibleText(box) !== "");

// A script that draws its own scroll bar hides the box's overflow, and listens to the mouse's wheel.
let wheeled = new Set();
const noteWheels = (listening) => void (wheeled = new Set(listening.map(preflight.element)));

/** Each text that is cut off, with the box that cuts it. */
function findCuts(name) {
  const overflowing = new Set(
    dom.elements.filter(
      (element) =>
        overflowOf(element) &&
        layout.exceeds(boxOf(element), 4) &&
        (element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1),
    ),
  );
  const found = [];
  for (const text of overflowing.size ? dom.texts : []) {
    const element = dom.parentOf(text);
    for (
      let box = layout.scrollerOf(element);
      box;
      box = layout.containerOf(box) && layout.scrollerOf(layout.containerOf(box))
    ) {
      const direction =
        overflowing.has(box) &&
        element instanceof HTMLElement &&
        !hiddenFromAll(element) &&
        !semantics.usesIconFont(element) &&
        layout.isPainted(element) &&
        cutBy(box, text);
      if (direction === "down" && wheeled.has(box)) break;
      if (direction && !isTruncated(box, direction, name) && showsText(box)) found.push({ box, text, direction });
      if (direction || Object.values(overflowOf(box)).some(layout.scrolls)) break;
    }
  }
  return found;
}

/** A slide of a carousel, or a teaser with a button that opens it. */
function mayBeRevealed(box, text) {
  const isMoved =
    dom.nearest(
      dom.parentOf(text),
      (element) => element === box || style(element).transform !== "none" || layout.position(element) === "absolute",
    ) !== box;
  const beside = [box.nextElementSibling, box.previousElementSibling].filter(Boolean);
  const toggles = "button, [aria-expanded], [role=button]";
  return (
    isMoved ||
    (style(box).webkitLineClamp !== "none" && (box.closest("a[href], [title]") || box.querySelector("a[href]"))) ||
    box.querySelector("[aria-expanded]") ||
    beside.some((other) => other.matches(`a, ${toggles}`) || other.querySelector(toggles))
  );
}

const noted = new Map();

/** Notes what is cut off now, to be compared with the page at its own size. */
function noteCuts(name) {
  reread();
  const describe = (cut) => ({
    ...cut,
    revealable: Boolean(mayBeRevealed(cut.box, cut.text)),
    shown: isVisible(cut.text),
  });
  noted.set(name, findCuts(name).map(describe));
}

function noteCutsWithSpacing() {
  reread();
  // Only a box that hides its overflow can lose text, and laying out a long page again is slow.
  const hides = (element) => Object.values(overflowOf(element) ?? {}).some(cuts) && layout.exceeds(boxOf(element), 4);
  const removeStyles = dom.addStyles(dom.elements.some(hides) ? SPACING : "");
  noteCuts("spacing");
  removeStyles();
}

/** Doubles the text in boxes that hide their overflow, as a browser's setting for text size does. */
function noteCutsEnlarged() {
  reread();
  const isBoxed = (element) => Object.values(overflowOf(layout.scrollerOf(element) ?? element) ?? {}).some(cuts);
  // A box that is measured in `em` grows with its own text size, so the box is doubled with all that it holds.
  const boxed = dom.elements.filter((element) => element.style && isBoxed(element) && layout.isRendered(element));
  const sizes = boxed.map((element) => [element, element.getAttribute("style"), parseFloat(style(element).fontSize)]);
  for (const [element, , size] of sizes) element.style.setProperty("font-size", `${size * 2}px`, "important");
  noteCuts("enlarged");
  for (const [element, before] of sizes) {
    element.style.cssText = before ?? "";
    // Reading the attribute first makes the browser write the change to it, which would otherwise bring it back.
    if (element.getAttribute("style") !== null && before === null) element.removeAttribute("style");
    else if (element.getAttribute("style") !== before) element.setAttribute("style", before);
  }
}

function reportCuts(name, { fail, review }, when) {
  if (!noted.get(name).length) return dom.texts.length;
  reread();
  const alwaysCut = new Set(findCuts(name).map(({ text }) => text));
  for (const [box, found] of Map.groupBy(noted.get(name), ({ box }) => box)) {
    const fresh = found.find(({ text }) => !alwaysCut.has(text) && text.isConnected && isVisible(text));
    const cut = fresh ?? (name === "zoom" && found.find(({ shown, revealable }) => shown && !revealable));
    if (!cut) continue;
    const message = `${when}, a box that hides its overflow cuts off the text ${cut.direction === "down" ? "at the bottom" : "at the side"}.`;
    const details = { shown: preflight.ref(dom.parentOf(cut.text)) };
    if (fresh && !fresh.revealable) fail(box, message, details);
    else review(box, `${message} Check that the rest can be reached.`, details);
  }
  return true;
}

preflight.rule("zoom-clipping", (tools) => reportCuts("zoom", tools, "At 200% zoom"));
// Zooming alone may meet the criterion, so this is never certain.
preflight.rule("enlarged-text-clipping", ({ review }) =>
  reportCuts("enlarged", { fail: review, review }, "With only the text enlarged to 200%"),
);
preflight.rule("text-spacing-clipping", (tools) =>
  reportCuts("spacing", tools, "With the text spacing that WCAG lets users set"),
);

preflight.rule("reflow", ({ fail, review }) => {
  scrollTo({ left: 0, top: 0, behavior: "instant" });
  reread();
  const width = document.documentElement.clientWidth;
  const pageWidth = (document.scrollingElement ?? document.documentElement).scrollWidth;
  if (pageWidth <= width + 4) return true;
  const sticksOut = (line) => line.right > width + 4 || line.left < -4;
  const outside = dom.texts.filter((text) => {
    const element = dom.parentOf(text);
    return (
      !needsWidth(element) &&
      !layout.scrollerOf(element) &&
      layout.position(layout.pinOf(element) ?? element) !== "fixed" &&
      linesOf(text).some(sticksOut) &&
      isVisible(text)
    );
  });
  // Running text whose lines are longer than the window cannot be read without scrolling to and fro.
  const isProse = (text) =>
    text.data.trim().split(/\s+/).length >= 10 &&
    !semantics.inCode(dom.parentOf(text)) &&
    !dom.parentOf(text).closest("table");
  const isTooWide = (box) => layout.widthOf(box) > width + 4;
  const prose = outside.find(
    (text) => isProse(text) && linesOf(text).some(isTooWide) && isTooWide(boxOf(layout.blockOf(dom.parentOf(text)))),
  );
  const message = `In a window ${width} pixels wide, as at 400% zoom, the page is ${pageWidth} pixels wide`;
  const details = { group: "page", whole_page: true };
  if (prose)
    fail(
      layout.blockOf(dom.parentOf(prose)),
      `${message}, and lines of running text need scrolling sideways.`,
      details,
    );
  else if (outside.length)
    review(dom.parentOf(outside[0]), `${message}, and text sticks out. Check whether it needs the width.`, details);
  return true;
});

const angleOf = (element) => {
  const { a, b } = new DOMMatrix(style(element).transform);
  return (Math.atan2(b, a) * 180) / Math.PI + (parseFloat(style(element).rotate.split(" ").at(-1)) || 0);
};
let angles = new Map();

function dependsOnOrientation() {
  const { rules, unreadable } = dom.styleRules();
  const conditions = [...rules, ...document.styleSheets].map((each) => each.media?.mediaText ?? "");
  return unreadable || conditions.some((condition) => condition.includes("orientation"));
}

function rememberAngles() {
  reread();
  angles = new Map(
    dom.elements
      .filter((element) => element.textContent.trim() && isVisible(element))
      .map((element) => [element, angleOf(element)]),
  );
}

preflight.rule("orientation", ({ fail, review }) => {
  reread();
  for (const [element, angle] of angles) {
    if (Math.abs((Math.abs(angleOf(element) - angle) % 180) - 90) > 3) continue;
    const isMostOfPage = element.textContent.length * 2 > document.body.innerText.length;
    (isMostOfPage ? fail : review)(
      element,
      "When the device is turned, the content is turned back by 90 degrees, which locks it to one orientation.",
    );
  }
  return true;
});

preflight.resizing = { noteWheels, noteCuts, noteCutsWithSpacing, noteCutsEnlarged, dependsOnOrientation, rememberAngles };
