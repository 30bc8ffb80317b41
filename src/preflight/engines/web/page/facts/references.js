// @ts-check
// What a document refers to: its links, the documents that it embeds, and the style sheets that do not shape it.

const { dom, layout, semantics } = preflight;

const DOCUMENT = /\.(pdf|docx?|pptx?|ppsx?|xlsx?|od[tsp]|epub|rtf)$/i;
const MEDIA = /\.(svgz?|png|jpe?g|gif|webp|avif|mp[34]|webm|og[gv]|wav|mov|swf)$|^(image|video|audio)\//i;
// A letter of UTF-8 that was read as Western European: its first byte, and those that go on from it.
const GOES_ON = "[\u0080-\u00bf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]";
const MISREAD = new RegExp(`[ÃÄÅÐ][\u00a1-\u00bf]|([Â-ß]${GOES_ON}){2}|[Â-Å]${GOES_ON}[a-z]|â€|[à-ð]${GOES_ON}{2}[à-ð]`);
// Scripts and frameworks turn such a link into a command, and `nofollow` asks crawlers to leave it alone.
const ACTS = `[rel~=nofollow i], [role=button i], [onclick], [data-method], [data-turbo-method], [data-confirm],
  [data-turbo-confirm], [data-remote], [data-ajax], [hx-post], [hx-put], [hx-patch], [hx-delete]`;
const LOOKS = ["color", "background-color", "background-image", "opacity", "font-size", "font-weight"];
const SIGN_OUT = new RegExp(`^\\W*(${semantics.SIGN_OUT})\\W*$`, "i");

/** @param {URL | null} url */
const isWeb = (url) => /^https?:$/.test(url?.protocol ?? "");

/**
 * The document that a frame, object or viewer shows, if it is one that the page's rules do not read.
 * @param {HTMLIFrameElement | HTMLObjectElement} holder
 * @returns {URL | null}
 */
function embeddedBy(holder) {
  const address = holder.getAttribute("src") || holder.getAttribute("data");
  const url = address && !holder.hasAttribute("srcdoc") ? URL.parse(address, holder.baseURI) : null;
  if (!url || !isWeb(url) || MEDIA.test(url.pathname) || MEDIA.test(holder.getAttribute("type") ?? "")) return null;
  const viewed = ["file", "url", "src"].map((name) => URL.parse(url.searchParams.get(name) ?? "", url));
  const named = [url, ...viewed].find((each) => each && isWeb(each) && DOCUMENT.test(each.pathname));
  if (named || !holder.matches("iframe, frame")) return named ?? url;
  // A frame that was sent a download stays blank.
  const inner = holder.contentDocument;
  return inner && (inner.URL === "about:blank" || inner.contentType === "application/pdf") ? url : null;
}

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  try {
    return [...sheet.cssRules];
  } catch {
    return []; // It comes from another site.
  }
}

/** The addresses of sheets for print or for another screen. */
function idleSheets() {
  /** @type {HTMLLinkElement[]} */
  const links = dom.query("link[rel~=stylesheet i]");
  // A sheet marked for print that a handler then switches on is a trick to load it late.
  const isIdle = (/** @type {HTMLLinkElement} */ link) =>
    link.relList.contains("alternate") || (!matchMedia(link.media).matches && !link.hasAttribute("onload"));
  const imports = [...document.styleSheets].flatMap(rulesOf).filter((rule) => rule instanceof CSSImportRule);
  return [
    ...links.filter(isIdle).map((link) => link.href),
    ...imports
      .filter((rule) => !matchMedia(rule.media.mediaText).matches)
      .map((rule) => String(URL.parse(rule.href, rule.parentStyleSheet?.href ?? document.baseURI))),
  ];
}

/** Scripts and most attributes are left out, since they hold tokens that change with each request. @param {string} shown */
function contentOf(shown) {
  const named = (/** @type {Element} */ each) =>
    each instanceof HTMLImageElement ? `${each.getAttribute("src")} ${each.alt}` : each.localName + (each.ariaLabel ?? "");
  return [...dom.elements.map(named), shown].join(" ");
}

/** @param {CSSStyleSheet} sheet @returns {string} */
function sheetText(sheet) {
  const texts = rulesOf(sheet).map((rule) =>
    rule instanceof CSSImportRule && rule.styleSheet ? sheetText(rule.styleSheet) : rule.cssText,
  );
  return texts.join("") || (sheet.href ?? "");
}

/** The computed styles stand in for what no sheet shows: attributes, and the sheets of other sites. */
function styles() {
  const looks = dom.elements.map((/** @type {Element} */ each) => {
    const style = getComputedStyle(each);
    return LOOKS.map((name) => style.getPropertyValue(name)).join();
  });
  return [...[...document.styleSheets, ...document.adoptedStyleSheets].map(sheetText), ...[...new Set(looks)].sort()].join(" ");
}

/** @param {string} text */
const isGarbled = (text) => text.includes("\uFFFD") || MISREAD.test(text);

/** @param {string} text */
function digestOf(text) {
  let [one, other] = [0, 0];
  for (let index = 0; index < text.length; index++) {
    one = Math.imul(one ^ text.charCodeAt(index), 0x01000193);
    other = (Math.imul(other, 31) + text.charCodeAt(index)) | 0;
  }
  return `${text.length}.${one >>> 0}.${other >>> 0}`;
}

preflight.references = {
  idleSheets,
  embeddedBy,
  address: () => location.href,
  all() {
    /** @type {HTMLAnchorElement[]} */
    const links = dom.query("a[href], area[href]").filter((/** @type {Element} */ a) => isWeb(semantics.targetOf(a)));
    /** @type {HTMLIFrameElement[]} */
    const holders = dom.query("iframe, frame, object, embed");
    const canonical = dom.query("link[rel~=canonical i][href]")[0]?.href ?? null;
    const addressOf = (/** @type {Element} */ link) => String(semantics.targetOf(link));
    const shown = document.body?.innerText ?? "";
    const content = contentOf(shown);
    return {
      links: links.map(addressOf),
      sign_out_links: links.filter((link) => SIGN_OUT.test(link.ariaLabel ?? link.textContent ?? "")).map(addressOf),
      action_links: links.filter((link) => link.matches(ACTS)).map(addressOf),
      embedded: holders.map(embeddedBy).filter(Boolean).map(String),
      frames: holders.filter(layout.isVisible).map((holder) => holder.src ?? ""),
      canonical,
      content_digest: digestOf(content),
      style_digest: digestOf(styles()),
      garbled: isGarbled(`${document.title} ${content}`),
    };
  },
  /** The browser's complaint about an XHTML page, which it shows above what it could read. */
  takeParseError() {
    const notice = document.contentType === "text/html" ? null : document.querySelector("parsererror");
    notice?.remove();
    return notice && (notice.querySelector("div") ?? notice).textContent;
  },
};
