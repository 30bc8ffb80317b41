// Ways past the blocks that every page repeats, and pages that leave by themselves.

const { dom, layout, semantics } = preflight;
const { positionOf } = dom;
const { regionOf, isExposed, fragmentOf } = semantics;

const AROUND = ["navigation", "banner", "complementary", "contentinfo", "search", "dialog"];
const MANY_LINKS = 5;
const TWENTY_HOURS = 72000;
const linkAround = dom.within("a, button, [role=link], [role=button]");
const listAround = dom.within("ul, ol, menu");

const leavesPage = (link) =>
  fragmentOf(link) === null &&
  semantics.targetOf(link)?.origin === location.origin &&
  !link.getAttribute("href").startsWith("#");
const isMenu = dom.memo((list) =>
  [...list.children].every((item) => item.querySelector("a")?.textContent.trim() === item.textContent.trim()),
);
const tableAround = dom.within("table");
const isMenuTable = dom.memo((table) => {
  const cells = table.rows.length < 40 ? [...table.querySelectorAll("td")] : [];
  const isItem = (cell) => cell.hasAttribute("onclick") || cell.querySelector("a[href]")?.textContent.trim() === cell.textContent.trim();
  return cells.filter(isItem).length >= 3 && cells.every((cell) => isItem(cell) || !cell.textContent.trim());
});
const inMenu = (element) =>
  AROUND.includes(regionOf(element)) ||
  (listAround(element) !== null && isMenu(listAround(element))) ||
  (tableAround(element) !== null && isMenuTable(tableAround(element)));

/** Where the page's own content starts, and the links to other pages that come first. Null if there are none. */
const outline = dom.memo(() => {
  if (window !== top || !dom.isWholePage()) return null;
  const main = dom.query("main:not([role]), [role=main]").find(isExposed);
  const isContent = (element) => !inMenu(element) && !linkAround(element) && layout.isVisible(element);
  const firstText = dom.texts.find((text) => /\p{L}{2}/u.test(text.data) && isContent(dom.parentOf(text)));
  const start = main ?? (firstText && dom.parentOf(firstText));
  if (!start) return null;
  const before = (element) => positionOf(element) < positionOf(start);
  const links = dom.query("a[href]").filter((link) => before(link) && layout.isVisible(link) && leavesPage(link));
  const hasBlock =
    links.length >= MANY_LINKS ||
    links.some(inMenu) ||
    dom.query("aside").some((aside) => before(aside) && layout.isVisible(aside) && links.length);
  if (!hasBlock) return null;

  const stops = semantics.tabStops().filter(before);
  const skipLinks = stops.filter((stop) => stop.matches("a") && fragmentOf(stop));
  const passesBlock = (link) => {
    const target = semantics.anchorNamed(fragmentOf(link));
    return target && positionOf(target) > positionOf(links.at(-1)) && !AROUND.includes(regionOf(target));
  };
  return {
    main,
    links,
    hasHeading: dom
      .query(semantics.HEADING)
      .some(
        (heading) =>
          isExposed(heading) &&
          layout.isVisible(heading) &&
          regionOf(heading) !== "navigation" &&
          positionOf(heading) > positionOf(links[0]),
      ),
    hasSkipLink: skipLinks.some(passesBlock),
    // A script may make any of these skip or fold the block.
    mayHaveSkipControl: stops.some(
      (stop) => /skip|jump|content|inhalt|contenu/i.test(semantics.nameOf(stop)) || stop.matches("[onclick]"),
    ),
    canCollapse: stops.some((stop) => stop.matches("[aria-expanded], summary")),
  };
});

preflight.rule("bypass", ({ review }) => {
  const page = outline(document);
  if (page && !page.main && !page.hasHeading && !page.hasSkipLink && !page.canCollapse) {
    review(
      document.documentElement,
      "Navigation comes before the content, and no skip link, heading or main landmark leads past it. That fails if other pages repeat it.",
    );
  }
  return page;
});

preflight.rule("skip-link", ({ fail, review }) => {
  const page = outline(document);
  if (page && !page.hasSkipLink) {
    const message = `The page has no skip link, so keyboard users must pass ${page.links.length} navigation link${page.links.length === 1 ? "" : "s"} to reach the content.`;
    (page.mayHaveSkipControl ? review : fail)(document.documentElement, message);
  }
  return page;
});

preflight.rule("content-heading", ({ fail }) => {
  const page = outline(document);
  if (page && !page.hasHeading)
    fail(
      document.documentElement,
      "The content after the navigation has no heading that is both visible and announced.",
    );
  return page;
});

/** Seconds, as HTML parses them, or null where browsers ignore the value. */
function delayOf(content) {
  const parts = /^\s*(?:(\d+)[\d.]*|\.[\d.]*)(?:$|[\s;,])/.exec(content ?? "");
  return parts && Number(parts[1] ?? 0);
}

function refresh() {
  const tag = dom.query("meta[http-equiv=refresh i]").find((meta) => delayOf(meta.content) !== null);
  if (tag) return { element: tag, delay: delayOf(tag.content) };
  return window === top && delayOf(preflight.refreshHeader) !== null
    ? { element: document.documentElement, delay: delayOf(preflight.refreshHeader) }
    : null;
}

const refreshMessage = (delay) => `The page reloads or redirects after ${delay} second${delay === 1 ? "" : "s"}, and people cannot stop it.`;

preflight.rule("refresh", ({ fail }) => {
  const found = refresh();
  if (found?.delay > 0 && found.delay <= TWENTY_HOURS) fail(found.element, refreshMessage(found.delay));
  return found;
});

preflight.rule("refresh-late", ({ fail }) => {
  const found = refresh();
  if (found?.delay > ("web.refresh" in preflight.wanted ? TWENTY_HOURS : 0))
    fail(found.element, refreshMessage(found.delay));
  return found;
});

preflight.navigation = { outline: () => outline(document) };
