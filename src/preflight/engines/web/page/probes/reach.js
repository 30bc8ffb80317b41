// @ts-check
// What the mouse reaches and the keyboard does not, and the reverse.

const { dom, layout, semantics, sheets, rule, element: elementOf } = /** @type {Shared} */ (preflight);
const { style, isVisible } = layout;
const { isTabbable, FOCUSABLE } = semantics;

const MAX_HOVER_RULES = 40;
const managedAround =
  dom.within(`a[href], button, label, summary, select, [aria-activedescendant], [role=menu], [role=menubar],
  [role=listbox], [role=tablist], [role=tree], [role=grid], [role=radiogroup], [role=toolbar], [role=application]`);

/** @param {Element} element */
const stopsIn = (element) =>
  /** @type {HTMLElement[]} */ ([element, ...element.querySelectorAll(FOCUSABLE)].filter(isTabbable));
/** @param {Element} element */
const hasWords = (element) => /\p{L}{2}/u.test(element.textContent ?? "");

/** Nobody would click a blank. @param {Element} element */
const showsAnything = (element) =>
  [element, ...element.querySelectorAll("*")].some(
    (each) =>
      isVisible(each) &&
      (each.matches("img, svg, canvas") ||
        (!each.matches("td, th") && (preflight.colour.layerOf(each).paints || style(each).borderTopWidth !== "0px")) ||
        ["::before", "::after"].some((name) => getComputedStyle(each, name).content !== "none")),
  );

/** Links and controls that can be seen, without a twin that the Tab key reaches. */
function skippedByTab() {
  /** @param {Element} control */
  const marksOf = (control) => [/** @type {HTMLAnchorElement} */ (control).href, semantics.linkNameOf(control).toLowerCase()].filter(Boolean);
  const reached = dom.memo(() => new Set(semantics.tabStops().flatMap(marksOf)));
  return dom
    .query(":is(a[href]:not([href^='#']), button, input, select, textarea)[tabindex^='-']:not([role], [readonly], [type=radio])")
    .filter((control) => isVisible(control) && semantics.isExposed(control) && !semantics.disabledBy(control))
    .filter((control) => !managedAround(dom.parentOf(control)) && !control.closest(".disabled, [role=group]"))
    // A button beside a field, such as a stepper's, has the field's keys.
    .filter((control) => control.matches("a") || !stopsIn(dom.parentOf(control)).length)
    .filter((control) => !marksOf(control).some((mark) => reached(document).has(mark)));
}

// `click-only` has the elements that listen themselves and look clickable. `selectors` are those that jQuery delegates to.
rule(
  "click-scripted",
  (
    { review },
    /** @type {number[]} */ clicked,
    /** @type {string[]} */ selectors,
    /** @type {boolean} */ pageListens,
  ) => {
    dom.read();
    const listening = new Set(clicked.map(elementOf));
    const pointsHere = (/** @type {HTMLElement} */ each) =>
      style(each).cursor === "pointer" && dom.parentOf(each) && style(dom.parentOf(each)).cursor !== "pointer";
    const delegated =
      pageListens || listening.size
        ? dom.elements.filter(
            (each) => pointsHere(each) && (pageListens || dom.nearest(each, (other) => listening.has(other))),
          )
        : [];
    const targets = new Set([...listening, ...selectors.flatMap(sheets.matching), ...delegated]);
    const names = dom.memo(() => new Set(semantics.tabStops().map((stop) => semantics.linkNameOf(stop).toLowerCase())));
    const known = [...listening].filter((each) => style(each).cursor === "pointer" || each.hasAttribute("onclick"));
    const knownLabels = dom.memo(
      () => new Set(known.map((each) => layout.visibleText(each).toLowerCase()).filter(Boolean)),
    );
    for (const target of targets) {
      if (
        known.includes(target) ||
        target.matches("input, textarea, video, audio, form, dialog, [role=button], [role=link], [role=dialog]")
      )
        continue;
      if (
        !isVisible(target) ||
        managedAround(target) ||
        semantics.disabledBy(target) ||
        dom.nearest(target, isTabbable) ||
        stopsIn(target).length
      )
        continue;
      const label = layout.visibleText(target).toLowerCase();
      if (
        (!label && !showsAnything(target)) ||
        label.length > 80 ||
        names(document).has(label) ||
        knownLabels(document).has(label) ||
        layout.shareOfViewport(layout.boxOf(target)) > 0.2
      )
        continue;
      review(
        target,
        "A script seems to handle clicks here, but the Tab key does not reach it. Check that the keyboard can do the same.",
      );
    }
    const skipped = skippedByTab();
    for (const control of skipped)
      review(control, "`tabindex` takes the control out of the Tab order, and no other control seems to do the same.", {
        group: "skipped",
      });
    return targets.size + skipped.length;
  },
);

