// Whether links and fields can be told from what surrounds them.

const { dom, layout, semantics, colour } = preflight;
const { style } = layout;
const { ratio, formatRatio } = colour;

const SIDES = ["Top", "Right", "Bottom", "Left"];
const SHOWS_PATTERN = "[type=date], [type=time], [type=datetime-local], [type=month], [type=week]";
const linkAround = dom.within("a[href], button, [role=link], [role=button]");

const bordersOf = (element) =>
  SIDES.filter((side) => parseFloat(style(element)[`border${side}Width`]) > 0)
    .map((side) => colour.parse(style(element)[`border${side}Color`]))
    .filter((border) => border[3] > 0);

const hasPseudoContent = (element) =>
  ["::before", "::after"].some((name) => getComputedStyle(element, name).content !== "none");

/** The text of each block, divided into that of each link and the rest. */
const textByBlock = dom.memo(() => {
  const blocks = Map.groupBy(dom.texts, (text) => layout.blockOf(dom.parentOf(text)));
  const split = (texts) => Map.groupBy(texts, (text) => linkAround(dom.parentOf(text)));
  return new Map([...blocks].map(([block, texts]) => [block, split(texts)]));
});

const proseNear = dom.memo((block) => {
  const prose = textByBlock(document).get(block)?.get(null) ?? [];
  return layout.indexByRow(prose.flatMap((text) => layout.linesOf(text).map((box) => ({ text, box }))));
});

/** The texts that share a line with a link, and are in no link themselves. */
function textBeside(link) {
  const near = proseNear(layout.blockOf(dom.parentOf(link)));
  const rows = layout.linesOf(link).map((line) => layout.centreOf(line)[1]);
  const lines = rows.flatMap((y) => near({ left: -Infinity, right: Infinity, top: y, bottom: y + 1 }));
  return [...new Set(lines.map(({ text }) => text))].filter(layout.isVisible);
}

const proseBeside = (link) => textBeside(link).filter((text) => /[\p{L}\p{N}]/u.test(text.data));

const lettersIn = (texts) => texts.reduce((sum, text) => sum + dom.collapse(text.data).length, 0);

/** By anything but colour, on the way from a text up to its link. */
function standsOut(text, link, plain) {
  const [own, other] = [style(dom.parentOf(text)), style(plain)];
  if (["fontWeight", "fontStyle", "fontFamily", "fontSize", "textTransform"].some((name) => own[name] !== other[name]))
    return true;
  for (let element = dom.parentOf(text); ; element = dom.parentOf(element)) {
    const { textDecorationLine, outlineStyle, boxShadow } = style(element);
    const decorated = textDecorationLine !== "none" || outlineStyle !== "none" || boxShadow !== "none";
    if (decorated || bordersOf(element).length || colour.layerOf(element).image || hasPseudoContent(element))
      return true;
    if (element === link) return ratio(colour.behind(dom.parentOf(text)), colour.behind(plain)) >= 3;
  }
}

/** The elements whose text a link must be told from: the one that holds it, or else its neighbours on either side. */
function surroundingsOf(link, prose) {
  const holder = prose.map(dom.parentOf).findLast((element) => dom.holds(element, link));
  if (holder) return [holder];
  const elements = prose.map(dom.parentOf).sort((a, b) => dom.positionOf(a) - dom.positionOf(b));
  const follows = (element) => dom.positionOf(element) > dom.positionOf(link);
  return [elements.findLast((element) => !follows(element)), elements.find(follows)].filter(Boolean);
}

const inkOf = (element) => colour.asSeen(colour.parse(style(element).color), element);

preflight.rule("link-in-text", ({ fail, review }) => {
  const links = dom.query(semantics.LINK).filter((link) => /^inline(-block)?$/.test(layout.display(link)));
  for (const link of links) {
    if (style(link).textDecorationLine !== "none" || link.querySelector("img, svg")) continue;
    const texts = textByBlock(document).get(layout.blockOf(link))?.get(link)?.filter(layout.isVisible);
    if (!texts?.length || !/[\p{L}\p{N}]/u.test(link.textContent)) continue;
    const prose = proseBeside(link);
    // With less text around it than in it, a link is not lost in a block of text.
    if (lettersIn(prose) <= lettersIn(texts)) continue;
    // Nor is it beside a version, a date or a count.
    if (prose.map((text) => text.data).join("").replace(/\P{L}/gu, "").length < 4) continue;
    const surroundings = surroundingsOf(link, prose);
    const ink = inkOf(dom.parentOf(texts[0]));
    const isClear = (plain) => ratio(ink, inkOf(plain)) >= 3 || texts.some((text) => standsOut(text, link, plain));
    if (surroundings.some(isClear)) continue;
    const around = inkOf(surroundings[0]);
    const measured = ratio(ink, around);
    // A link that looks just like its text is hidden from everyone alike, which this criterion allows.
    if (colour.hex(ink) === colour.hex(around)) continue;
    const pair = `${colour.hex(ink)} beside ${colour.hex(around)}`;
    // A box of its own may set it apart by the space around it.
    (layout.isInline(link) ? fail : review)(
      link,
      `Only its colour sets the link apart from the text around it, by ${formatRatio(measured)} (${pair}). 3:1 is needed.`,
      { variant: pair },
    );
  }
  return links.length;
});

