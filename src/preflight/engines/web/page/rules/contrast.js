// Text contrast. One pass over the styles settles text on plain colour. The rest is left for pixels.js.

const { dom, layout, semantics, colour } = preflight;
const { memo, parentOf, holds } = dom;
const { style, boxOf, linesOf, position } = layout;
const { layerOf, backdropOf, ratio } = colour;

const PICTURES = "img, video, canvas, svg, iframe, object, embed";
const FIELDS = `${semantics.TEXT_FIELD}, select, input:is([type=button], [type=submit], [type=reset])`;
// Text this close to its background is more often hidden on purpose, or lies on something that styles do not show.
const SUSPECT_RATIO = 1.15;
const logoAround = dom.within(":is(a, span, div, h1, p):is([class*=logo i], [id*=logo i], [class*=wordmark i])");
// Not a colour's class, such as `text-brand`.
const BRAND = /(^|\s)(?!(text|bg|btn|button|border|colou?r|link)-)([\w-]+[-_])?(brand|site-?(title|name))(?![a-z])/i;
const linkAround = dom.within("a[href]");
const controlAround = dom.within("a, button, input, select, label, [role=button], [role=link], [role=tab]");
const namedControlAround = dom.within(":is(a, button, [role]):is([aria-label], [aria-labelledby], [title])");

/** WCAG exempts disabled controls, and so their labels. */
const labelsOfDisabled = memo(
  () =>
    new Set(
      dom
        .query(":disabled, [aria-disabled=true]")
        .flatMap((control) => [...semantics.labelsOf(control), ...dom.referredBy(control, "aria-labelledby")]),
    ),
);
const hintsOfDisabled = memo(
  () =>
    new Set(
      dom.query(":disabled, [aria-disabled=true]").flatMap((control) => dom.referredBy(control, "aria-describedby")),
    ),
);
const isInactive = (element) =>
  semantics.disabledBy(element) ||
  (labelsOfDisabled(document).size && dom.nearest(element, (other) => labelsOfDisabled(document).has(other)));

/** A pseudo-element large enough to be a background, where an icon or an underline is not. */
const hasBackingPseudo = memo((element) =>
  ["::before", "::after"].some((name) => {
    const pseudo = getComputedStyle(element, name);
    if (pseudo.content === "none" || !["absolute", "fixed"].includes(pseudo.position)) return false;
    const paints = colour.parse(pseudo.backgroundColor)[3] > 0 || pseudo.backgroundImage !== "none";
    return paints && parseFloat(pseudo.width) > 12 && parseFloat(pseudo.height) > 12;
  }),
);

/** All that may paint behind or over text without being its ancestor. */
function findPainters() {
  const painters = [];
  for (const element of dom.elements) {
    const placed = position(element) !== "static";
    const pseudo = placed && hasBackingPseudo(element);
    const picture = pseudo || element.matches(PICTURES);
    if (!picture && (!layerOf(element).paints || (!placed && layout.isInline(element)))) continue;
    if (element === document.body || !parentOf(element) || !layout.isVisible(element)) continue;
    const box = layout.intersect(boxOf(element), layout.windowOf(element));
    painters.push({ element, box, pseudo, picture: picture || layerOf(element).image !== null });
  }
  return layout.indexByRow(painters);
}

function touches(painter, element, line) {
  const { element: other } = painter;
  if (holds(other, element)) return painter.pseudo;
  // A bar that stays on the screen covers any text for a moment.
  const pin = layout.pinOf(other);
  if (pin && !layout.pinOf(element) && layout.shareOfViewport(boxOf(pin)) < 0.5) return false;
  const [mine, theirs] = [layout.scrollerOf(element), layout.scrollerOf(parentOf(other))];
  const views = mine === theirs ? [] : [mine, theirs].filter(Boolean).map(boxOf);
  if (!layout.exceeds([line, ...views].reduce(layout.intersect, painter.box), 2)) return false;
  const base = backdropOf(element).painters.at(-1);
  const isShielded = base && layerOf(base).colour[3] === 1 && !holds(base, other);
  return !(isShielded && dom.positionOf(other) < dom.positionOf(base) && position(other) === "static");
}

