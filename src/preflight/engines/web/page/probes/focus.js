// What a sighted keyboard user sees as focus moves.

const { dom, layout, semantics, colour } = preflight;
const { focused } = semantics;
const { boxOf, centreOf } = layout;

const MAX_MEMBERS = 2000;
// On each side of one that a bar can hide.
const STOPS_WALKED = 100;
// Drawing the same thing twice can differ by this much at its edges.
const NOISE_RATIO = 1.1;
const OTHER = [
  "color",
  "backgroundColor",
  "backgroundImage",
  "borderTopColor",
  "borderBottomColor",
  "borderBottomWidth",
  "textDecorationLine",
  "opacity",
];
// A caret shows focus in these, and a frame or player shows its own.
const SHOWS_ITS_OWN = `${semantics.TEXT_FIELD}, [contenteditable], iframe, audio, video, area`;
// The browser lists no transition of a control's inner parts, so those cannot be skipped to their end.
const INSTANT_PARTS = `::-webkit-slider-thumb, ::-webkit-slider-runnable-track, ::file-selector-button,
  ::-webkit-color-swatch { transition: none !important }`;

const lookOf = (element) => OTHER.map((name) => getComputedStyle(element)[name]).join();

function ringOf(element) {
  const { outlineStyle, outline, outlineOffset, boxShadow } = getComputedStyle(element);
  return outlineStyle === "none" ? boxShadow : `${outline} ${outlineOffset} ${boxShadow}`;
}

function giveFocus(element) {
  element.focus({ preventScroll: true, focusVisible: true });
  if (element.getAnimations().length) dom.finishAnimations();
  return focused() === element;
}

function dropFocus(element) {
  element.blur();
  if (element.getAnimations().length) dom.finishAnimations();
}

/** For each element, the style rules that could give it a focus indicator or take one away. */
const focusRules = dom.memo(() => {
  const { sheets } = preflight;
  const numbers = new Map();
  const matters = ({ selectorText, style }) =>
    selectorText.includes(":focus") || style.outlineStyle || style.outlineWidth || style.outlineColor;
  const selectors = sheets.rules().filter(matters).flatMap(sheets.selectorsOf);
  // The part that names the focused element, as it is without focus.
  const subjectOf = (selector) =>
    selector
      .replace(/:not\(:focus[\w-]*\)/g, "")
      .replace(/:focus(-visible)?(?![\w-])([^\s>+~]*)[\s>+~].*/, "$2")
      .replace(/:focus[\w-]*/g, "");
  [...new Set(selectors.map(subjectOf))].forEach((selector, number) => {
    for (const element of sheets.matching(selector)) numbers.set(element, `${numbers.get(element) ?? ""} ${number}`);
  });
  return numbers;
});

/** Stops with the same tags and classes, on themselves and around them, and the same focus rules, look alike. */
function kindOf(stop) {
  const parent = dom.parentOf(stop);
  const around = [
    stop,
    parent,
    dom.parentOf(parent),
    stop.firstElementChild,
    stop.matches("input") ? stop.nextElementSibling : null,
  ];
  const own = [
    stop.getAttribute("style"),
    focusRules(document).get(stop),
    preflight.sheets.isUnreadable() && stop.id,
    stop.type,
    ...["checked", "ariaChecked", "ariaSelected", "ariaPressed", "ariaCurrent"].map((state) => stop[state]),
    semantics.regionOf(stop),
    layout.isVisible(stop),
    colour.hex(colour.behind(parent)),
  ];
  return [...own, ...around.map((element) => `${element?.localName}.${element?.getAttribute("class")}`)].join();
}

const isInactive = (stop) => semantics.disabledBy(stop) || stop.matches(".disabled, li.disabled > *");

let kinds = [];

/** Settles the kinds of stop that keep the browser's own ring, and counts those that need pictures. */
function sort() {
  dom.read();
  if (dom.query("input:is([type=range], [type=file], [type=color])").length) dom.addStyles(INSTANT_PARTS);
  const stops = semantics
    .tabStops()
    .filter((stop) => !stop.matches(SHOWS_ITS_OWN) && dom.parentOf(stop) && !isInactive(stop));
  const all = [...Map.groupBy(stops, kindOf).values()].map((members) => ({
    members,
    visible: layout.isVisible(members[0]),
  }));
  kinds = all.filter(({ members: [first], visible }) => {
    if (!giveFocus(first)) return false;
    const { outlineStyle, outlineColor, outlineWidth } = getComputedStyle(first);
    const stands =
      outlineStyle !== "none" &&
      parseFloat(outlineWidth) >= 1 &&
      colour.ratio(colour.asSeen(colour.parse(outlineColor), first), colour.behind(dom.parentOf(first))) >= 3;
    const ring = ringOf(first);
    dropFocus(first);
    return !(visible && (outlineStyle === "auto" || stands) && ring !== ringOf(first));
  });
  return { stops: stops.length, unsettled: kinds.length };
}