/** The colours of the knob or tick that a small SVG draws on a checkbox, or null where they cannot be read. */
function marksOn(element) {
  const { image } = colour.layerOf(element);
  if (!image) return [];
  if (!element.matches("[type=checkbox], [type=radio]") || !/^url\("data:image\/svg\+xml[^,]*(?<!base64),/.test(image))
    return null;
  const drawing = image.replace(/%([\da-f]{2})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
  const paints = [...drawing.matchAll(/(?:fill|stroke)=\\?['"]([^'"\\]+)/g)]
    .map(([, paint]) => paint)
    .filter((paint) => paint !== "none");
  const shapes = drawing.match(/<(circle|path|rect|ellipse|poly)/g) ?? [];
  if (shapes.length !== 1 || !paints.length || !paints.every((paint) => CSS.supports("color", paint))) return null;
  return paints.map(colour.parse);
}

/** Outlined fields often leave their edge to an element that is laid over them. */
const overlaysOf = (box, field) =>
  [...dom.parentOf(box).children].filter(
    (other) =>
      other !== box &&
      layout.position(other) === "absolute" &&
      layout.isVisible(other) &&
      layout.contains(layout.boxOf(other), layout.boxOf(field), 16) &&
      layout.heightOf(layout.boxOf(other)) <= layout.heightOf(layout.boxOf(field)) + 32,
  );

/** The best contrast with which an element's edge shows, or null where styles cannot tell. */
function edgeContrast(element) {
  const parent = dom.parentOf(element);
  const { boxShadow, outlineStyle } = style(element);
  const marks = marksOn(element);
  if (boxShadow !== "none" || outlineStyle !== "none" || !marks || hasPseudoContent(element)) return null;
  const [outside, inside] = [colour.behind(parent), colour.behind(element)];
  const borders = [...bordersOf(element), ...marks].map((border) => colour.asSeen(border, element));
  return Math.max(
    ratio(inside, outside),
    ...borders.flatMap((border) => [ratio(border, outside), ratio(border, inside)]),
  );
}

/** A floating label lies in the empty field, as a placeholder would. */
const hasLabelInside = (field) =>
  field.matches(semantics.TEXT_FIELD) &&
  [...dom.parentOf(field).querySelectorAll("label")].some(
    (label) => layout.position(label) === "absolute" && layout.visibleText(label) && layout.overlaps(layout.boxOf(label), layout.boxOf(field), 8),
  );

preflight.rule("control-contrast", ({ fail, review }) => {
  const isDrawnByAuthor = (field) => field.matches(semantics.TEXT_FIELD) || style(field).appearance === "none";
  const fields = dom
    .query(`${semantics.TEXT_FIELD}, input[type=checkbox], input[type=radio]`)
    .filter(
      (field) => layout.isVisible(field) && isDrawnByAuthor(field) && !semantics.disabledBy(field) && !field.readOnly,
    );
  for (const field of fields) {
    // The browser's own border is exempt.
    if (style(field).borderTopStyle === "inset" && style(field).appearance !== "none") continue;
    const { painters, unknown } = colour.backdropOf(dom.parentOf(field));
    if (unknown || painters.some((painter) => colour.layerOf(painter).image)) continue;
    // A wrapper of about the same height often draws the edge.
    const edges = [];
    const tallest = layout.heightOf(layout.boxOf(field)) + 32;
    for (
      let box = field;
      box !== document.body && dom.parentOf(box) && layout.heightOf(layout.boxOf(box)) <= tallest;
      box = dom.parentOf(box)
    ) {
      const overlays = overlaysOf(box, field).flatMap((overlay) => [overlay, ...overlay.children]);
      edges.push(...[box, ...overlays].map(edgeContrast));
    }
    const measured = Math.max(...edges);
    if (edges.includes(null) || measured >= 3) continue;
    const message = `The field's border has a contrast of ${formatRatio(measured)} with what lies beside it, and 3:1 is needed.`;
    const showsText = field.matches(semantics.TEXT_FIELD) && (field.value || field.placeholder.trim() || field.matches(SHOWS_PATTERN));
    if (showsText || measured < 1.05 || hasLabelInside(field))
      review(field, `${message} Check whether something else shows that it is a field.`);
    else fail(field, message, { variant: formatRatio(measured) });
  }
  return fields.length;
});

preflight.appearance = { textBeside, proseBeside };
