// Collects the page's words. Python judges them, with the lists and the detector that all engines share.

const { dom, layout, semantics, ref } = preflight;
const { collapse, parentOf, query } = dom;
const { nameOf, isExposed, languageOwner, linkNameOf, targetOf } = semantics;

const MAX_CHARACTERS = 20000;
const sentenceAround = dom.within("p, li, td, th, dd, dt, figcaption, [role=listitem], [role=cell], [role=gridcell]");

/** For each element that declares a language, the text that takes its language from there, block by block. */
function languages() {
  const pieces = semantics
    .prose(document)
    .filter((text) => layout.isRendered(parentOf(text)))
    .map((text) => ({ element: parentOf(text), text: text.data }));
  const named = query("img[alt], img[aria-labelledby], [aria-label]").filter(isExposed);
  pieces.push(
    ...named.map((element) => ({
      element,
      text: element.matches("img") ? nameOf(element) : element.ariaLabel,
      isName: true,
    })),
  );
  if (window === top && dom.isWholePage())
    pieces.push({ element: document.documentElement, text: document.title, isName: true });
  const owners = Map.groupBy(pieces, ({ element }) => languageOwner(element));
  owners.delete(null);
  return [...owners]
    .filter(([owner]) => axe.utils.isValidLang(axe.utils.getBaseLang(owner.getAttribute("lang"))))
    .map(([owner, own]) => ({
      ref: ref(owner),
      language: owner.getAttribute("lang"),
      // The text of a dialog alone says nothing of the language around it.
      isWhole: dom.holds(dom.scope, owner),
      isPage: owner === document.documentElement && window === top,
      blocks: [...Map.groupBy(own, ({ element, isName }) => (isName ? element : layout.blockOf(element)))].map(
        ([block, parts]) => {
          const text = collapse(parts.map((part) => part.text).join(" ")).slice(0, MAX_CHARACTERS);
          return [text.length >= 60 ? ref(block) : null, text];
        },
      ),
    }));
}

const exposedLinks = dom.memo(() => query(semantics.LINK).filter((link) => isExposed(link) && linkNameOf(link)));
const contextOf = (link) => sentenceAround(link) ?? layout.blockOf(parentOf(link));

const textIn = dom.memo((element) => collapse(element.textContent));

/** "Click here." after a full stop says neither what for, nor that it is more of the same. */
function isOwnSentence(link) {
  const texts = /^click here\W*$/i.test(textIn(link)) && preflight.lines.around(link)?.texts;
  if (!texts) return false;
  const [first, last] = [texts.findIndex((text) => link.contains(text)), texts.findLastIndex((text) => link.contains(text))];
  return /[.!]\s*$/.test(texts[first - 1]?.data ?? "") && /^\s*([.!]|$)/.test(texts[last + 1]?.data ?? "");
}

/** Words that a screen reader can fetch without leaving the link. */
function hasContext(link) {
  const addsWords = (words) => /\p{L}{3}/u.test(words.toLowerCase().replace(textIn(link).toLowerCase(), ""));
  if (link.matches("[aria-describedby]") || addsWords(link.getAttribute("title") ?? "")) return true;
  if (link.closest("td") && preflight.tables.isInHeadedTable(link)) return true;
  if (isOwnSentence(link)) return false;
  const context = contextOf(link);
  // A cell that only lays the page out is no sentence, so in there the link has just its own line.
  if (!sentenceAround(link) || context.matches("td")) {
    const line = preflight.lines.around(link);
    const isBeside = layout.isInline(link) && preflight.appearance.proseBeside(link).length > 0;
    if (line ? addsWords(preflight.lines.wordsOf(line)) : isBeside) return true;
  } else if (addsWords(textIn(context).slice(0, 200))) return true;
  const outerItem = link.closest("li")?.parentElement.closest("li");
  return Boolean(outerItem && addsWords(textIn(outerItem).slice(0, 200)));
}

const isShort = (text) => text.length <= 40;

