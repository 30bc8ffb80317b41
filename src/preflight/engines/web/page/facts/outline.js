// @ts-check
// What a site's pages are compared by: their titles, their menus, and their ways to help and to other pages.

const { dom, layout, semantics } = /** @type {Shared} */ (preflight);

const MAX_MENUS = 8;
const MAX_LINKS = 40;
const HELP =
  /^(get |customer )?(help|support|contact( us)?|faqs?|live chat|chat with us|hilfe|kontakt|aide|ayuda|contacto)( cent(re|er))?$/i;
const OVERVIEW =
  /site ?map|\b(index|contents|a[ -](to[ -])?z|search)\b|inhalt|übersicht|suche|plan du site|recherche|mapa del sitio|buscar/i;
const IN_SEQUENCE = /^\W*(next|prev(ious)?|up|back|older|newer|first|last|\d+)\b/i;
const SEARCH =
  "input[type=search], [role=search], search, [role=searchbox], input:is([name=q], [name=s], [name*=search i], [name=query], [placeholder*=search i])";
const menuAround = dom.within(`nav, [role=navigation], header, footer, [role=banner], [role=contentinfo],
  :is(div, ul):is([id*=nav i], [class*=nav i], [id*=menu i], [class*=menu i], [id*=footer i], [class*=footer i])`);

/** @param {Element} link */
function placeOf(link) {
  const url = semantics.targetOf(link);
  if (!url || url.protocol === "javascript:" || /^#(?![!/])/.test(link.getAttribute("href") ?? "")) return null;
  const path = url.pathname.replace(/(\/index\.\w+|\/)$/, "") + url.search + (/^#[!/]/.test(url.hash) ? url.hash : "");
  return url.origin === location.origin ? path || "/" : `${url.protocol}${url.host}${path}`;
}

preflight.outline = () => {
  const all = dom.query("a[href]");
  const inMenus = all.filter((link) => menuAround(link) && !link.closest("article") && semantics.isExposed(link));
  const start = dom.query("main, [role=main]")[0] ?? dom.query("h1").find((heading) => !menuAround(heading));
  /** @param {HTMLElement} element @param {string} place @param {string} name */
  const itemOf = (element, place, name) => ({
    place,
    name,
    selector: preflight.describe.selectorOf(element),
    before_content: start ? dom.positionOf(element) < dom.positionOf(start) : null,
    is_help: HELP.test(name) || /^(mailto|tel):/.test(place),
  });
  const menus = [...Map.groupBy(inMenus, (link) => menuAround(link)).values()].slice(0, MAX_MENUS).map((links) =>
    links.slice(0, MAX_LINKS).flatMap((link) => {
      const [place, name] = [placeOf(link), semantics.linkNameOf(link)];
      const isStep = IN_SEQUENCE.test(name) || link.matches("[rel~=next], [rel~=prev], [rel~=up]");
      return place && name && !isStep ? [itemOf(link, place, name)] : [];
    }),
  );
  const searches = dom.query(SEARCH);
  const form = searches.map((each) => each.closest("form") ?? each.querySelector("form")).find(Boolean);
  const button = /** @type {HTMLElement | null | undefined} */ (
    form?.querySelector("button:not([type=button], [type=reset]), [type=submit], [type=image]")
  );
  if (button && layout.isVisible(button)) menus.push([itemOf(button, "search", semantics.nameOf(button))]);
  return {
    title: dom.collapse(document.title),
    heading: dom.collapse(
      dom
        .query("h1, h2")
        .map((heading) => heading.textContent)
        .join(" "),
    ),
    menus: menus.filter((menu) => menu.length),
    has_overview:
      searches.length > 0 ||
      all.some((link) => (link.textContent ?? "").length < 40 && OVERVIEW.test(link.textContent ?? "")),
    linked_pages: new Set(
      all
        .map((link) => link.getAttribute("href")?.split("#")[0])
        .filter((href) => href && (!/^\w+:|^\/\//.test(href) || href.startsWith(location.origin))),
    ).size,
  };
};
