// Brings a document into the state in which it is judged.

const { dom, layout, semantics } = preflight;

const MAX_SCREENS = 30;
// Names that forms often give their controls, and that no rule reads from a form.
const FORM_OWN = new Set(["action", "method", "name", "target", "submit", "reset", "length", "encoding"]);

/** A control named `parentNode` hides its form's own property of that name, until it is taken out of the form. */
function unclobberForms(root) {
  const clobbers = (name) => name && name in HTMLFormElement.prototype && !FORM_OWN.has(name);
  for (const element of root.querySelectorAll("button, fieldset, input, object, output, select, textarea, form img")) {
    const names = ["name", "id"].filter((attribute) => clobbers(element.getAttribute(attribute)));
    if (element.localName === "img") names.forEach((name) => dom.altering(element).removeAttribute(name));
    else if (names.length) dom.altering(element).setAttribute("form", "");
  }
}

/** The browser lays out a section with `content-visibility: auto` only near the screen, so rules would miss its text. */
function drawDeferred() {
  for (const element of dom.elements) {
    if (layout.style(element).contentVisibility !== "auto") continue;
    const { style } = dom.altering(element);
    if (layout.style(element).contain === "none") style.setProperty("contain", "content");
    style.setProperty("content-visibility", "visible", "important");
  }
}

function start(wanted, refreshHeader) {
  Object.assign(preflight, { wanted, refreshHeader });
  unclobberForms(document);
  dom.read();
  dom.roots.slice(1).forEach(unclobberForms);
  drawDeferred();
  const lazy = dom.query("img[loading=lazy i], iframe[loading=lazy i]");
  for (const element of lazy) dom.altering(element).loading = "eager";
  return { charset: document.characterSet, url: location.href, type: document.contentType, lazy: lazy.length > 0 };
}

/** Shows one screen after another, so that what waits to be seen appears. False after the last. */
async function showScreen(number) {
  const last = number >= MAX_SCREENS || number * innerHeight >= document.documentElement.scrollHeight;
  scrollTo({ top: last ? 0 : number * innerHeight, behavior: "instant" });
  // Observers are told after the frame, so this waits for the one after it.
  await preflight.afterFrames(2);
  return !last;
}

/** Reads the page as it now is, and gives the frames that people can use. */
function read(scope) {
  dom.finishAnimations();
  dom.read(scope === null ? undefined : preflight.element(scope));
  const isUsed = (frame) => semantics.isExposed(frame) && !frame.matches("[width='0'], [height='0']");
  return dom.query("iframe, frame").filter(isUsed).map(preflight.ref);
}

preflight.prepare = {
  start,
  showScreen,
  isLongerThanShown: () => document.documentElement.scrollHeight > MAX_SCREENS * innerHeight,
  read,
  openRoot(root) {
    Object.defineProperty(root.host, "shadowRoot", { value: root, configurable: true });
  },
  isBlank() {
    dom.read();
    return (
      !dom.texts.some(layout.isVisible) &&
      !dom.query("img, svg, canvas, video, iframe, input, button").some(layout.isVisible)
    );
  },
};