/** Focuses or blurs the first stop of a kind. */
function show(number, withFocus) {
  const [stop] = kinds[number].members;
  if (withFocus && giveFocus(stop)) layout.scrollToCentre(stop);
  else stop.blur();
}

/** Its box, or null if the page has moved focus since `show`. */
function boxIfStill(number, withFocus) {
  const [stop] = kinds[number].members;
  dom.finishAnimations();
  const { left, top, right, bottom } = stop.getBoundingClientRect();
  return focused() === (withFocus ? stop : null) ? [left, top, right, bottom] : null;
}

/** What focus changes in an element's own style. */
function changeOn(stop) {
  const before = [ringOf(stop), lookOf(stop)];
  if (!giveFocus(stop)) return null;
  const after = [ringOf(stop), lookOf(stop)];
  dropFocus(stop);
  return {
    ring: before[0] !== after[0],
    other: before[1] !== after[1],
    key: `${before[0] !== after[0] && after[0]} ${before[1] !== after[1]}`,
  };
}

const mayFail = (number) => !changeOn(kinds[number].members[0])?.other;

/** `best` is the pixel that focus changed the most, or null if none changed. */
function judge(number, best) {
  const { members } = kinds[number];
  // One that lies far off the screen had no picture taken, and still has focus.
  dropFocus(members[0]);
  const change = changeOn(members[0]);
  if (!change || best?.ratio >= 3) return [];
  const alike = members.slice(0, MAX_MEMBERS).filter((stop) => changeOn(stop)?.key === change.key);
  // The last one stands for those beyond the limit.
  const countOf = (stop) => (stop === alike.at(-1) ? Math.max(members.length - MAX_MEMBERS, 0) + 1 : 1);
  const report = (rule, outcome, message, variant = "") =>
    alike.map((stop) => preflight.hit(rule, stop, outcome, message, { variant, count: countOf(stop) }));
  if (!best || (best.ratio < NOISE_RATIO && !change.ring && !change.other)) {
    const message = layout.isVisible(members[0])
      ? "Nothing on the screen changes when the element takes keyboard focus."
      : "The element takes keyboard focus while it cannot be seen.";
    return report("focus-visible", change.other ? "needs_review" : "failed", message);
  }
  // A ring may also stand out against the control that it surrounds.
  if (change.ring && colour.ratio(best.colour, colour.behind(members[0])) >= 3) return [];
  const message = `The focus indicator's contrast is at most ${colour.formatRatio(best.ratio)} (${colour.hex(best.colour)}), and 3:1 is needed.`;
  const outcome = change.ring && !change.other ? "failed" : "needs_review";
  return report("focus-contrast", outcome, message, colour.hex(best.colour));
}

preflight.rule("focus-thin", ({ review }) => {
  dom.read();
  const stops = semantics.tabStops().filter((stop) => dom.parentOf(stop) && layout.isVisible(stop));
  for (const members of [...Map.groupBy(stops, kindOf).values()].slice(0, MAX_MEMBERS)) {
    const [stop] = members;
    const before = lookOf(stop);
    if (!giveFocus(stop)) continue;
    const { outlineStyle, outlineWidth, boxShadow } = getComputedStyle(stop);
    const isThin = !["none", "auto"].includes(outlineStyle) && parseFloat(outlineWidth) < 2;
    if (isThin && boxShadow === "none" && lookOf(stop) === before)
      review(stop, "The focus outline is thinner than 2 pixels. Check whether anything else shows focus.", {
        count: members.length,
        also: members.slice(1).map(preflight.ref),
      });
    dropFocus(stop);
  }
  return stops.length;
});

preflight.focus = { sort, mayFail, show, boxIfStill, judge };

function isHiddenBy(bar, stop) {
  dom.forget();
  const box = boxOf(stop);
  const points = [0.02, 0.5, 0.98].flatMap((x) =>
    [0.02, 0.98].map((y) => [box.left + layout.widthOf(box) * x, box.top + layout.heightOf(box) * y]),
  );
  const isOpaque = (cover) =>
    !colour.layerOf(cover).faded &&
    colour
      .backdropOf(cover)
      .painters.some((painter) => dom.holds(bar, painter) && colour.layerOf(painter).colour[3] > 0.95);
  return points.every((point) => {
    const cover = layout.elementAt(...point);
    return cover && dom.holds(bar, cover) && isOpaque(cover);
  });
}