/** Pairs of an element and the hidden words that a style rule shows while the mouse is on it. */
function shownByStyle() {
  const shows = (/** @type {CSSStyleDeclaration} */ { display, visibility, opacity, left }) =>
    (display && display !== "none") || visibility === "visible" || opacity === "1" || /^(0px|auto|100%)$/.test(left);
  const selectors = sheets
    .rules()
    .filter((each) => each.selectorText.includes(":hover") && shows(each.style))
    .flatMap(sheets.selectorsOf);
  const pairs = selectors.flatMap((selector) => {
    const trigger = /^(.*?):hover[^\s>+~]*[\s>+~]+\S/.exec(selector)?.[1];
    const hidden =
      trigger &&
      sheets.matching(selector.replaceAll(":hover", "")).find((each) => hasWords(each) && !layout.visibleText(each));
    if (!hidden) return [];
    const owner = sheets
      .matching(trigger)
      .findLast((each) => each !== hidden && (dom.holds(each, hidden) || each.nextElementSibling === hidden));
    return owner && isVisible(owner) ? [[owner, hidden]] : [];
  });
  return pairs.slice(0, MAX_HOVER_RULES);
}

/** @param {HTMLElement} stop @param {HTMLElement} hidden */
async function showsOnFocus(stop, hidden) {
  stop.focus({ preventScroll: true });
  await preflight.afterFrames(1);
  dom.finishAnimations();
  dom.forget();
  const shows = Boolean(layout.visibleText(hidden));
  stop.blur();
  dom.forget();
  return shows;
}

rule("hover-only", async ({ review }, /** @type {number[]} */ hovered, /** @type {number[]} */ otherwise) => {
  dom.read();
  const hasOtherWay = new Set(otherwise.map(elementOf));
  const byScript = hovered
    .map(elementOf)
    .filter(isVisible)
    .slice(0, MAX_HOVER_RULES)
    .flatMap((owner) => {
      const near = /** @type {HTMLElement[]} */ ([...owner.children, owner.nextElementSibling].filter(Boolean));
      const hidden = near.find(
        (each) => !each.matches("script, style, template") && hasWords(each) && !layout.isRendered(each),
      );
      return hidden ? [[owner, hidden]] : [];
    });
  const pairs = [...shownByStyle(), ...byScript];
  for (const [owner, hidden] of pairs) {
    const stops = stopsIn(owner).slice(0, 3);
    // A button may open it on a key press, which only exploring can try.
    if (
      stops.some(
        (stop) =>
          hasOtherWay.has(stop) ||
          hasOtherWay.has(owner) ||
          stop.matches("button, summary, [aria-expanded], [aria-haspopup]"),
      )
    )
      continue;
    let shows = false;
    for (const stop of stops) shows ||= await showsOnFocus(stop, hidden);
    if (!shows)
      review(
        owner,
        "Hidden content seems to show when the mouse is here, but not on keyboard focus. Check for another way to it.",
      );
  }
  return pairs.length;
});

rule("focus-idle", ({ review }, /** @type {number[]} */ handled) => {
  dom.read();
  const listening = new Set(handled.map(elementOf));
  const stops = dom
    .query(
      ":is(p, div, span, li, td, img, h1, h2, h3, h4, h5, h6)[tabindex]:not([role], [contenteditable], [aria-describedby], [aria-label], [title])",
    )
    .filter(isTabbable);
  for (const stop of stops) {
    const mayScroll = Object.values(layout.overflowOf(stop) ?? {}).some(layout.scrolls);
    if (mayScroll || !isVisible(stop) || style(stop).cursor === "pointer" || listening.has(stop) || managedAround(stop))
      continue;
    if ([...stop.children].some((child) => hasWords(child) && !layout.isRendered(child))) continue;
    review(stop, "The Tab key stops here, but the element has no role and seems to do nothing.");
  }
  return stops.length;
});

rule("control-role", ({ review }, /** @type {number[]} */ clicked) => {
  dom.read();
  const plain = clicked
    .map(elementOf)
    .filter((each) => each.matches(":is(div, span, img, li, p, i):not([role], [contenteditable])") && isTabbable(each));
  for (const control of plain.filter((each) => isVisible(each) && stopsIn(each).length === 1))
    review(
      control,
      "The element takes focus and responds to a click, but has no role, so a screen reader does not call it a control.",
    );
  return clicked.length;
});
