// The page as it is composed for display: shadow trees in place, and slots filled.

const TEXTLESS = new Set(["script", "style", "noscript", "template", "title", "textarea", "option", "iframe", "desc"]);
const { ELEMENT_NODE, TEXT_NODE } = Node;
let positions = new Map();

// What is known of a node is kept on it, which is far quicker than in maps. The page's scripts cannot see it there.
const [KNOWN, PARENT] = [Symbol("known"), Symbol("parent")];
// The first place in a node's list says which reading of the page it belongs to.
let [reading, placesTaken] = [0, 1];

/** Remembers a function of one node until the page is read again. */
function memo(compute) {
  let place = 0;
  return (node) => {
    let known = node[KNOWN];
    if (known === undefined || known[0] !== reading) (known = node[KNOWN] = new Array(32))[0] = reading;
    // Places go to the functions that are in use, so that the lists stay short.
    place ||= placesTaken++;
    const value = known[place];
    return value === undefined ? (known[place] = compute(node)) : value;
  };
}

/** Call this after scrolling, resizing or restyling. */
const forget = () => void reading++;

/** As `memo`, for a function of a text or of what may be null. */
function memoByValue(compute) {
  const caches = memo(() => new Map());
  return (key) => {
    const cache = caches(document);
    if (!cache.has(key)) cache.set(key, compute(key));
    return cache.get(key);
  };
}

function childrenOf(node) {
  const assigned = node.localName === "slot" ? node.assignedNodes?.() : null;
  if (assigned?.length) return assigned;
  const children = [];
  for (let child = (node.shadowRoot ?? node).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

let lists = { elements: [], texts: [], roots: [] };
let hasChanged = true;
// It is dropped at any change, until the page is read again.
let index = null;

function noteChanges(records) {
  if (records.length) index = null;
  hasChanged ||= records.some(({ type }) => type !== "attributes");
  if (hasChanged) changes.disconnect();
}
const changes = new MutationObserver(noteChanges);

/** Whether `lists` holds just the document's own nodes, as they are now. */
function isCurrent() {
  noteChanges(changes.takeRecords());
  return !hasChanged && lists.roots.length === 1;
}

function walk() {
  for (const node of [...lists.elements, ...lists.texts]) node[PARENT] = undefined;
  [positions, hasChanged, index] = [new Map(), false, null];
  const { elements, texts, roots } = (lists = { elements: [], texts: [], roots: [document] });
  changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  const pending = [document.documentElement];
  while (pending.length) {
    const element = pending.pop();
    const { localName } = element;
    if (localName === undefined) {
      texts.push(element);
      continue;
    }
    positions.set(element, elements.push(element) - 1);
    if (element.shadowRoot) roots.push(element.shadowRoot);
    const holdsText = !TEXTLESS.has(localName);
    const children = childrenOf(element);
    for (let at = children.length - 1; at >= 0; at--) {
      const child = children[at];
      const type = child.nodeType;
      if (type === ELEMENT_NODE || (type === TEXT_NODE && holdsText && child.data.trim())) {
        child[PARENT] = element;
        pending.push(child);
      }
    }
  }
}

/** Lists the elements and texts of `scope`, in order. */
function read(scope = document.documentElement) {
  forget();
  // No observer is told of a new shadow root.
  if (!isCurrent() || lists.elements.some((element) => element.shadowRoot)) walk();
  index ??= lists.roots.length === 1 ? new preflight.ElementIndex(lists.elements) : null;
  Object.assign(dom, { scope, ...lists });
  if (!isWholePage()) {
    dom.elements = dom.elements.filter((element) => holds(scope, element));
    dom.texts = dom.texts.filter((text) => holds(scope, text));
  }
}

const isWholePage = () => dom.scope === document.documentElement;
const parentOf = (node) => node[PARENT] ?? node.parentElement ?? node.parentNode?.host ?? null;
const positionOf = (element) => positions.get(element) ?? positions.size;

/** The node itself or its nearest ancestor that passes the test. */
function nearest(node, test) {
  while (node && !test(node)) node = parentOf(node);
  return node;
}

function holds(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner !== null;
}

/** Makes a remembering function that finds the nearest element, from a given one up, that matches. */
function within(selector) {
  const find = memo((element) => (element.matches(selector) ? element : parentOf(element) && find(parentOf(element))));
  return find;
}

function select(selector) {
  const found = [];
  for (const root of dom.roots) {
    // A list's iterator takes several times as long as its index.
    const list = root.querySelectorAll(selector);
    for (let at = 0, { length } = list; at < length; at++) found.push(list[at]);
  }
  if (dom.roots.length === 1) return found;
  return found.filter((element) => positions.has(element)).sort((a, b) => positionOf(a) - positionOf(b));
}

/** Null once the page has changed, and where it has shadow trees. */
const currentIndex = () => (isCurrent() ? index : null);

function query(selector) {
  const found = currentIndex()?.select(selector) ?? select(selector);
  return isWholePage() ? found : found.filter((element) => holds(dom.scope, element));
}

/** The elements that an attribute such as `aria-labelledby` names. */
const referredBy = (element, attribute) =>
  (element.getAttribute(attribute) ?? "")
    .split(/\s+/)
    .flatMap((id) => element.getRootNode().getElementById?.(id) ?? []);

const authored = new Map();

/** The attributes as the page had them, whatever the scan has changed. */
const attributesOf = (element) =>
  authored.get(element) ?? [...element.attributes].map(({ name, value }) => [name, value]);

/** Call this before changing an element's attributes. */
function altering(element) {
  authored.set(element, attributesOf(element));
  return element;
}

/** Puts back the attributes that the scan has changed, so that the page can go on being used. */
function restore() {
  for (const [element, attributes] of authored) {
    const before = new Map(attributes);
    for (const { name } of [...element.attributes]) if (!before.has(name)) element.removeAttribute(name);
    for (const [name, value] of before) if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  authored.clear();
}

/** Adds CSS to every tree, which no content security policy forbids. Gives the function that removes it. */
function addStyles(css) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  const { roots } = dom;
  for (const root of roots) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  return () => {
    for (const root of roots) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  };
}

/** Every rule of the page's style sheets, and whether a sheet from another origin could not be read. */
function styleRules() {
  const found = { rules: [], unreadable: false };
  const add = (owner) => {
    try {
      for (const rule of owner.cssRules ?? []) {
        found.rules.push(rule);
        add(rule.styleSheet ?? rule);
      }
    } catch {
      found.unreadable = true;
    }
  };
  new Set(dom.roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets])).forEach(add);
  return found;
}

const animations = () => dom.roots.flatMap((root) => root.getAnimations());

/** Skips to the end of fades and slides, so that nothing is judged halfway. */
function finishAnimations() {
  for (const animation of animations()) {
    const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
    if (ends && animation.playState === "running" && animation.playbackRate) animation.finish();
  }
}

const dom = {
  memo,
  memoByValue,
  forget,
  read,
  isWholePage,
  childrenOf,
  parentOf,
  positionOf,
  positions: () => positions,
  nearest,
  holds,
  within,
  query,
  currentIndex,
  referredBy,
  attributesOf,
  altering,
  restore,
  keep: () => authored.clear(),
  addStyles,
  styleRules,
  animations,
  finishAnimations,
  collapse: (text) => (text ?? "").replace(/\s{2,}|[^\S ]/g, " ").trim(),
};
preflight.dom = dom;