/** An icon that stands in a link's padding is beside the text. */
function isIcon(element) {
  const { backgroundRepeat, paddingLeft, paddingRight, backgroundSize } = style(element);
  const padded = Math.max(parseFloat(paddingLeft), parseFloat(paddingRight)) >= 10;
  return (
    padded && backgroundRepeat === "no-repeat" && backgroundSize !== "cover" && element.matches("a, select, input")
  );
}

/** The colours that may lie behind the text, or null where only pixels can tell. The first is that of its ancestors. */
function possibleBackgrounds(element, lines, paintersNear) {
  const { painters, unknown } = backdropOf(element);
  const own = style(element);
  if (unknown || layerOf(element).filtered || own.textShadow !== "none" || own.webkitTextStrokeWidth !== "0px")
    return null;
  const found = [colour.behind(element)];
  for (const painter of painters) {
    const { image } = layerOf(painter);
    if (image && !(isIcon(painter) && image.startsWith("url"))) {
      if (image.includes("url(") || layerOf(element).faded || style(painter).backgroundClip === "text") return null;
      found.push(...colour.coloursIn(image).map((stop) => colour.over(stop, found[0])));
    }
    const scroller = layout.scrollerOf(element);
    const isEverywhere =
      painter === document.body ||
      !parentOf(painter) ||
      layout.isInline(painter) ||
      (scroller && holds(painter, scroller));
    if (!isEverywhere && !lines.every((line) => layout.contains(boxOf(painter), line, 2))) return null;
  }
  for (const line of lines) {
    for (const painter of paintersNear(line).filter((each) => touches(each, element, line))) {
      const layer = layerOf(painter.element);
      if (painter.picture || layer.faded || layer.colour[3] < 1) return null;
      found.push(layer.colour);
    }
  }
  return found;
}

/** A shadow of a few pixels along the edge does not reach the text. */
function hasDeepInset(element) {
  const shadows = style(element).boxShadow.split(/,(?![^(]*\))/).filter((shadow) => shadow.includes("inset"));
  const depthOf = (shadow) => shadow.match(/[\d.]+(?=px)/g).reduce((sum, length) => sum + Number(length), 0);
  return shadows.some((shadow) => depthOf(shadow) > 3);
}

/** Where a field's text starts. Icons and buttons often lie over its padding and its far end. */
function textBoxOf(field) {
  const [box, { paddingLeft, paddingRight, direction, textAlign }] = [boxOf(field), style(field)];
  const [left, right] = [box.left + parseFloat(paddingLeft), box.right - parseFloat(paddingRight)];
  if (!field.matches(semantics.TEXT_FIELD) || textAlign !== "start" || right <= left) return box;
  const middle = (left + right) / 2;
  return direction === "rtl" ? { ...box, left: middle, right } : { ...box, left, right: middle };
}

/** Ways of painting a background that are too rare to look for until text seems to fail. */
function hasUnusualBacking(element) {
  const base = backdropOf(element).painters.at(-1);
  for (let next = element; next; next = next === base ? null : parentOf(next)) {
    if (hasBackingPseudo(next) || hasDeepInset(next) || style(next).borderImageSource !== "none")
      return true;
  }
  return false;
}

/** Without the space above and below the letters, in which lines overlap their neighbours. */
const coreOf = ({ left, top, right, bottom }) => ({
  left,
  top: top + (bottom - top) / 4,
  right,
  bottom: bottom - (bottom - top) / 4,
});

function isLanguage(element, text) {
  if (!/[\p{L}\p{N}]/u.test(text)) return false;
  // A lone letter on a control that is named otherwise is a symbol, such as X for "close".
  const control = /^\s*\p{L}\s*$/u.test(text) && namedControlAround(element);
  return !(control && control.textContent.trim().length === 1);
}

const styledFirstLines = memo(() => new Set(preflight.sheets.withPseudo("::first-line", ({ color }) => color)));

/** The nearest box whose first line has a colour of its own, with that colour and where the line ends. */
const firstLineOver = memo((element) => {
  const ink = styledFirstLines(document).has(element) && getComputedStyle(element, "::first-line").color;
  if (ink && ink !== style(element).color && !layout.isInline(element)) {
    const first = dom.texts.find((text) => holds(element, text) && layout.isVisible(text));
    if (first) return { ink, inherited: style(element).color, bottom: linesOf(first)[0].bottom };
  }
  return parentOf(element) && firstLineOver(parentOf(element));
});

