// @ts-check
// What an action has shown or hidden.

const { dom, layout, ref } = preflight;

const OBJECTS = "a[href], button, input, select, textarea, img, svg, iframe, video, [tabindex], [role]";
const { DIALOG } = preflight.semantics;
const MESSAGE = "[role=alert], [role=status], [aria-live], output, [class*=toast i], [class*=snackbar i]";
const STATES = ["aria-expanded", "aria-pressed", "aria-checked", "aria-selected"];
const MAX_SCOPES = 3;

/** @type {{shown: Map<Node, string>, trigger: Element, states: string, address: string}} */
let before;

/** @param {number} number @returns {HTMLElement} */
const elementOf = (number) => preflight.element(number);

/** The texts and objects that can be seen, each text with its words. */
function shownNow() {
  dom.read();
  /** @type {Node[]} */
  const nodes = [...dom.texts, ...dom.query(OBJECTS)].filter(layout.isVisible);
  return new Map(nodes.map((node) => [node, node.nodeValue ?? ""]));
}

/** @param {Element} element */
const statesOf = (element) => STATES.map((name) => element.getAttribute(name)).join();

/**
 * The largest boxes that hold new things and nothing that was there before.
 * @param {Node[]} fresh
 * @param {Node[]} old
 * @returns {Element[]}
 */
function boxesOf(fresh, old) {
  const taken = new Set([document.body, document.documentElement]);
  for (const node of old) for (let up = node; up && !taken.has(/** @type {any} */ (up)); up = dom.parentOf(up)) taken.add(/** @type {any} */ (up));
  const boxes = fresh.map((node) => {
    let box = node instanceof Element ? node : dom.parentOf(node);
    while (!taken.has(box) && !taken.has(dom.parentOf(box))) box = dom.parentOf(box);
    return box;
  });
  return [...new Set(boxes)].filter((box) => box !== document.body);
}

/** @param {Element[]} boxes */
function fewest(boxes) {
  if (boxes.length <= MAX_SCOPES) return boxes;
  const shared = dom.nearest(boxes[0], (/** @type {Element} */ outer) => boxes.every((box) => dom.holds(outer, box)));
  return shared.matches("html, body") ? boxes : [shared];
}

/** @param {Element} element */
const floats = (element) => /fixed|absolute/.test(layout.position(element));

/** @param {Element} dialog */
function isModal(dialog) {
  if (dialog.matches("[aria-modal=true], dialog:modal")) return true;
  const corner = layout.elementAt(2, innerHeight - 2);
  return Boolean(
    dom.nearest(
      corner,
      (/** @type {Element} */ each) =>
        layout.position(each) === "fixed" &&
        layout.shareOfViewport(layout.boxOf(each)) > 0.9 &&
        (!before.shown.has(each) || dom.holds(each, dialog)) &&
        !dom.holds(each, before.trigger),
    ),
  );
}

/** A dialog in all but its role: it floats on a backdrop that covers its opener. @param {Element} box */
function isOverlay(box) {
  const { trigger } = before;
  if (!trigger.isConnected || trigger.matches("[aria-expanded], [aria-haspopup], form") || !floats(box)) return false;
  const cover = layout.elementAt(...layout.centreOf(layout.boxOf(trigger)));
  return cover && !dom.holds(trigger, cover) && !dom.holds(cover, trigger) && isModal(box);
}

/** @param {Element} box @returns {Element[]} */
const selfAndInside = (box) => [box, ...box.querySelectorAll("*")];

preflight.changes = {
  /** @param {number} trigger */
  watch(trigger) {
    const element = elementOf(trigger);
    before = { shown: shownNow(), trigger: element, states: statesOf(element), address: location.href };
  },
  /** The texts that were not there, or said something else. */
  newTexts: () => [...shownNow()].filter(([node, words]) => words && before.shown.get(node) !== words).map(([node]) => node),
  since() {
    const now = shownNow();
    const { trigger } = before;
    /** @param {Node} node */
    const counts = (node) => {
      const element = node instanceof Element ? node : dom.parentOf(node);
      return element && !element.closest("[role=tooltip]") && (trigger.matches("form") || !dom.holds(trigger, node));
    };
    const fresh = [...now.keys()].filter((node) => !before.shown.has(node) && counts(node));
    const boxes = boxesOf(fresh, [...now.keys()].filter((node) => before.shown.has(node)));
    const inside = boxes.flatMap(selfAndInside);
    const declared = inside.find((each) => each.matches(DIALOG) && layout.isVisible(each));
    const dialog = declared ?? boxes.find(isOverlay);
    const hidden = [...before.shown.keys()].some((node) => !now.has(node) && !dom.holds(trigger, node));
    const words = boxes.map((box) => box.textContent).join(" ").split(/\s+/).length;
    const isMessage = boxes.some((box) => box.closest(MESSAGE)) || inside.some((each) => each.matches(MESSAGE));
    const reworded = [...now].some(([node, text]) => text && before.shown.has(node) && before.shown.get(node) !== text);
    return {
      acted: fresh.length > 0 || hidden || reworded || statesOf(trigger) !== before.states || location.href !== before.address,
      shown: fewest(boxes).map(ref),
      hidden,
      dialog: dialog ? ref(dialog) : null,
      modal: Boolean(dialog && isModal(dialog)),
      declared: Boolean(declared),
      message: !dialog && isMessage && words < 60,
      words,
      trigger: ref(trigger),
    };
  },
  /** @param {number[]} scopes */
  anyShown(scopes) {
    const boxes = scopes.map(elementOf).filter((box) => box.isConnected);
    return boxes.length > 0 && [...shownNow().keys()].some((node) => boxes.some((box) => dom.holds(box, node)));
  },
  /** Whether it lies over the page, as a menu or a dialog does. @param {number[]} scopes */
  floats: (scopes) =>
    scopes.map(elementOf).some((box) => floats(box) || [...box.children].some(floats) || box.querySelector(DIALOG) !== null),
  /** @param {number[]} scopes */
  takeAway(scopes) {
    for (const box of scopes.map(elementOf)) {
      if (box instanceof HTMLDialogElement) box.close();
      box.style.setProperty("display", "none", "important");
    }
  },
  /** True if any was running. */
  async skipAnimations() {
    /** @param {Animation} animation */
    const ends = (animation) =>
      animation.playState === "running" && Number.isFinite(animation.effect?.getComputedTiming().endTime);
    const running = document.getAnimations().filter((each) => ends(each) && each.playbackRate);
    running.forEach((each) => each.finish());
    if (running.length) await preflight.afterFrames(1);
    return running.length > 0;
  },
  /** Routers listen for this event. @param {string} address */
  returnTo(address) {
    history.replaceState(null, "", address);
    dispatchEvent(new PopStateEvent("popstate"));
    dispatchEvent(new HashChangeEvent("hashchange", { newURL: address }));
  },
};
