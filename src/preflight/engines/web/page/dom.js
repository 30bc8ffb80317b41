// The page as it is composed for display: shadow trees in place, and slots filled.

const TEXTLESS = new Set(["script", "style", "noscript", "template", "title", "textarea", "option", "iframe", "desc"]);
const memories = [];
let parents = new Map();
let positions = new Map();

/** Remembers a function of one node until the page is read again. */
function memo(compute) {
  const cache = new Map();
  memories.push(cache);
  return (node) => {
    let value = cache.get(node);
    if (value === undefined) cache.set(node, (value = compute(node)));
    return value;
  };
}

/** Call this after scrolling, resizing or restyling. */
const forget = () => memories.forEach((cache) => cache.clear());

function childrenOf(node) {
  const assigned = node.localName === "slot" ? node.assignedNodes?.() : null;
  if (assigned?.length) return assigned;
  const children = [];
  for (let child = (node.shadowRoot ?? node).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** Lists the elements and texts of `scope`, in order. */
function read(scope = document.documentElement) {
  forget();
  parents = new Map();
  positions = new Map();
  Object.assign(dom, { scope, elements: [], texts: [], roots: [document] });
  const pending = [document.documentElement];
  while (pending.length) {
    const element = pending.pop();
    if (element.nodeType === Node.TEXT_NODE) {
      dom.texts.push(element);
      continue;
    }
    positions.set(element, dom.elements.push(element) - 1);
    if (element.shadowRoot) dom.roots.push(element.shadowRoot);
    const holdsText = !TEXTLESS.has(element.localName);
    for (const child of childrenOf(element).reverse()) {
      const type = child.nodeType;
      if (type === Node.ELEMENT_NODE || (type === Node.TEXT_NODE && holdsText && /\S/.test(child.data))) {
        parents.set(child, element);
        pending.push(child);
      }
    }
  }
  if (!isWholePage()) {
    dom.elements = dom.elements.filter((element) => holds(scope, element));
    dom.texts = dom.texts.filter((text) => holds(scope, text));
  }
}

const isWholePage = () => dom.scope === document.documentElement;
const parentOf = (node) => parents.get(node) ?? node.parentElement ?? node.parentNode?.host ?? null;
const positionOf = (element) => positions.get(element) ?? positions.size;

/** The node itself or its nearest ancestor that passes the test. */
function nearest(node, test) {
  while (node && !test(node)) node = parentOf(node);
  return node;
}

const holds = (outer, inner) => nearest(inner, (node) => node === outer) !== null;

/** Makes a remembering function that finds the nearest element, from a given one up, that matches. */
function within(selector) {
  const find = memo((element) => (element.matches(selector) ? element : parentOf(element) && find(parentOf(element))));
  return find;
}

function query(selector) {
  let found = dom.roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  if (dom.roots.length > 1) {
    found = found.filter((element) => positions.has(element)).sort((a, b) => positionOf(a) - positionOf(b));
  }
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
  forget,
  read,
  isWholePage,
  childrenOf,
  parentOf,
  positionOf,
  nearest,
  holds,
  within,
  query,
  referredBy,
  attributesOf,
  altering,
  restore,
  keep: () => authored.clear(),
  addStyles,
  styleRules,
  animations,
  finishAnimations,
  collapse: (text) => (text ?? "").replace(/\s+/g, " ").trim(),
};
preflight.dom = dom;
