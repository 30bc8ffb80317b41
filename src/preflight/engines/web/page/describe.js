// Says where an element is, for the author, and what it is, for its fingerprint.

const { memo, memoByValue, attributesOf, childrenOf, collapse, parentOf, positionOf } = preflight.dom;
const { explicitRole, regionOf } = preflight.semantics;

const NAMING = ["type", "name", "alt", "title", "placeholder", "aria-label", "http-equiv"];
const ADDRESSES = ["href", "src", "data", "poster"];
const PHRASING =
  /^(a|abbr|b|bd[io]|cite|code|del|dfn|em|font|i|ins|kbd|mark|q|s|samp|small|span|strong|su[bp]|time|tt|u|var)$/;
// Their whole content is what they are. Other elements are containers, whose content comes and goes.
const LEAVES = "a, button, label, summary, h1, h2, h3, h4, h5, h6, th, [role=button], [role=link], [role=heading]";
// Counters, hashes and the ids that frameworks make up.
const GENERATED = /[:«_]r_?\w{1,6}[:»_]|[a-z]*\d[a-z\d]*/gi;
const BUILD_HASH = /[.-](?=[\w-]*[\dA-Z])\w{8,}(?=\.\w+$)/;
const MONTHS = "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?";
const DAYS = "(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|today|yesterday";
const CHANGING = new RegExp(
  `\\b(?=[a-f]*\\d)[\\da-f]{7,40}\\b|\\d+(st|nd|rd|th|\\s?[ap]m|\\s(second|minute|hour|day|week|month|year)s?)?|\\b(${MONTHS}|${DAYS})\\b`,
  "gi",
);

const placesIn = memo((parent) => {
  const counts = new Map();
  const places = new Map();
  for (const child of parent.children) {
    counts.set(child.localName, (counts.get(child.localName) ?? 0) + 1);
    places.set(child, counts.get(child.localName));
  }
  return { counts, places };
});

const selectorOf = memo((element) => {
  const root = element.getRootNode();
  const host = root.host ? `${selectorOf(root.host)} >>> ` : "";
  const id = element.getAttribute("id");
  if (id && id.length < 80 && root.querySelectorAll(`#${CSS.escape(id)}`).length === 1)
    return `${host}#${CSS.escape(id)}`;
  const tag = CSS.escape(element.localName);
  if (element === document.body || !element.parentNode) return tag;
  const { counts, places } = placesIn(element.parentNode);
  const step = counts.get(element.localName) > 1 ? `${tag}:nth-of-type(${places.get(element)})` : tag;
  return element.parentElement ? `${selectorOf(element.parentElement)} > ${step}` : host + step;
});

function startTag(element) {
  const secret = element.matches("input[type=password]");
  const attributes = attributesOf(element)
    .filter(([name]) => !(secret && name === "value"))
    .map(
      ([name, value]) =>
        ` ${name}="${(value.length > 150 ? `${value.slice(0, 150)}…` : value).replaceAll('"', "&quot;")}"`,
    );
  return `<${element.localName}${attributes.join("")}>`;
}

/** Without the host, the query and a bundler's hash, which change from one deployment to the next. */
function addressOf(value, isLink) {
  const url = URL.parse(value, document.baseURI);
  if (!url || url.protocol === "blob:" || value.startsWith("#")) return "";
  if (url.protocol === "data:") return `${value.length}${value.slice(-200)}`;
  return isLink ? url.pathname : url.pathname.replace(BUILD_HASH, "");
}

function ownText(element) {
  if (element.matches(LEAVES)) return element.textContent;
  if (element.localName === "table") return element.caption?.textContent ?? "";
  const children = childrenOf(element);
  if (
    element.matches("html, body") ||
    !children.some((child) => child.nodeType === Node.TEXT_NODE && /\S/.test(child.data))
  ) {
    return children.every((child) => !child.localName || PHRASING.test(child.localName)) ? element.textContent : "";
  }
  return children.map((child) => (child.nodeType === Node.TEXT_NODE ? child.data : "")).join("");
}