/** An element's text, in two runs where a first line is drawn in another colour than the rest. */
function byLine(element, nodes) {
  const run = { element, nodes, ink: style(element).webkitTextFillColor };
  const first = styledFirstLines(document).size && firstLineOver(element);
  if (!first || first.inherited !== run.ink) return [run];
  const lines = nodes.flatMap(linesOf);
  const parts = Map.groupBy(lines.keys(), (index) => layout.centreOf(lines[index])[1] < first.bottom);
  return [...parts].map(([isFirst, own]) => ({ ...run, picked: new Set(own), ink: isFirst ? first.ink : run.ink }));
}

function* runsOfText() {
  for (const [element, nodes] of Map.groupBy(dom.texts, parentOf)) {
    if (!isLanguage(element, nodes.map((node) => node.data).join(""))) continue;
    const shown = nodes.filter(layout.isVisible);
    if (shown.length) yield* byLine(element, shown);
  }
  // The browser has colours of its own for the chosen option, and draws a closed menu itself.
  for (const element of dom.query("select:is([size], [multiple]) option:not(:checked)").filter(layout.isVisible)) {
    const isOwn = style(element).color !== style(element.closest("select")).color || layerOf(element).paints;
    if (isOwn && isLanguage(element, element.label)) yield { element, nodes: [], ink: style(element).color };
  }
  for (const element of dom.query(FIELDS).filter(layout.isVisible)) {
    if (element.value) yield { element, nodes: [], ink: style(element).color };
    else if (element.placeholder?.trim()) {
      const { color, opacity } = getComputedStyle(element, "::placeholder");
      yield { element, nodes: [], ink: color, opacity: Number(opacity) };
    }
  }
}

/** The rules that ask something of this text, the laxest first. */
function demandsOn(element, font = style(element)) {
  const size = parseFloat(font.fontSize);
  const large = size >= 23.95 || (size >= 18.6 && Number(font.fontWeight) >= 700);
  return ["contrast", "contrast-enhanced"].flatMap((name) => {
    const parameters = preflight.wanted[`web.${name}`];
    return parameters ? [{ name, needed: large ? parameters.minimum_ratio_large : parameters.minimum_ratio }] : [];
  });
}

/** A site's name, as it links to the home page beside an emblem, or as its class calls it. */
function wordmarkAround(element) {
  const link = linkAround(element);
  if (!link) return null;
  const isHome = /^\/(index\.\w+)?$/.test(link.pathname) && !link.getAttribute("href").includes("#");
  const hasEmblem = isHome && link.querySelector("svg, img") && !/home|start|back/i.test(link.textContent);
  const isNamed = [link, parentOf(link)].some((each) => BRAND.test(each.getAttribute("class") ?? ""));
  return hasEmblem || isNamed ? link : null;
}

/** Turned off by a class or a style, which says nothing to the browser. */
function looksDisabled(element) {
  const control = controlAround(element);
  const says = (each) => /(^|[\s_-])disabled(\s|$)/i.test(each.getAttribute("class") ?? "");
  return control && (says(control) || says(parentOf(control)) || style(control).cursor === "not-allowed");
}

/** The hit for text whose contrast is `measured`, if it is too low. */
function judge(element, measured, ink, background, doubt = "", font = style(element)) {
  const missed = demandsOn(element, font).find(({ needed }) => measured < needed);
  if (!missed) return [];
  const logo = logoAround(element) ?? wordmarkAround(element);
  if (logo && logo.textContent.trim().length < 40) doubt ||= " It may be part of a logo, which is exempt.";
  if (looksDisabled(element)) doubt ||= " Its control looks disabled, and is exempt if it cannot be used.";
  if (dom.nearest(element, (other) => hintsOfDisabled(document).has(other)))
    doubt ||= " It describes a disabled control, and may be exempt with it.";
  const pair = `${colour.hex(ink)} on ${colour.hex(background)}`;
  const message = `The text's contrast is ${colour.formatRatio(measured)} (${pair}), and ${missed.needed}:1 is needed.${doubt}`;
  return [preflight.hit(missed.name, element, doubt ? "needs_review" : "failed", message, { variant: pair })];
}

