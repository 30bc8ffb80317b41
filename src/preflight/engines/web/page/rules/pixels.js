// Shows text to pixels.py, a screenful at a time: as it is, left out, and as solid boxes of its own colour.
// Highlights do the repainting, so the page's elements and layout stay as they are.

const { dom, layout, contrast, colour } = preflight;

let waiting = [];
let shown = [];
let restore = () => {};

/** Those of a run that is only part of its text are picked by their number, since scrolling moves them. */
function ownLines({ nodes, picked }) {
  const lines = nodes.length === 1 ? layout.linesOf(nodes[0]) : nodes.flatMap(layout.linesOf);
  return picked ? lines.filter((_, index) => picked.has(index)) : lines;
}
const linesOf = (run) => ownLines(run).filter((line) => layout.exceeds(line, 1));
const edges = (box) => [box.left, box.top, box.right, box.bottom];

/** Scrolls to the next text, and gives it with all other waiting text on that screen. */
function nextScreen() {
  dom.forget();
  const isOnScreen = (run) =>
    linesOf(run).length && linesOf(run).every((line) => layout.contains(layout.screenBox(), line));
  const [lead, ...others] = waiting;
  if (!lead) return [];
  if (lead.retried || !isOnScreen(lead) || window !== top) layout.scrollToCentre(lead.element);
  dom.finishAnimations();
  shown = [lead, ...others.filter((run) => !run.retried && isOnScreen(run))];
  const taken = new Set(shown);
  waiting = waiting.filter((run) => !taken.has(run));
  return shown.map((run) => ({
    lines: linesOf(run)
      .map((line) => layout.intersect(line, layout.screenBox()))
      .filter((line) => layout.exceeds(line, 1))
      .map(edges),
    size: parseFloat(layout.style(run.element).fontSize),
  }));
}

/** `mode` is "background", "ink", or null for the page's own look. */
function paint(mode) {
  restore();
  restore = () => {};
  if (!mode) return;
  const inks = [...Map.groupBy(shown, (run) => run.ink)];
  const rangeOf = (node) =>
    new StaticRange({ startContainer: node, startOffset: 0, endContainer: node, endOffset: node.length });
  inks.forEach(([, runs], index) =>
    CSS.highlights.set(`preflight${index}`, new Highlight(...runs.flatMap((run) => run.nodes.map(rangeOf)))),
  );
  const removeStyles = dom.addStyles(
    inks
      .map(
        ([ink], index) =>
          `::highlight(preflight${index}) { color: transparent; background-color: ${mode === "ink" ? ink : "transparent"} }`,
      )
      .join("\n"),
  );
  restore = () => {
    removeStyles();
    inks.forEach((_, index) => CSS.highlights.delete(`preflight${index}`));
  };
}

const liesOn = (others, element) => others.some((other) => layout.overlaps(layout.boxOf(other), layout.boxOf(element)));

function showingAny(addresses) {
  const isNamedIn = (text) => addresses.some((address) => text?.includes(address));
  return addresses.length
    ? dom.elements.filter((element) => isNamedIn(element.currentSrc ?? colour.layerOf(element).image))
    : [];
}

/** Something pinned to the screen may have been in the way. */
function mayBeCovered(run) {
  const onTop = linesOf(run).map((line) => layout.elementAt(...layout.centreOf(line)));
  return (
    !run.retried &&
    onTop.some((element) => element && layout.pinOf(element) && layout.pinOf(element) !== layout.pinOf(run.element))
  );
}

/** Takes the measurement of each text on the screen: null where none of it shows. */
function judge(measurements, missingPictures) {
  const [videos, gaps] = [dom.query("video"), showingAny(missingPictures)];
  return shown.flatMap((run, index) => {
    const { element } = run;
    const found = measurements[index];
    if ((!found || found.typical?.ratio < run.needed) && mayBeCovered(run)) {
      waiting.push({ ...run, retried: true });
      return [];
    }
    if (!found) return [];
    if (!found.best) return [contrast.unmeasured(element, "its letters cannot be told from their background")];
    const hit = ({ ratio, ink, background }, doubt) => contrast.judge(element, ratio, ink, background, doubt);
    let doubt = "";
    if (liesOn(videos, element)) doubt = " It lies over a video, which changes.";
    else if (layout.style(element).webkitTextStrokeWidth !== "0px") doubt = " Its outline may make up for that.";
    else if (liesOn(gaps, element)) doubt = " An image that may belong behind it did not load.";
    const certain = hit(found.best, doubt);
    return certain.length ? certain : hit(found.typical, " Parts of each letter have enough contrast, so check whether it can be read.");
  });
}

function giveUp() {
  const hits = waiting.map((run) =>
    contrast.unmeasured(run.element, "the page has more text on images than one scan measures"),
  );
  waiting = [];
  return hits;
}

preflight.pixels = { queue: (runs) => (waiting = runs), ownLines, nextScreen, paint, judge, giveUp };
