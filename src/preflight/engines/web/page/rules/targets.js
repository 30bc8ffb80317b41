// The size and spacing of what can be clicked.

const { dom, layout, semantics } = preflight;
const { boxOf, widthOf, heightOf, centreOf } = layout;

const TARGETS = `a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=checkbox],
  [role=radio], [role=switch], [role=tab], [role=menuitem], [role=option]`;
const listAround = dom.within("ul, ol, dl, menu, table");
const outermostList = dom.memo((element) => {
  const list = listAround(element);
  const outer = list && list.localName !== "table" && outermostList(dom.parentOf(list));
  return outer && outer.localName === list.localName ? outer : list;
});

const union = (a, b) => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

/** A link takes in the picture that it holds, and a field its label. */
function areaOf(element) {
  const parts = [...element.children, ...semantics.labelsOf(element)].filter(
    (part) => !layout.isInline(part) || part.matches("img, svg, label"),
  );
  return parts.filter(layout.isVisible).map(boxOf).reduce(union, boxOf(element));
}

const distance = ([x, y], box) =>
  Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));

function isExempt(element) {
  if (element.matches("input:is([type=checkbox], [type=radio], [type=range])"))
    return layout.style(element).appearance !== "none";
  if (
    layout.display(element).startsWith("inline") &&
    element.matches("a") &&
    preflight.appearance.textBeside(element).length
  )
    return true;
  // A pseudo-element is the usual way to enlarge a target.
  return ["::before", "::after"].some((name) => {
    const { content, position } = getComputedStyle(element, name);
    return content !== "none" && position === "absolute";
  });
}

/** Both are in the same layer, so neither scrolls or floats over the other. */
const sharesLayer = (a, b) =>
  layout.pinOf(a) === layout.pinOf(b) &&
  layout.scrollerOf(dom.parentOf(a)) === layout.scrollerOf(dom.parentOf(b)) &&
  !dom.holds(a, b) &&
  !dom.holds(b, a);

/** All that it holds is a box for an icon, whose font or script did not load. */
const lacksItsIcon = (element) =>
  !element.textContent.trim() &&
  element.childElementCount === 1 &&
  element.firstElementChild.matches(":is(i, span)[class]:empty") &&
  !layout.exceeds(layout.boxOf(element.firstElementChild), 0);

preflight.rule("target-size", ({ review, fail, minimum_size: size }) => {
  const targets = dom
    .query(TARGETS)
    .filter(
      (element) =>
        layout.isVisible(element) && semantics.isFocusable(element) && layout.style(element).pointerEvents !== "none",
    )
    .map((element) => ({ element, box: areaOf(element), href: semantics.targetOf(element)?.href }));
  for (const target of targets) target.small = Math.min(widthOf(target.box), heightOf(target.box)) < size - 0.5;
  const near = layout.indexByRow(targets);

  const isCrowded = ({ element, box, href }) => {
    const [x, y] = centreOf(box);
    return near({ left: x - size, right: x + size, top: y - size, bottom: y + size }).some((other) => {
      if ((href && other.href === href) || layout.overlaps(box, other.box, 4) || !sharesLayer(element, other.element))
        return false;
      const [otherX, otherY] = centreOf(other.box);
      return (
        distance([x, y], other.box) < size / 2 - 0.5 || (other.small && Math.hypot(x - otherX, y - otherY) < size - 0.5)
      );
    });
  };

  const misses = (target) => target.small && isCrowded(target) && !isExempt(target.element);
  // WCAG is content with another link to the same place that is large enough, has room or stands in a sentence.
  const linksTo = Map.groupBy(targets, ({ href }) => href);
  const hasEquivalent = dom.memoByValue((href) => Boolean(href) && !href.endsWith("#") && !linksTo.get(href).every(misses));
  const crowded = targets.filter((target) => misses(target) && !hasEquivalent(target.href));
  // Cramped lines are one fault of their list, and one change to its style fixes them.
  const listOf = ({ element, href }) => (href && layout.isInline(element) && outermostList(element)) || element;
  for (const [place, [{ element, box }, ...others]] of Map.groupBy(crowded, listOf)) {
    const measured = `The target measures ${Math.round(widthOf(box))} by ${Math.round(heightOf(box))} pixels`;
    const more = others.length ? ` ${others.length} more ${others.length === 1 ? "link" : "links"} in its list or table ${others.length === 1 ? "has" : "have"} the same issue.` : "";
    const message = `${measured}, and another target is too close. It needs to be ${size} by ${size}, or to have that much space.${more}`;
    const details = { shown: preflight.ref(element), count: others.length + 1, also: others.map((other) => preflight.ref(other.element)) };
    if (lacksItsIcon(element)) review(place, `${message} Its icon was not drawn, so it may be larger on the published page.`, details);
    else fail(place, message, details);
  }
  return targets.length;
});