const unmeasured = (element, why) =>
  preflight.hit(
    demandsOn(element)[0].name,
    element,
    "needs_review",
    `The text's contrast could not be measured: ${why}.`,
    { group: "unmeasured" },
  );

/** The most that a rule asks of text of any size. */
const highestDemand = () =>
  Math.max(
    ...["web.contrast", "web.contrast-enhanced"].flatMap((name) => {
      const parameters = preflight.wanted[name];
      return parameters ? [parameters.minimum_ratio, parameters.minimum_ratio_large] : [];
    }),
  );

/** A part that a pseudo-element paints cannot be repainted for pixels.js, so only a plain background settles it. */
function judgePart({ element, look, font }, paintersNear) {
  const backgrounds = possibleBackgrounds(element, [coreOf(boxOf(element))], paintersNear);
  const background = colour.over(colour.parse(look.backgroundColor), colour.behind(element));
  const paint = colour.parse(look.color);
  const isFaded = colour.layerOf(element).faded || look.opacity !== "1";
  const ink = colour.over(paint, background);
  const isPlain = backgrounds?.length === 1 && !isFaded && !hasUnusualBacking(element);
  const isOwnPlain = look.backgroundImage === "none" && look.textShadow === "none" && look.position === "static";
  const measured = ratio(ink, background);
  const doubt = isPlain && isOwnPlain && measured >= SUSPECT_RATIO ? "" : " What lies behind it was not measured.";
  return paint[3] > 0 ? judge(element, measured, ink, background, doubt, font) : [];
}

function byStyle() {
  const ample = highestDemand();
  const paintersNear = findPainters();
  const result = { hits: [], applied: false };
  const forPixels = [];
  for (const run of runsOfText()) {
    const { element, nodes } = run;
    if (isInactive(element)) continue;
    result.applied = true;
    if (element instanceof SVGElement) {
      result.hits.push(unmeasured(element, "it is part of an SVG drawing"));
      continue;
    }
    const lines = (nodes.length ? preflight.pixels.ownLines(run) : [textBoxOf(element)]).map(coreOf);
    const backgrounds = possibleBackgrounds(element, lines, paintersNear);
    const paint = colour.parse(run.ink);
    const ink = run.opacity === undefined ? paint : paint.with(3, paint[3] * run.opacity);
    const seen = colour.asSeen(ink, element);
    if (backgrounds?.length === 1 && ratio(seen, backgrounds[0]) >= ample) continue;
    const needed = Math.max(...demandsOn(element).map((demand) => demand.needed));
    const lighter = (background) => colour.luminance(background) > colour.luminance(seen);
    const passes = (background) => ratio(seen, background) >= needed && lighter(background) === lighter(backgrounds[0]);
    if ((backgrounds?.every(passes) && (backgrounds.length === 1 || ink[3] === 1)) || semantics.usesIconFont(element))
      continue;
    const isPlain = backgrounds?.length === 1 && !hasUnusualBacking(element);
    if (isPlain && (ratio(seen, backgrounds[0]) >= SUSPECT_RATIO || !nodes.length)) {
      if (ink[3] > 0) result.hits.push(...judge(element, ratio(seen, backgrounds[0]), seen, backgrounds[0]));
    } else if (ink[3] === 0) {
      if (dom.nearest(element, (other) => style(other).backgroundClip === "text"))
        result.hits.push(unmeasured(element, "its letters are filled with an image or gradient"));
    } else if (nodes.length) {
      forPixels.push({ ...run, needed });
    } else if (layerOf(element).colour[3] < 1 || ratio(seen, colour.behind(element)) < needed) {
      result.hits.push(unmeasured(element, "it is in a form field whose background is not plain"));
    }
  }
  for (const part of preflight.pseudoText.parts().filter(({ element }) => !isInactive(element))) {
    result.applied = true;
    result.hits.push(...judgePart(part, paintersNear));
  }
  preflight.pixels.queue(forPixels);
  return result;
}

preflight.contrast = { byStyle, judge, unmeasured };