/** `steady` leaves out the dates, counts and versions in its text. */
function identityOf(element, steady = false) {
  const attributes = new Map(attributesOf(element));
  const naming = NAMING.map((name) =>
    name === "name" ? attributes.get(name)?.replace(GENERATED, "") : attributes.get(name),
  );
  const addresses = ADDRESSES.map((name) => attributes.has(name) && addressOf(attributes.get(name), name === "href"));
  const choice = element.matches("input:is([type=radio], [type=checkbox], [type=submit])") && attributes.get("value");
  const inner =
    element.matches(`${LEAVES}, video, audio, svg`) && element.querySelector("img[src], source[src], path[d]");
  const picture = inner && (inner.getAttribute("d")?.slice(0, 60) ?? addressOf(inner.getAttribute("src")));
  const text = element.matches("select, textarea") ? "" : collapse(ownText(element)).slice(0, 200);
  const said = (words) => (steady && words ? words.replace(CHANGING, "#").replace(/#[#\s\p{P}]*/gu, "#") : words);
  const labels = naming.map((value, index) => (/title|label/.test(NAMING[index]) ? said(value) : value));
  return JSON.stringify([element.localName, explicitRole(element), labels, addresses, choice, picture, said(text)]);
}

/** It has no words and no address of its own, so other elements may well share its identity. */
const isNameless = (element) =>
  !element.matches("html, body, [src], [name], [placeholder], [href]:not([href=''], [href^='#'])") &&
  !/\S/.test(ownText(element));

/** Elements with the same classes come from the same template. */
function componentOf(element) {
  const classes = [...element.classList].filter((name) => !/\d/.test(name)).sort();
  return classes.length ? [element.localName, ...classes].join(".") : null;
}

/** Its author coloured these very words, as an editor's toolbar does. */
function hasOwnColour(element) {
  const block = preflight.layout.blockOf(element);
  const isColoured = (each) => Boolean(each.style?.color) || each.matches("font[color]");
  return isColoured(preflight.dom.nearest(element, (each) => each === block || isColoured(each)));
}

// Sites that have no landmarks still name these parts.
const SHARED_PART = /(^|[\s_-])(site|page|global|main)?[-_]?(footer|navbar|masthead|sidebar|cookie-?banner)($|\s)/i;
const inSharedPart = memo((element) => {
  if (element.matches("main, article, [role=main], body")) return false;
  const named = SHARED_PART.test(`${element.getAttribute("id")} ${element.getAttribute("class")}`);
  return named || element.matches("header, footer, nav") || Boolean(parentOf(element) && inSharedPart(parentOf(element)));
});
const isInTemplate = (element) =>
  element.matches("html, meta") ||
  /^(banner|contentinfo|navigation|complementary|search)$/.test(regionOf(element)) ||
  (inSharedPart(element) && !element.closest("main, article, [role=main]"));

const signatureOf = (element) => JSON.stringify(attributesOf(element).toSorted());
const peersByTag = memoByValue((tag) => {
  const twins = new Map();
  const places = new Map();
  [...document.getElementsByTagName(tag)].forEach((element, peer) => {
    const signature = signatureOf(element);
    const twin = twins.get(signature) ?? 0;
    twins.set(signature, twin + 1);
    places.set(element, { peer, twin });
  });
  return { twins, places };
});

/** What source_lines.py needs to find the start tag. */
function sourceOf(element) {
  const { twins, places } = peersByTag(element.localName);
  if (!places.has(element)) return null;
  return {
    tag: element.localName.toLowerCase(),
    attributes: Object.fromEntries(attributesOf(element).map(([name, value]) => [name.toLowerCase(), value])),
    twins: twins.get(signatureOf(element)),
    peers: places.size,
    ...places.get(element),
  };
}

function pageBoxOf(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  if (right <= left || bottom <= top || !parentOf(element)) return null;
  return [left + scrollX, top + scrollY, right + scrollX, bottom + scrollY].map(Math.round);
}

/** Takes pairs of references: the element at fault, and another to point at or null. */
const all = (pairs, withSource) =>
  pairs.map(([owner, other]) => {
    const [element, shown] = [preflight.element(owner), preflight.element(other ?? owner)];
    return {
      identity: identityOf(element),
      steadyIdentity: identityOf(element, true),
      surroundings: isNameless(element) ? preflight.surroundingsOf(element) : null,
      component: componentOf(element),
      ownColour: hasOwnColour(element),
      ownPicture: /url\(.*/.exec(element.style?.backgroundImage ?? "")?.[0].slice(-200) ?? "",
      region: regionOf(element),
      inTemplate: isInTemplate(element),
      order: positionOf(element),
      selector: selectorOf(shown),
      snippet: startTag(shown),
      text: shown.matches("html, body, textarea") ? "" : (shown.innerText ?? shown.textContent).slice(0, 400),
      bbox: pageBoxOf(shown),
      source: withSource ? sourceOf(shown) : null,
    };
  });

preflight.describe = { all, selectorOf };
