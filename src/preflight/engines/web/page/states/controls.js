// @ts-check
// The controls that may open something, and where focus is.

const { dom, layout, semantics, ref } = preflight;

const DECLARED = `summary, [aria-expanded], [aria-haspopup]:not([aria-haspopup=false]), [role=tab], [popovertarget],
  [commandfor], [data-toggle], [data-bs-toggle]`;
const PLAIN = `button, input[type=button], [role=button], [role=menuitem], [onclick], a[href="#"], a[href^="javascript:" i]`;
const NATIVE = "button, input, summary";
const NEVER = "a[href]:not([href^='#'], [href^='javascript:' i]), [type=reset], [type=file], [role=option], select, textarea, label, video";
const SIGN_OUT = new RegExp(`\\b(${semantics.SIGN_OUT})`, "i");
const CLOSES = /^\W*(close|cancel|dismiss|ok|done|no\b|not now|got it|schlie|abbrechen|fermer|annuler|cerrar|cancelar)|^[×✕✖x]$/i;
const MOST_IN_A_LIST = 3;
const MOST_OF_A_KIND = 12;

/** @param {number} number @returns {HTMLElement} */
const elementOf = (number) => preflight.element(number);

/** @param {number[] | null} scopes @param {Element} element */
const isIn = (scopes, element) => !scopes || scopes.some((scope) => dom.holds(elementOf(scope), element));

/** What a person would call it. @param {Element} element @returns {string} */
function labelOf(element) {
  const labels = [...dom.referredBy(element, "aria-labelledby"), ...semantics.labelsOf(element)];
  const own = element.matches("select, textarea") ? "" : /** @type {HTMLElement} */ (element).innerText;
  const attributes = ["placeholder", "title", "alt"].map((name) => element.getAttribute(name));
  const value = element.matches("[type=submit], [type=button]") ? element.getAttribute("value") : "";
  const inner = element.querySelector("img[alt], svg title");
  const names = [element.ariaLabel, labels.map((label) => label.textContent).join(" "), own, value, ...attributes];
  const label = dom.collapse([...names, inner?.getAttribute("alt") ?? inner?.textContent].find((name) => name?.trim()));
  return label.length > 80 ? `${label.slice(0, 80)}…` : label;
}

/** @param {Element} element */
const sendsForm = (element) => /** @type {HTMLButtonElement} */ (element).type === "submit" && element.closest("form");

/** Something that looks clickable and is no control at all. @param {Element} element */
function isImprovised(element) {
  const parent = dom.parentOf(element);
  if (layout.style(element).cursor !== "pointer" || !parent || layout.style(parent).cursor === "pointer") return false;
  return !element.closest(`${semantics.FOCUSABLE}, label, ${PLAIN}`.replace(/, \[tabindex\]/, "")) && !element.querySelector(semantics.FOCUSABLE);
}

/** The links in the content whose clicks a script listens to. @type {Set<Element>} */
let scripted = new Set();

/** @param {Element} element */
function mayOpen(element) {
  if (scripted.has(element)) return layout.isVisible(element) && semantics.isExposed(element);
  const declared = element.matches(DECLARED);
  if (!(declared || (element.matches(PLAIN) && !sendsForm(element)) || isImprovised(element))) return false;
  const isLink = element.matches(NEVER) && !(declared && element.matches("a"));
  const isField = element.matches(semantics.TEXT_FIELD) && !declared;
  const isChosen = element.matches("[role=tab][aria-selected=true], details[open] > summary");
  return !isLink && !isField && !isChosen && layout.isVisible(element) && !semantics.disabledBy(element) && semantics.isExposed(element);
}

/** Without the names that mark a state or that a library makes up. @param {Element} element */
const kindOf = (element) =>
  [element.localName, element.role, ...[...element.classList].filter((name) => !/\d|active|open|show|collapsed|expanded|selected|focus/i.test(name))].join(" ");

/** @param {number[] | null} scopes */
function controlsIn(scopes) {
  dom.read();
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @param {string} key */
  const next = (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) ?? 0;
  /** @type {HTMLElement[]} */
  const found = dom.elements.filter((/** @type {Element} */ each) => isIn(scopes, each) && mayOpen(each));
  return found
    .filter((element) => !found.some((inner) => inner !== element && element.contains(inner)))
    .map((element) => ({ element, name: labelOf(element), kind: kindOf(element) }))
    .filter(({ name, element }) => !SIGN_OUT.test(name) && !(scopes && (CLOSES.test(name) || element.matches("[data-bs-dismiss]"))))
    .map(({ element, name, kind }) => {
      const inList = element.closest("tr, li, article") && !element.matches("summary, [role=tab], [role=menuitem], [aria-controls], nav *");
      const twin = next(`${kind}|${name}`);
      const repeats = next(`${kind}|${Boolean(inList)}`) > (inList ? MOST_IN_A_LIST : MOST_OF_A_KIND) && Boolean(inList || element.matches(DECLARED));
      return { element, name, key: `${kind}|${name}|${twin}`, repeats: repeats || twin > MOST_IN_A_LIST };
    });
}

/** @param {Element} element */
function expandedOf(element) {
  const value = element.getAttribute("aria-expanded");
  return element.isConnected && (value === "true" || value === "false") ? value === "true" : null;
}

