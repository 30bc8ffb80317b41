// Pictures whose treatment a person should look at.

const { dom, layout, semantics } = preflight;

const namedAround = dom.within("a[href], button, [role=img], [aria-label], figure:has(figcaption)");
const sizeOf = (element) =>
  [layout.widthOf(layout.boxOf(element)), layout.heightOf(layout.boxOf(element))].map(Math.round);
const hasLoaded = (element) => element.localName !== "img" || element.naturalWidth > 0;

function isSilent(picture) {
  if (!semantics.isExposed(picture) || /^(none|presentation)$/.test(semantics.explicitRole(picture))) return true;
  if (picture.localName === "img") return picture.getAttribute("alt") === "";
  return !picture.hasAttribute("role") && !semantics.nameOf(picture) && !picture.textContent.trim();
}

preflight.rule("image-hidden", ({ review, minimum_size: size }) => {
  const pictures = dom
    .query("img, svg:not(svg svg), canvas")
    .filter((picture) => layout.isVisible(picture) && hasLoaded(picture));
  for (const picture of pictures) {
    const [width, height] = sizeOf(picture);
    if (Math.min(width, height) < size || !isSilent(picture) || namedAround(dom.parentOf(picture))) continue;
    if (layout.position(picture) === "absolute" || layout.position(picture) === "fixed") continue;
    review(
      picture,
      `Screen readers skip this image of ${width} by ${height} pixels. Check that it is only decoration.`,
    );
  }
  return pictures.length;
});
