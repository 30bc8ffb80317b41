// @ts-check
// Parts that a style sheet shows in another order than they are read.

const { dom, layout, semantics, rule } = /** @type {Shared} */ (preflight);
const { style, boxOf, isVisible } = layout;

/** @param {string | null} text */
const wordsIn = (text) => text?.match(/[\p{L}\p{N}]{2,}/gu)?.length ?? 0;

/** One such part is a badge or a caption. Two in a row are text that was laid out by hand. @param {Element | null} part */
const isPlacedText = (part) => part && layout.position(part) === "absolute" && wordsIn(part.textContent) >= 3 && isVisible(part);

/** @param {Element} earlier @param {Element} later @param {boolean} fromRight */
function isShownFirst(earlier, later, fromRight) {
  const [a, b] = [boxOf(earlier), boxOf(later)];
  if (b.bottom <= a.top + 1) return true;
  return Math.abs(a.top - b.top) < 5 && (fromRight ? b.left >= a.right - 1 : b.right <= a.left + 1);
}

/** @param {Element} part */
function isMostlyLinks(part) {
  const linked = [...part.querySelectorAll("a, button")].map((link) => link.textContent).join(" ");
  return wordsIn(linked) * 2 > wordsIn(part.textContent);
}

rule("css-order", ({ review }) => {
  const isMoved = (/** @type {HTMLElement} */ element) => {
    const parent = dom.parentOf(element);
    if (!parent || layout.isInline(element)) return false;
    if (isPlacedText(element)) return isPlacedText(element.nextElementSibling);
    if (/flex|grid/.test(layout.display(parent))) {
      const { order, gridRowStart } = style(element);
      return order !== "0" || /^\d/.test(gridRowStart) || style(parent).flexDirection.endsWith("reverse");
    }
    return (
      style(element).float === "right" &&
      element.nextElementSibling &&
      style(element.nextElementSibling).float === "right"
    );
  };
  for (const parent of new Set(dom.elements.filter(isMoved).map(dom.parentOf))) {
    if (!["", "main"].includes(semantics.regionOf(parent))) continue;
    // Links and buttons have the rule about focus order, and a picture may stand on either side of its text.
    const parts = [...parent.children].filter(
      (part) =>
        /[\p{L}\p{N}]/u.test(part.textContent ?? "") &&
        isVisible(part) &&
        !part.matches("a, button, nav, aside, header, footer") &&
        !isMostlyLinks(part),
    );
    if (parts.some((part, index) => index && isShownFirst(parts[index - 1], part, style(parent).direction === "rtl")))
      review(
        parent,
        "A style sheet shows these parts in another order than a screen reader reads them. Check that both make sense.",
      );
  }
  return dom.elements.length;
});