/** The distinct short names of links. `linksNamed` then gives the links that have the poor ones. */
const linkNames = () => [...new Set(exposedLinks(document).map(linkNameOf).filter((name) => isShort(name) || /^http\S+\?\S+$/.test(name)))];

function linksNamed(names) {
  const poor = new Set(names);
  const links = exposedLinks(document).filter(
    (link) => poor.has(linkNameOf(link)) && !semantics.inCode(link) && !link.querySelector("code"),
  );
  return links.map((link) => ({ ref: ref(link), hasContext: hasContext(link) }));
}

const named = (selector) =>
  query(selector)
    .filter(isExposed)
    .map((element) => [ref(element), nameOf(element)])
    .filter(([, name]) => name);

preflight.wording = {
  languages,
  linkNames,
  linksNamed,
  alternatives: () => named("img, [role=img], input[type=image], area, canvas[aria-label]"),
  headings: () => named(`${semantics.HEADING}, ${semantics.TEXT_FIELD}, select`).filter(([, name]) => isShort(name)),
  title: () =>
    window === top && dom.isWholePage() && document.title ? [[ref(document.documentElement), document.title]] : [],
};

/** Addresses that differ only by a default file name or a final slash lead to one place. */
const placeOf = (url) => url && `${url.host}${url.pathname.replace(/(\/index\.\w+|\/)$/, "")}${url.search}${url.hash}`;

function ambiguousLinks(keyOf) {
  const links = exposedLinks(document).filter((link) => /[\p{L}\p{N}]/u.test(linkNameOf(link)));
  const sets = [...Map.groupBy(links, keyOf).values()].filter((set) => set.length > 1);
  const destination = (link) => placeOf(targetOf(link)) ?? link.getAttribute("onclick");
  return sets.flatMap((set) => set.find((link) => destination(link) !== destination(set[0])) ?? []);
}

const lowerName = (link) => linkNameOf(link).toLowerCase();
const sameInContext = dom.memo(() =>
  ambiguousLinks((link) => {
    const context = contextOf(link);
    const standsAlone = textIn(context) === textIn(link) && !context.matches("li, td, th, dd, dt");
    return `${standsAlone ? "" : dom.positionOf(context)} ${link.getAttribute("aria-describedby")} ${lowerName(link)}`;
  }),
);

preflight.rule("link-same-name", ({ review }) => {
  for (const link of sameInContext(document))
    review(link, "Another link with the same name and the same context leads elsewhere.");
  return exposedLinks(document).length;
});

preflight.rule("link-same-name-anywhere", ({ review }) => {
  const reported = new Set("web.link-same-name" in preflight.wanted ? sameInContext(document) : []);
  for (const link of ambiguousLinks(lowerName)) {
    if (!reported.has(link)) review(link, "Another link on the page has the same name, and leads elsewhere.");
  }
  return exposedLinks(document).length;
});

const THING = "(?:button|link|menu|navigation|box|icon|panel|sidebar|column|tab|field)s?";
const SENSORY = new RegExp(
  `\\b(?:(?:red|green|blue|yellow|orange|round|square|triangle|triangular|circular) ${THING}|${THING} (?:on|to|at) (?:the|your) (?:right|left))\\b`,
  "i",
);

preflight.rule("sensory-instruction", ({ review }) => {
  for (const text of dom.texts) {
    if (
      text.length > 15 &&
      SENSORY.test(collapse(text.data)) &&
      !semantics.inCode(parentOf(text)) &&
      layout.isVisible(text)
    ) {
      review(
        parentOf(text),
        "The text points at something by its colour, shape or side. Check that it also gives its name.",
      );
    }
  }
  return dom.texts.length;
});

preflight.wording.SENSORY = SENSORY;
preflight.wording.frames = () =>
  query("iframe, frame")
    .filter(isExposed)
    .map((frame) => [ref(frame), nameOf(frame).toLowerCase(), placeOf(URL.parse(frame.src)) ?? frame.srcdoc]);