/** @param {number} scope @returns {HTMLElement[]} */
function tabStopsIn(scope) {
  dom.read();
  return semantics.tabStops().filter((/** @type {Element} */ stop) => isIn([scope], stop) && layout.isVisible(stop));
}

/** A dialog's container often takes focus in its place. @param {number} scope */
function focusIsIn(scope) {
  const focused = semantics.focused();
  return focused !== null && (isIn([scope], focused) || dom.holds(focused, elementOf(scope)));
}

preflight.controls = {
  labelOf,
  kindOf,
  isIn,
  /** @param {number[]} listening */
  noteListeners(listening) {
    const links = listening.map(elementOf).filter((each) => each.matches("a[href]") && !each.matches(`${DECLARED}, ${PLAIN}`) && !each.closest("nav"));
    scripted = new Set([...Map.groupBy(links, kindOf).values()].flatMap((alike) => alike.slice(0, MOST_IN_A_LIST)));
    // Where the script only counts clicks, the link must not lead away.
    addEventListener("click", (event) => event.composedPath().some((each) => each instanceof Element && scripted.has(each) && each.matches(NEVER)) && event.preventDefault());
  },
  /** @param {number[] | null} scopes */
  list: (scopes) =>
    controlsIn(scopes).map(({ element, name, key, repeats }) => ({
      key,
      repeats,
      name: name || "a control with no name",
      role: element.role,
      inTemplate: !scopes && element.closest("header, nav, footer, aside") !== null && !element.closest("main"),
      native: element.matches(NATIVE) || scripted.has(element),
      custom: element.role === "button" && !element.matches(`${NATIVE}, a[href]`),
      focusable: semantics.isFocusable(element),
      popup: element.matches("[aria-haspopup]:not([aria-haspopup=false]), [role=combobox]"),
      expanded: expandedOf(element),
      // A row, an icon beside a control or a member of a composite may well have a keyboard equivalent.
      doubtful:
        element.closest("tr, [role=menu], [role=listbox], [role=tree], [role=grid], [role=toolbar], [role=application]") !== null ||
        element.matches("input, [tabindex='-1']:not([role=tab])") ||
        (!name && !semantics.isFocusable(element)),
    })),
  /** @param {string} key @param {number[] | null} scopes */
  find(key, scopes) {
    const found = controlsIn(scopes).find((each) => each.key === key);
    return found ? ref(found.element) : null;
  },
  /** @param {number} number */
  focus: (number) => elementOf(number).focus(),
  /** Where a click reaches it, or null if something covers it. @param {number} number */
  pointOn(number) {
    const element = elementOf(number);
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    const labels = /** @type {HTMLInputElement} */ (element).labels ?? [];
    for (const box of [element, ...labels].flatMap((each) => [...each.getClientRects()])) {
      const point = [(box.left + box.right) / 2, Math.min((box.top + box.bottom) / 2, innerHeight - 1)];
      const hit = layout.elementAt(...point);
      if (hit && [element, ...labels].some((each) => dom.holds(each, hit))) return point;
    }
    return null;
  },
  /** @param {number} number */
  expanded: (number) => expandedOf(elementOf(number)),
  /** Neither its role, its state nor a new name tells that it has opened something. @param {number} number @param {string} name */
  isMute: (number, name) =>
    elementOf(number).matches("button, a, [role=button]") &&
    !elementOf(number).matches("[aria-expanded], [aria-pressed], [aria-checked], [role=tab], [popovertarget], [commandfor]") &&
    labelOf(elementOf(number)) === name,
  /** @param {number} scope */
  tabStopsIn: (scope) => tabStopsIn(scope).length,
  /** @param {number} scope */
  hasButton: (scope) => tabStopsIn(scope).some((stop) => stop.matches(`${PLAIN}, a, [type=submit]`)),
  /** @param {number[]} scopes */
  closerIn(scopes) {
    const buttons = scopes.flatMap(tabStopsIn).filter((stop) => stop.matches(PLAIN));
    const closer = buttons.find((each) => CLOSES.test(labelOf(each)) || /close|dismiss/i.test(each.outerHTML.slice(0, 300)));
    return closer ? ref(closer) : null;
  },
  focusIsIn,
  /** @param {number} scope */
  focusInside: (scope) => void (focusIsIn(scope) || tabStopsIn(scope)[0]?.focus()),
  /** @param {number} scope */
  focusIsBehind(scope) {
    dom.read();
    return semantics.focused() !== null && !focusIsIn(scope) && layout.isVisible(semantics.focused());
  },
  /** Only an opener that is still there can take it back. @param {number} opener */
  focusIsLost(opener) {
    dom.read();
    const focused = semantics.focused();
    return elementOf(opener).isConnected && layout.isVisible(elementOf(opener)) && !(focused && layout.isVisible(focused));
  },
  /** @param {number} opener */
  focusIsBeside(opener) {
    dom.read();
    const stops = semantics.tabStops();
    const [from, to] = [elementOf(opener), semantics.focused()].map((each) => stops.indexOf(each));
    // After the last control, the Tab key leaves the page.
    return to === from || to === from + 1 || (to < 0 && from === stops.length - 1);
  },
  /** @param {number} tab */
  focusIsOnOtherTab: (tab) => semantics.focused() !== elementOf(tab) && semantics.focused()?.role === "tab",
};
