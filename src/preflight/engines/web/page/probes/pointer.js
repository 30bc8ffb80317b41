// What only a mouse can reach or reveal.

const { dom, layout, semantics, ref, element: elementOf } = preflight;
const { style, boxOf, isVisible } = layout;
const { isTabbable, explicitRole } = semantics;

const STANDALONE_ROLE = /^(button|link|checkbox|switch)$/;
const NATIVE =
  "a[href], button, input, select, textarea, summary, label, option, video, audio, details, dialog, form, html, body";
const inComposite =
  dom.within(`[aria-activedescendant], [role=menu], [role=menubar], [role=listbox], [role=tablist], [role=tree],
  [role=grid], [role=treegrid], [role=radiogroup], [role=toolbar], [role=application]`);
const inNative = dom.within("a[href], button, label, summary");

/** `clicked` and `keyed` are the elements that listen for clicks and for keys. */
preflight.rule("click-only", ({ fail, review }, clicked, keyed, pageHearsKeys) => {
  dom.read();
  const stops = semantics.tabStops();
  const holdsStop = new Set();
  for (const stop of stops)
    for (let next = stop; next && !holdsStop.has(next); next = dom.parentOf(next)) holdsStop.add(next);
  const hearsKeys = new Set(keyed.map(elementOf));
  const names = dom.memo(() => new Set(stops.map((stop) => semantics.linkNameOf(stop).toLowerCase())));
  const targets = new Set([...clicked.map(elementOf), ...dom.query("[role=button], [role=link]")]);

  for (const element of targets) {
    if (
      element.matches(NATIVE) ||
      !isVisible(element) ||
      semantics.disabledBy(element) ||
      inComposite(element) ||
      inNative(element)
    )
      continue;
    const hasRole = STANDALONE_ROLE.test(explicitRole(element));
    const listens = clicked.includes(ref(element));
    if (isTabbable(element)) {
      if (hasRole && listens && !pageHearsKeys && !dom.nearest(element, (other) => hearsKeys.has(other))) {
        fail(element, "The control takes focus and responds to a click, but no script listens for Enter or Space.");
      }
      continue;
    }
    const looksClickable = hasRole || style(element).cursor === "pointer" || element.hasAttribute("onclick");
    if (
      !looksClickable ||
      holdsStop.has(element) ||
      dom.nearest(element, isTabbable) ||
      layout.shareOfViewport(boxOf(element)) > 0.5
    )
      continue;
    const label = (layout.visibleText(element) || element.ariaLabel || "").toLowerCase();
    if (label && names(document).has(label)) continue;
    const besideStop = [element.previousElementSibling, element.nextElementSibling].some(
      (other) => other && isTabbable(other),
    );
    const isLabelled = /\p{L}{2}/u.test(label) && label.length <= 40 && !label.includes("\n");
    const message = "The element responds to a click, but the Tab key does not reach it.";
    if (listens && isLabelled && !besideStop && !element.hasAttribute("tabindex") && !element.closest("tr"))
      fail(element, message);
    else
      review(
        element,
        `${listens ? message : "The element has the role of a control, but the Tab key does not reach it."} Check that the keyboard can do the same in another way.`,
      );
  }
  return targets.size;
});

const REVEALING = ["display", "visibility", "opacity", "left", "top", "transform", "maxHeight"];
const floats = (element) => layout.position(element) === "absolute" || layout.position(element) === "fixed";

/** The part of a selector up to `:hover`, where the rule shows something other than the hovered element. */
function triggersIn(rule) {
  if (!rule.selectorText?.includes(":hover") || !REVEALING.some((name) => rule.style[name])) return [];
  return preflight.sheets.selectorsOf(rule).flatMap((selector) => {
    const trigger = /^(.*?):hover[^\s>+~]*[\s>+~]+\S/.exec(selector)?.[1];
    try {
      const shown = trigger ? dom.query(selector.replaceAll(":hover", "")).slice(0, 3).filter(floats) : [];
      // In a menu, only some of the items have one of their own.
      const opens = (each) => shown.some((part) => each !== part && (dom.holds(each, part) || each.nextElementSibling === part));
      const visible = shown.length ? dom.query(trigger).filter(isVisible) : [];
      return visible.findLast(opens) ?? visible.slice(0, 1);
    } catch {
      return []; // A nested rule, or a comma inside brackets, left half a selector.
    }
  });
}

