// Dialogs and cookie walls that hide the page.

const { dom, layout, semantics } = preflight;
const { query, holds, parentOf, nearest } = dom;

const DIALOG = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const isFixed = (element) => layout.position(element) === "fixed";
const floats = (element) => isFixed(element) || layout.position(element) === "absolute";
const fillsScreen = (element) => layout.shareOfViewport(layout.boxOf(element)) > 0.9;

/** A fixed layer over the whole screen that takes every click. */
function veil() {
  const corners = [0.03, 0.97].flatMap((x) =>
    [0.03, 0.97].map((y) => layout.elementAt(x * innerWidth, y * innerHeight)),
  );
  const layers = corners.map((element) => nearest(element, (other) => isFixed(other) && fillsScreen(other)));
  return layers.find((layer) => layer && layers.filter((other) => other === layer).length >= 2) ?? null;
}

/** The branches beside a dialog that its script has hidden from assistive technology. */
function silenced(dialog) {
  const found = [];
  for (let branch = dialog; parentOf(branch); branch = parentOf(branch)) {
    found.push(
      ...dom
        .childrenOf(parentOf(branch))
        .filter((other) => other !== branch && other.matches?.("[aria-hidden=true], [inert]")),
    );
  }
  // A hidden ornament beside a banner is not the page.
  const outside = dom.texts.filter((text) => !holds(dialog, text) && layout.isVisible(text));
  const hidden = outside.filter((text) => found.some((branch) => holds(branch, text)));
  return hidden.length * 2 > outside.length ? found.filter(layout.isVisible) : [];
}

/** An application's own frame is fixed and fills the screen too, but has no page under it. */
function coversText(layer) {
  return dom.texts.some((text) => {
    if (holds(layer, text) || !layout.isVisible(text)) return false;
    const onTop = layout.elementAt(...layout.centreOf(layout.linesOf(text)[0]));
    return onTop !== null && holds(layer, onTop);
  });
}

const hasPageIn = (layer, dialog) =>
  dom.texts.some((text) => holds(layer, text) && !holds(dialog, text) && layout.isVisible(text));

let wall = null;

/** The element that holds the dialog, if one hides the page. */
function findWall() {
  dom.finishAnimations();
  dom.read();
  const layer = veil();
  let dialog = query("dialog:modal").at(-1);
  dialog ??= query(DIALOG).findLast((element) => {
    if (!layout.isVisible(element) || !nearest(element, floats)) return false;
    if (silenced(element).length) return true;
    return layer !== null && (coversText(layer) || (holds(layer, element) && !hasPageIn(layer, element)));
  });
  if (!dialog && layer && coversText(layer)) {
    const middle = nearest(layout.elementAt(innerWidth / 2, innerHeight / 2), isFixed);
    const isOnTop = (control) => holds(control, layout.elementAt(...layout.centreOf(layout.boxOf(control))));
    dialog = nearest(semantics.tabStops().findLast(isOnTop) ?? null, isFixed) ?? middle ?? layer;
  }
  wall = dialog ? { dialog, layer } : null;
  return wall && preflight.ref(dialog);
}

/** Nothing is clicked, so no consent is given. */
function lift() {
  const { dialog, layer } = wall;
  dom.read();
  const lifted = layer && (coversText(layer) || !hasPageIn(layer, dialog)) ? [dialog, layer] : [dialog];
  for (const branch of silenced(dialog)) {
    dom.altering(branch).removeAttribute("aria-hidden");
    branch.removeAttribute("inert");
  }
  if (dialog.localName === "dialog") dialog.close();
  for (const element of lifted) dom.altering(element).style.setProperty("display", "none", "important");
  for (const element of [document.documentElement, document.body].filter(Boolean)) {
    const { overflowY, position } = getComputedStyle(element);
    if (layout.cuts(overflowY)) dom.altering(element).style.setProperty("overflow", "visible", "important");
    if (position === "fixed") dom.altering(element).style.setProperty("position", "static", "important");
  }
}

preflight.modal = { find: findWall, lift };
