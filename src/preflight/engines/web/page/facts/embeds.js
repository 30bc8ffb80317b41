// @ts-check
// What a document plays, and what it shows of other documents.

const { dom, layout, semantics } = /** @type {Shared} */ (preflight);

const PLAYERS =
  /(^|\.)(youtube(-nocookie)?\.com|vimeo\.com|dailymotion\.com|wistia\.(net|com)|brightcove\.net|soundcloud\.com|kaltura\.com|panopto\.(com|eu))$/;
const SOUND = /\.(mp3|m4a|wav|wma|og[ga]|opus|aac|flac)$/i;
const FILM = /\.(mp4|m4v|mov|webm|ogv|wmv|avi|mpe?g)$/i;
const PICTURE = /\.(svgz?|png|jpe?g|gif|webp|avif)$|^image\//i;
// A tool that asks for consent keeps the address in one of these until it has it.
const HELD_BACK = ["data-src", "data-cookieblock-src", "data-src-cmplz", "data-lazy-src"];

/** @param {string | null | undefined} address */
const parsed = (address) => (address ? URL.parse(address, document.baseURI) : null);
/** @param {URL | null} url */
const isWeb = (url) => /^https?:$/.test(url?.protocol ?? "");
/** @param {Element} element @param {string[]} names */
const addressIn = (element, names) => names.map((name) => parsed(element.getAttribute(name))).find(isWeb) ?? null;
/** @param {URL | null} url */
const isPlayer = (url) => PLAYERS.test(url?.hostname ?? "");

function recordings() {
  const players = /** @type {HTMLMediaElement[]} */ (dom.query("audio, video")).flatMap((media) => {
    const source = media.querySelector("source");
    const url = parsed(media.currentSrc) ?? addressIn(media, ["src", ...HELD_BACK]) ?? (source && addressIn(source, ["src", ...HELD_BACK]));
    const hasTrack = [...media.textTracks].some(({ kind }) => kind === "captions" || kind === "subtitles");
    const seconds = Number.isFinite(media.duration) ? Math.round(media.duration) : null;
    const entry = { kind: media.localName, address: isWeb(url) ? String(url) : "", seconds, hasTrack };
    return url ? [{ ...entry, ref: preflight.ref(media), name: media.ariaLabel ?? media.title }] : [];
  });
  const links = dom.query("a[href]").flatMap((link) => {
    const url = semantics.targetOf(link);
    const kind = url && isWeb(url) && (SOUND.test(url.pathname) ? "audio" : FILM.test(url.pathname) && "video");
    return kind ? [{ kind, address: String(url), name: semantics.linkNameOf(link), isLink: true }] : [];
  });
  return [...players, ...links];
}

/** Those that people can see. A hidden or tiny one counts visitors. */
const holders = () =>
  dom.query("iframe, frame, object, embed").flatMap((holder) => {
    const loaded = holder.hasAttribute("srcdoc") ? null : addressIn(holder, ["src", "data"]);
    const url = loaded ?? addressIn(holder, HELD_BACK);
    const isHeldBack = Boolean(url && !loaded);
    const isShown = layout.isVisible(holder) && layout.exceeds(layout.boxOf(holder), 10);
    const isFrame = holder.matches("iframe, frame");
    const isPicture = PICTURE.test(url?.pathname ?? "") || PICTURE.test(holder.getAttribute("type") ?? "");
    // An `embed` in an `object` is its twin for old browsers.
    if (!(isShown || isHeldBack) || (!isFrame && (isPicture || !url || holder.parentElement?.closest("object")))) return [];
    const inner = /** @type {HTMLIFrameElement} */ (holder).contentDocument;
    return {
      ref: preflight.ref(holder),
      address: url ? String(url) : "",
      name: holder.ariaLabel ?? holder.title,
      isPlayer: isPlayer(url),
      isFrame,
      isDocument: Boolean(preflight.references.embeddedBy(holder)),
      isHeldBack,
      isExposed: semantics.isExposed(holder),
      // A frame stays blank while it waits for its page, and after it was sent a download.
      isBlank: Boolean(loaded && inner?.URL === "about:blank" && !inner.body?.firstChild),
    };
  });

preflight.embeds = { recordings, frames: holders, isPlayer };
