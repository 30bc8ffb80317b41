// The page's side of probes/keyboard.py, which presses the keys.

const { dom, layout, semantics, ref, element: elementOf } = preflight;
const { focused, nameOf } = semantics;

const WAY_OUT =
  /\b(close|cancel|dismiss|accept|agree|reject|ok|done|exit|leave|help|how to|schließen|fermer|cerrar)\b|^[x×✕]$/i;
const ADVISED_KEYS =
  /\b((?:(?:ctrl|control|alt|shift)\s*[+-]\s*)+)([a-z0-9]|f\d{1,2}|tab|esc(?:ape)?)\b|\bpress (?:the )?(f\d{1,2}|[a-z])(?: key)? to (?:exit|leave)/gi;
const SKIP_WORDS = /\b(skip|jump|springe|zum inhalt|aller au|saltar|ir al|naar)\b/i;
const dialogAround = dom.within(semantics.DIALOG);

let leftPage = false;
addEventListener("blur", (event) => (leftPage ||= event.relatedTarget === null && event.target !== window), true);

/** Where focus is, and whether it was out of the document since the last call, if only for a moment. */
function whereIsFocus() {
  const element = focused();
  const left = leftPage;
  leftPage = false;
  // Fields for dates and players have several stops inside, and a plug-in or unentered frame any number.
  const inner = element?.matches("iframe, frame, object, embed")
    ? 40
    : element?.matches("input, audio, video")
      ? 10
      : 0;
  return { ref: element && ref(element), left, inner };
}

function startAt(stop) {
  elementOf(stop).focus({ preventScroll: true });
  leftPage = false;
}

function stops() {
  dom.read();
  return semantics.tabStops().map(ref);
}

/** The first stop at or inside each element, and how many there are. */
function stopsIn(refs) {
  const owners = new Map(refs.map((each) => [elementOf(each), []]));
  for (const stop of semantics.tabStops()) {
    for (let next = stop; next; next = dom.parentOf(next)) owners.get(next)?.push(stop);
  }
  return [...owners.values()].filter((inside) => inside.length).map((inside) => [ref(inside[0]), inside.length]);
}

/** Key combinations that the page's text names, each as its modifiers and its key. */
const advisedKeys = () =>
  [...(document.body?.innerText ?? "").matchAll(ADVISED_KEYS)]
    .map(([, held, key, alone]) => [held?.toLowerCase().match(/[a-z]+/g) ?? [], key ?? alone])
    .slice(0, 6);

/** Whether the stops include a control that may let the user out. In a dialog that is the expected way. */
function wayOut(refs) {
  const elements = refs.map(elementOf);
  const hasControl = elements.some((element) => WAY_OUT.test(nameOf(element)));
  return elements.every(dialogAround) ? (hasControl ? "certain" : "possible") : hasControl ? "possible" : null;
}

/** Links among the first stops that offer to skip, and stay on the page. */
const skipLinks = () =>
  semantics
    .tabStops()
    .slice(0, 5)
    .filter((stop) => stop.matches("a") && semantics.fragmentOf(stop) && SKIP_WORDS.test(nameOf(stop)))
    .map(ref);

/** After Enter and Tab on a skip link: did focus only go on to the next stop, although it should have passed others? */
function skippedNothing(link) {
  const all = semantics.tabStops();
  const next = all[all.indexOf(elementOf(link)) + 1];
  const target = semantics.anchorNamed(semantics.fragmentOf(elementOf(link)));
  const isThere = target && layout.isRendered(target) && next && dom.positionOf(next) >= dom.positionOf(target);
  return Boolean(next) && focused() === next && !isThere;
}

function hasOtherBypass() {
  return dom.query(`main, [role=main], ${semantics.HEADING}`).some(semantics.isExposed);
}

/** -1 for what stands for the whole page, and null for a node of another document. */
function refOfListener(node) {
  if ([document, document.documentElement, document.body].includes(node)) return -1;
  // A link has a `host` too, which is its address's.
  const element = node instanceof ShadowRoot ? node.host : node;
  return node.ownerDocument === document && element.matches ? ref(element) : null;
}

preflight.keyboard = {
  refOfListener,
  whereIsFocus,
  startAt,
  stops,
  stopsIn,
  advisedKeys,
  wayOut,
  skipLinks,
  skippedNothing,
  hasOtherBypass,
};
