// @ts-check
// Links that hide what they are, or what they will do.

const { dom, layout, semantics, colour, rule } = /** @type {Shared} */ (preflight);
const { linkNameOf, targetOf } = semantics;
const { style } = layout;

const FILE =
  /\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|csv|zip|exe|dmg|msi|mp[34]|m4[av]|wav|og[gv]|webm|mov|avi|wmv)$/i;
const RECORDING = /\.(mp[34]|m4[av]|wav|og[gv]|webm|mov|avi|wmv)$/i;
const NAMES_FORMAT =
  /download|herunterlad|télécharg|descarg|\b(word|excel|powerpoint|spreadsheet|audio|video|listen|watch)\b|\d\s?[kmg]i?b\b/i;
const WARNS =
  /new (browser )?(window|tab)|opens in|external|pop-?up|neue[mns]? (fenster|tab)|nouvel(le)? (onglet|fenêtre)|nueva (ventana|pestaña)/i;
const TO_TOP = /\b(top|up|oben|haut|arriba|start|home)\b/i;

const links = dom.memo(() => dom.query("a[href]:not([role]), a[href][role=link]").filter(semantics.isExposed));
/** @param {Element} link */
const hrefOf = (link) => (link.getAttribute("href") ?? "").trim();
/** All that is said of a link. @param {HTMLElement} link */
const wordsAbout = (link) =>
  [
    linkNameOf(link),
    link.title,
    ...dom.referredBy(link, "aria-describedby").map((note) => note.textContent),
    link.nextSibling?.textContent?.slice(0, 40),
  ].join(" ");

/** @param {string} name @param {(link: HTMLElement) => unknown} test @param {string} message */
const linkRule = (name, test, message) =>
  rule(name, ({ review }) => {
    for (const link of links(document)) if (test(link)) review(link, message);
    return links(document).length;
  });