/** One element of each kind that may show something when the mouse is on it. */
function hoverTriggers(listening) {
  dom.read();
  const described = dom
    .query("[aria-describedby]")
    .filter((element) => dom.referredBy(element, "aria-describedby").some((tip) => tip.matches("[role=tooltip]")));
  const all = [...described, ...dom.styleRules().rules.flatMap(triggersIn), ...listening.map(elementOf)];
  const small = all.filter((element) => isVisible(element) && layout.heightOf(boxOf(element)) < 200);
  const kindOf = (element) => `${element.localName}.${element.getAttribute("class")} ${element.childElementCount}`;
  return [...Map.groupBy(small, kindOf).values()].map(([first]) => ref(first));
}

const shownFloats = () => dom.elements.filter((element) => floats(element) && isVisible(element));
let before = new Set();
let popup = null;

/** Gives the point at which to put the mouse. */
function approach(trigger) {
  layout.scrollToCentre(elementOf(trigger));
  dom.finishAnimations();
  before = new Set(shownFloats());
  return layout.centreOf(layout.linesOf(elementOf(trigger))[0] ?? layout.screenBox());
}

function isMenu(element) {
  const items = [...element.querySelectorAll("a[href], [role=menuitem]")].filter(isVisible);
  const linked = items.map((item) => dom.collapse(item.textContent)).join("");
  return items.length > 1 && linked.length * 2 > layout.visibleText(element).length;
}

/** What has appeared: its middle, and whether it covers other text. */
function findPopup(trigger) {
  dom.finishAnimations();
  dom.read();
  const from = boxOf(elementOf(trigger));
  popup = shownFloats().find(
    (element) =>
      !before.has(element) && /\p{L}{2}/u.test(layout.visibleText(element)) && !layout.contains(from, boxOf(element)),
  );
  if (!popup) return null;
  const box = layout.intersect(boxOf(popup), layout.screenBox());
  const isCovered = (text) =>
    !dom.holds(popup, text) &&
    !dom.holds(elementOf(trigger), text) &&
    layout.linesOf(text).some((line) => layout.overlaps(line, box, 4)) &&
    isVisible(text);
  return { point: layout.centreOf(box), covers: dom.texts.some(isCovered), isMenu: isMenu(popup) };
}

function popupShows() {
  dom.finishAnimations();
  dom.forget();
  return popup.isConnected && isVisible(popup);
}

/** With the mouse away from it: why a screen reader cannot tell whether the menu that was shown is open, or null. */
async function hiddenState(trigger) {
  const owner = elementOf(trigger);
  const item = dom.holds(owner, popup) || !dom.holds(dom.parentOf(owner), popup) ? owner : dom.parentOf(owner);
  const controls = [item, ...item.querySelectorAll("*")].filter((each) => !dom.holds(popup, each));
  if (controls.some((each) => each.matches("summary, [popovertarget]"))) return null;
  const telling = controls.filter((each) => each.hasAttribute("aria-expanded"));
  if (!telling.length) return "absent";
  const stop = controls.find(isTabbable);
  if (!stop || popupShows()) return null;
  stop.focus({ preventScroll: true });
  await preflight.afterFrames(2);
  const isWrong = popupShows() && telling.every((each) => each.ariaExpanded !== "true");
  stop.blur();
  return isWrong ? "wrong" : null;
}

preflight.pointer = { hoverTriggers, approach, findPopup, popupShows, hiddenState };
