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

preflight.rule("image-of-text", ({ review }) => {
  const images = dom
    .query("img[alt], input[type=image][alt]")
    .filter((image) => layout.isVisible(image) && hasLoaded(image));
  for (const image of images) {
    const [width, height] = sizeOf(image);
    const letters = image.alt.trim().length;
    // A line of lettering is a strip, about half as wide for each letter as it is high.
    const fitsLettering =
      width >= height * 3 && height <= 120 && letters >= width / height && letters <= (width / height) * 8;
    if (
      fitsLettering &&
      /\S\s+\S/.test(image.alt) &&
      !/logo|badge|shields/i.test(`${image.alt} ${image.src.slice(0, 300)} ${image.className}`)
    ) {
      review(
        image,
        "The image has the shape of a line of text, about as long as its alt text. Check whether it shows only words.",
      );
    }
  }
  return images.length;
});