linkRule(
  "link-punctuation",
  (link) =>
    !/[\p{L}\p{N}]/u.test(link.textContent ?? "") &&
    /^[\p{P}\p{Sm}\p{Co}\s^`←-⇿■-◿]+$/u.test(linkNameOf(link)) &&
    !link.matches("[title], [aria-describedby]") &&
    !semantics.inCode(link) &&
    !link.querySelector("code"),
  "The link's name is only punctuation or a symbol, which a screen reader may not speak at all.",
);

linkRule(
  "link-as-button",
  (link) => {
    const href = hrefOf(link);
    if (/^javascript:|^#!?$/i.test(href) === false || link.matches("[aria-current], [aria-disabled=true]"))
      return false;
    if (href !== "#" || link.matches("[onclick], [data-toggle], [data-bs-toggle]")) return true;
    // An empty fragment also leads to the top, and so stands for this page in its own menu.
    const name = linkNameOf(link).toLowerCase();
    return name && !TO_TOP.test(name) && !dom.collapse(document.title).toLowerCase().includes(name);
  },
  "The link leads nowhere. If a script makes it act, a screen reader still announces a link, and Space does not press it.",
);

linkRule(
  "link-new-window",
  (link) =>
    (link.matches("[target=_blank i], [target=_new i], [target=blank i]") ||
      /window\.open/.test(`${link.getAttribute("onclick")} ${hrefOf(link)}`)) &&
    !WARNS.test(`${wordsAbout(link)} ${getComputedStyle(link, "::after").content}`),
  "The link opens a new window or tab, and does not say so.",
);

linkRule(
  "link-file-type",
  (link) => {
    const type = FILE.exec(hrefOf(link).split(/[?#]/)[0])?.[1].toLowerCase();
    return type && !wordsAbout(link).toLowerCase().includes(type) && !NAMES_FORMAT.test(wordsAbout(link));
  },
  "The link leads to a document, download or recording, and does not say so.",
);

linkRule(
  "linked-recording",
  (link) => RECORDING.test(hrefOf(link).split(/[?#]/)[0]) && !preflight.media.namesTranscript(),
  "The link leads to a recording, and the page mentions no transcript. Check for one, and for captions in a video.",
);

linkRule(
  "link-title-repeats",
  (link) => link.title && dom.collapse(link.title).toLowerCase() === dom.collapse(link.textContent).toLowerCase(),
  "The link's title repeats its text, so some screen readers say it twice.",
);

linkRule(
  "link-fragment-missing",
  (link) => {
    const fragment = hrefOf(link).startsWith("#") && semantics.fragmentOf(link);
    // These are routes of an app, and the name that browsers give the top.
    if (!fragment || /^[!/]|^top$|=/i.test(fragment) || link.getRootNode() !== document) return false;
    return !semantics.anchorNamed(fragment) && !semantics.anchorNamed(hrefOf(link).slice(1));
  },
  "The link points at a place on this page that does not exist.",
);

rule("link-adjacent", ({ review }) => {
  const all = links(document);
  all.forEach((link, index) => {
    const before = all[index - 1];
    if (!before || hrefOf(before) !== hrefOf(link) || /^#?$|^javascript:/i.test(hrefOf(link))) return;
    if (before.getRootNode() !== link.getRootNode() || !targetOf(link) || ![before, link].every(semantics.isTabbable))
      return;
    const between = new Range();
    between.setStartAfter(before);
    between.setEndBefore(link);
    if (!/[\p{L}\p{N}]/u.test(String(between)) && semantics.regionOf(before) === semantics.regionOf(link))
      review(link, "The link just before this one leads to the same place, so keyboard users meet it twice.");
  });
  return all.length;
});

const LOOKS = ["color", "font-weight", "font-style", "font-family", "font-size", "text-decoration-line"];

linkRule(
  "link-unmarked",
  (link) => {
    const [own, around] = [style(link), style(dom.parentOf(link))];
    if (!layout.isInline(link) || own.textDecorationLine !== "none") return false;
    const parts = [...link.querySelectorAll("*")];
    if (!parts.every((part) => part.matches("font, span") && part.textContent?.trim() && !colour.layerOf(part).paints)) return false;
    const differs = (/** @type {Element} */ part) => LOOKS.some((name) => style(part).getPropertyValue(name) !== around.getPropertyValue(name));
    if (differs(parts.at(-1) ?? link)) return false;
    if (colour.layerOf(link).paints || own.borderBottomWidth !== "0px" || own.boxShadow !== "none") return false;
    if (semantics.inCode(link) || !layout.isVisible(link)) return false;
    const prose = preflight.appearance
      .proseBeside(link)
      .map((/** @type {Text} */ text) => text.data)
      .join("");
    return dom.collapse(prose).length > 15 && getComputedStyle(link, "::after").content === "none";
  },
  "The link looks just like the text around it, so nobody can see that it is one.",
);

const CURRENT = /(^|[\s_-])(active|current|selected)($|[\s_-])/i;
const MARKS = [...LOOKS.filter((name) => name !== "color"), "background-color", "background-image", "border-width", "border-color", "box-shadow"];

/** All but the colour of its text. @param {Element} link */
const marksOf = (link) =>
  [link, dom.parentOf(link)]
    .flatMap((each) => [
      ...MARKS.filter((name) => name !== "border-color" || style(each).borderWidth !== "0px").map((name) => style(each).getPropertyValue(name)),
      ...["::before", "::after"].map((name) => getComputedStyle(each, name)).map(({ content, width, backgroundColor }) => content === "none" || content + width + backgroundColor),
    ])
    .join();

rule("current-colour-only", ({ review }) => {
  const items = dom.query(":is(nav, [role=navigation], [id*=menu], [id*=nav]) li > a[href]");
  const isCurrent = (/** @type {Element} */ link) => [link, dom.parentOf(link)].some((each) => CURRENT.test(each.getAttribute("class") ?? ""));
  for (const link of items.filter(isCurrent).filter(layout.isVisible)) {
    const list = dom.parentOf(dom.parentOf(link));
    const other = items.find((each) => dom.parentOf(dom.parentOf(each)) === list && !isCurrent(each));
    if (!other || link.hasAttribute("aria-expanded") || marksOf(link) !== marksOf(other)) continue;
    const [own, plain] = [link, other].map((each) => colour.asSeen(colour.parse(style(each).color), each));
    if (colour.hex(own) !== colour.hex(plain) && colour.ratio(own, plain) < 3)
      review(link, "Only the colour of its text marks this item as the present one. Check for another sign of it.", { variant: "current" });
  }
  return items.length;
});