/** Scrolls a stop under the bar while its neighbour is in view, as happens on the way through the page, then focuses it. */
async function hidesOnFocus(bar, stop, neighbours) {
  focused()?.blur();
  layout.scrollToCentre(stop);
  // Just under the bar's inner edge.
  const [box, cover] = [boxOf(stop), boxOf(bar)];
  const isAtTop = centreOf(cover)[1] < innerHeight / 2;
  scrollBy({ top: isAtTop ? box.bottom - cover.bottom + 1 : box.top - cover.top - 1, behavior: "instant" });
  const isInView = (other) =>
    layout.contains(layout.screenBox(), boxOf(other)) && !layout.overlaps(boxOf(other), boxOf(bar));
  if (!isHiddenBy(bar, stop) || !neighbours.some((other) => other && (dom.holds(bar, other) || isInView(other))))
    return false;
  stop.focus({ focusVisible: true });
  // The page's script may scroll it clear, or move the bar.
  await preflight.afterFrames(6);
  dom.finishAnimations();
  return focused() === stop && isHiddenBy(bar, stop);
}

/** Whether the bar hides one of the stops as focus goes through them, from the top of the page or back from its end. */
async function hidesOnTheWay(bar, stops) {
  const restore = dom.addStyles("* { scroll-behavior: auto !important }");
  try {
    for (const [top, way] of [
      [0, stops],
      [document.documentElement.scrollHeight, stops.toReversed()],
    ]) {
      scrollTo({ top, behavior: "instant" });
      for (const stop of way) {
        stop.focus({ focusVisible: true });
        if (layout.pinOf(stop) || !isHiddenBy(bar, stop)) continue;
        await preflight.afterFrames(6);
        dom.finishAnimations();
        if (focused() === stop && isHiddenBy(bar, stop)) return true;
      }
    }
    return false;
  } finally {
    restore();
  }
}

preflight.rule("focus-obscured", async ({ fail, review }) => {
  dom.read();
  const stops = semantics.tabStops();
  const bars = dom.elements.filter(
    (element) =>
      layout.pinOf(element) === element && layout.isVisible(element) && layout.shareOfViewport(boxOf(element)) < 0.7,
  );
  const candidates = bars.slice(0, 8).map((bar) => {
    const fits = (stop) =>
      !layout.pinOf(stop) &&
      layout.isVisible(stop) &&
      layout.heightOf(boxOf(stop)) < layout.heightOf(boxOf(bar)) &&
      boxOf(stop).left >= boxOf(bar).left &&
      boxOf(stop).right <= boxOf(bar).right;
    const fitting = stops.filter(fits);
    return [
      bar,
      fitting.filter((_, index) => index % Math.ceil(fitting.length / 8) === 0 || index === fitting.length - 1),
    ];
  });
  for (const [bar, sample] of candidates) {
    for (const stop of sample) {
      const index = stops.indexOf(stop);
      if (!(await hidesOnFocus(bar, stop, [stops[index - 1], stops[index + 1]]))) continue;
      const height = Math.round(layout.heightOf(boxOf(bar)));
      if (await hidesOnTheWay(bar, stops.slice(Math.max(index - STOPS_WALKED, 0), index + STOPS_WALKED)))
        fail(
          bar,
          `The element stays on the screen, ${height} pixels high, and completely hides a link or control that has keyboard focus.`,
        );
      else
        review(
          stop,
          `Something that stays on the screen, ${height} pixels high, hides this control with its focus if the page was scrolled first. Tabbing alone did not hide it.`,
        );
      break;
    }
  }
  return (
    bars.length > 0 && stops.length > 0 && "Up to 9 Tab stops were checked under each of up to 8 fixed or sticky elements."
  );
});

/** Focus jumps back along a line, or up within a column. */
function goesBackwards(from, to) {
  const [a, b] = [layout.linesOf(from).at(-1), layout.linesOf(to)[0]];
  const sameLine = Math.abs(centreOf(a)[1] - centreOf(b)[1]) < 5;
  if (sameLine) return layout.style(dom.parentOf(to)).direction === "rtl" ? b.left >= a.right : b.right <= a.left;
  return b.bottom <= a.top && Math.abs(a.left - b.left) < 5;
}

preflight.rule("focus-order", ({ review }) => {
  dom.read();
  const stops = semantics
    .tabStops()
    .filter((stop) => layout.isVisible(stop) && !layout.pinOf(stop) && layout.position(stop) !== "absolute");
  const pairs = stops.slice(1).map((to, index) => [stops[index], to]);
  const backwards = pairs.map(
    ([from, to]) =>
      layout.scrollerOf(dom.parentOf(from)) === layout.scrollerOf(dom.parentOf(to)) && goesBackwards(from, to),
  );
  pairs.forEach(([from, to], index) => {
    // One step back is common and harmless, as from a button at the right to the text beside it.
    if (backwards[index] && !backwards[index - 1] && (backwards[index + 1] || from.tabIndex > 0 || to.tabIndex > 0)) {
      review(
        to,
        "The Tab key moves against the order in which the elements are laid out. Check that the order still makes sense.",
      );
    }
  });
  return pairs.length;
});
