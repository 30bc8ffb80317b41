// @ts-check
// The pictures that are large enough to hold text, with the words that stand for them.

const { dom, layout, semantics, colour } = /** @type {Shared} */ (preflight);
const { boxOf, widthOf, heightOf, style } = layout;

// A transcript follows its picture, and a heading or a lead comes before it.
const [LETTERS_BEFORE, LETTERS_AFTER] = [1500, 8000];
const DRAWN_SIDE = 1100;
const EMBLEM = /logo|badge|shields|\bseal\b|crest|wappen|avatar|wordmark/i;
const inSlides = dom.within(
  ":is([class*=carousel i], [class*=slide i], [class*=swiper i], [aria-roledescription]):not(html, body)",
);
const inFold = dom.within("details, [role=tabpanel], [class*=collapse i], [class*=accordion i]");
const storyAround = dom.within("article, [role=article], dialog, body");
const holderOf = dom.within("a[href], button, [role=img], figure");

/** A flyer, or a strip of lettering. @param {number} width @param {number} height */
const mayHoldText = (width, height) =>
  (width >= 150 && height >= 100) || (width >= 120 && height >= 16 && width >= height * 2);

/** @param {HTMLElement} element */
function backgroundOf(element) {
  const address = /url\("((?:[^"\\]|\\.)*)"\)/.exec(colour.layerOf(element).image ?? "")?.[1];
  if (!address || /^data:image\/svg|\.svg($|[?#])/i.test(address) || element.matches("html, body, input, select"))
    return null;
  // Behind real text, a picture is its backdrop.
  return layout.visibleText(element) ? null : address;
}

/** A slide that waits for its turn has no box, and is taken at the size of its file. @param {HTMLElement} element */
function shownSize(element) {
  const box = boxOf(element);
  // One that did not load shrinks to its alt text.
  if (element.matches("img[width][height]") && !(/** @type {HTMLImageElement} */ (element).naturalWidth))
    return ["width", "height"].map((side) => parseInt(element.getAttribute(side) ?? "") || 0);
  if (layout.isVisible(element) || (inSlides(element) && widthOf(box))) return [widthOf(box), heightOf(box)];
  const isWaiting = element instanceof HTMLImageElement && inSlides(element);
  return isWaiting ? [element.naturalWidth, element.naturalHeight] : [0, 0];
}

/** @param {HTMLElement} element @param {number} width @param {number} height */
function isEmblem(element, width, height) {
  if (height > 250) return false;
  const link = element.closest("a[href]");
  const home = link && semantics.targetOf(link);
  const file = (element.getAttribute("src") ?? "").slice(0, 300).replace(/^data:.*|[?#].*/, "").split("/").pop();
  const names = [element, dom.parentOf(element)].flatMap((each) => ["alt", "id", "class"].map((name) => each.getAttribute(name)));
  const leadsHome = home?.pathname === "/" && !home.search && !home.hash;
  // A wide picture that leads to another site is a banner.
  return EMBLEM.test([file, ...names].join(" ")) || (leadsHome && (home.origin === location.origin || width <= 300));
}

/** @param {HTMLElement} element @param {string} address */
function described(element, address) {
  const [width, height] = shownSize(element);
  if (!mayHoldText(width, height) || isEmblem(element, width, height)) return [];
  const isImage = element instanceof HTMLImageElement;
  const isPlaceholder = isImage && element.naturalWidth <= 1 && element.matches("[data-src], [data-srcset], [data-lazy]");
  const isAbsent = isImage && (!element.naturalWidth || isPlaceholder);
  if (isAbsent ? height < 100 || !layout.isRendered(element) : isImage && element.naturalWidth < 60) return [];
  return [{ ref: preflight.ref(element), address, width, height, isAbsent }];
}

const list = () =>
  dom.elements.flatMap((element) => {
    const address = element.matches("img, input[type=image]")
      ? /** @type {HTMLImageElement} */ (element).currentSrc || /** @type {HTMLInputElement} */ (element).src
      : colour.layerOf(element).image && backgroundOf(element);
    return address ? described(element, address) : [];
  });

/** The text on either side of it that a screen reader can reach. @param {HTMLElement} element */
function textNear(element) {
  const [story, region] = [storyAround(element), semantics.regionOf(element)];
  const texts = dom.texts.filter((text) => {
    const parent = dom.parentOf(text);
    const isReachable = semantics.isExposed(parent) || inFold(parent) || (inSlides(element) && inSlides(parent));
    return isReachable && semantics.regionOf(parent) === region && dom.holds(story, text);
  });
  const isBefore = (/** @type {Text} */ text) =>
    text.getRootNode() === element.getRootNode()
      ? element.compareDocumentPosition(text) & Node.DOCUMENT_POSITION_PRECEDING
      : dom.positionOf(dom.parentOf(text)) < dom.positionOf(element);
  const joined = (/** @type {Text[]} */ some) => dom.collapse(some.map((text) => text.data).join(" "));
  const [before, after] = [joined(texts.filter(isBefore)), joined(texts.filter((text) => !isBefore(text)))];
  return `${before.slice(-LETTERS_BEFORE)} ${after.slice(0, LETTERS_AFTER)}`;
}

/** The part of the file that shows, in shares of its sides, and how high the whole is drawn. @param {HTMLElement} element */
function cropOf(element) {
  const [width, height] = shownSize(element);
  if (!(element instanceof HTMLImageElement) || !/cover|contain/.test(style(element).objectFit))
    return { crop: [0, 0, 1, 1], height };
  const { objectFit, objectPosition } = style(element);
  const scale = (objectFit === "cover" ? Math.max : Math.min)(width / element.naturalWidth, height / element.naturalHeight);
  const [x, y] = objectPosition.split(" ").map((each) => (each.endsWith("%") ? parseFloat(each) / 100 : 0));
  const [across, down] = [width / element.naturalWidth / scale, height / element.naturalHeight / scale];
  const [left, top] = [(1 - across) * x, (1 - down) * y];
  return { crop: [left, top, left + across, top + down], height: element.naturalHeight * scale };
}

/** @param {number} ref */
function setting(ref) {
  const element = preflight.element(ref);
  const owners = [element, holderOf(element)].filter(Boolean);
  const said = owners.flatMap((each) => [
    ...["alt", "aria-label", "title", "aria-description"].map((name) => each.getAttribute(name)),
    ...["labelledby", "describedby", "details"].flatMap((name) => dom.referredBy(each, `aria-${name}`)).map((other) => other.textContent),
  ]);
  const backdrop = colour.backdropOf(element);
  const isPlain = !backdrop.unknown && !backdrop.painters.some((/** @type {Element} */ each) => colour.layerOf(each).image);
  const ground = isPlain ? backdrop.colour.slice(0, 3) : null;
  return { name: dom.collapse(said.join(" ")), near: textNear(element), ground, ...cropOf(element) };
}

/**
 * A PNG in Base64, for a file that only a browser can draw. Null where the page does not let it be copied.
 * @param {number} ref @param {string | null} source A copy of a file from another site.
 */
async function drawn(ref, source) {
  let picture = /** @type {HTMLImageElement} */ (preflight.element(ref));
  const [width, height] = shownSize(picture);
  const scale = Math.min(DRAWN_SIDE / Math.max(width, height), 2);
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  try {
    if (source) await (picture = Object.assign(new Image(), { src: source })).decode();
    canvas.getContext("2d")?.drawImage(picture, 0, 0, canvas.width, canvas.height);
    return canvas.toDataURL().split(",")[1];
  } catch {
    return null;
  }
}

preflight.pictures = { list, setting, drawn, language: () => document.documentElement.lang };
