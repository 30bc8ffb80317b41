// @ts-check
// Meaning that lies in style sheets, and pictures whose words are in doubt.

const { dom, layout, semantics, colour, rule } = /** @type {Shared} */ (preflight);
const { boxOf, isVisible, widthOf, heightOf } = layout;
const { isExposed, nameOf } = semantics;

const MAX_GIFS = 12;
const MAX_GIF_BYTES = 8 * 2 ** 20;
const VAGUE_NAME =
  /^(an? |the |my )?(i?frame|inline frame|embed(ded)?( content)?|content|widget|title|untitled|blank|button|btn|image button|icon|click( here| me)?|press here|arrow|youtube video player|video)\W*\d*$|^https?:\/\/\S+$|^\S+\.(html?|php|aspx?)$/i;
const SYMBOL = /^\s*[×«»‹›<>←-⇿■-◿☰✕✖❮❯⟨⟩⋮⋯]{1,2}\s*$/;
const controlAround = dom.within(
  "a[href], button, label, summary, [role=img], [role=button], [role=link], [aria-label]",
);

const images = dom.memo(() => dom.query("img[alt]").filter(isVisible));
/** @param {Element} element */
const shortSideOf = (element) => Math.min(widthOf(boxOf(element)), heightOf(boxOf(element)));
/** @param {string} text @returns {string[]} */
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];

rule("background-image", ({ review }) => {
  const pictured = dom.elements.filter((element) => colour.layerOf(element).image?.includes("url("));
  for (const element of pictured) {
    if (element.matches("html, body, input, select, textarea, hr, img") || controlAround(element) || wordsOf(element.title).length > 1)
      continue;
    if (
      /\S/.test(element.textContent ?? "") ||
      element.querySelector("img, svg, input") ||
      !isExposed(element) ||
      !isVisible(element)
    )
      continue;
    // A small picture carries meaning where it is all that a cell holds. One that is laid under other things does not.
    const cell = element.closest("td, dd");
    const isAlone = cell && !/\S/.test(cell.textContent ?? "") && cell.closest("table, dl")?.querySelector("th, dt");
    const isLaidUnder = ["absolute", "fixed"].includes(layout.position(element));
    if (isAlone || (shortSideOf(element) >= 40 && !isLaidUnder))
      review(element, "This is a CSS background image, so it has no alt text. Check that it is only decoration.");
  }
  return pictured.length;
});

rule("generated-text", ({ review }) => {
  for (const { element, words } of preflight.pseudoText.added()) {
    // What follows a slash is the author's alternative for it.
    if (words.includes('" / "') || element.closest("td") || element.ariaLabel) continue;
    if (isExposed(element) && !element.textContent?.includes(words))
      review(element, "A style sheet adds words here. They are lost with a reader's own styles, and in translation.");
  }
  return dom.elements.length;
});

rule("image-title-conflict", ({ review }) => {
  const titled = images(document).filter((image) => wordsOf(image.title).length && !controlAround(dom.parentOf(image)));
  for (const image of titled) {
    const said = wordsOf(image.alt);
    if (!image.alt.trim())
      review(image, "The image's empty alt text marks it as decorative, but its title gives it a meaning.");
    else if (
      !/©|credit|photo:|copyright/i.test(image.title) &&
      !wordsOf(image.title).some((word) => said.includes(word))
    )
      review(image, "The image's alt text and its title have no word in common. Check which one is right.");
  }
  return titled.length;
});

rule("image-spacer", ({ review }) => {
  const worded = dom.query("img[alt]").filter((image) => image.alt.trim() && isExposed(image) && !controlAround(image));
  for (const image of worded) {
    const isDot =
      image.naturalWidth === 1 &&
      image.naturalHeight === 1 &&
      !image.matches("[data-src], [data-srcset], [class*=lazy]");
    const isNamedSo = /\/(spacer|blank|clear|transparent|shim|divider|separator|bullet)[-_\d]*\.(gif|png)$/i.test(
      image.src.slice(-80),
    );
    if (
      isDot ||
      isNamedSo ||
      /^((top|bottom|upper|lower|left|right|rounded)[ -])+(corner|border|edge|shadow)$/i.test(image.alt.trim()) ||
      (image.naturalWidth && isVisible(image) && shortSideOf(image) <= 6 && widthOf(boxOf(image)) > 100) ||
      /^(spacer|divider|separator|bullet|decorati\w+|blank|(horizontal|vertical) (line|rule|bar))( image| gif| graphic| line| point)?$/i.test(image.alt.trim())
    )
      review(image, "The image seems to be a spacer or decoration, yet screen readers announce it.");
  }
  return worded.length;
});

rule("image-link-silent", ({ review }) => {
  const linked = images(document).filter((image) => !image.alt && image.closest("a[href], figure"));
  for (const image of linked) {
    const holder = /** @type {HTMLElement} */ (image.closest("a[href], figure"));
    if (shortSideOf(image) >= 100 && image.naturalWidth && /\S/.test(holder.textContent ?? ""))
      review(
        image,
        "The large image has empty alt text. Check that the link's text or the caption says all that it shows.",
      );
  }
  return linked.length;
});

rule("image-alt-long", ({ review }) => {
  // In a link it is the link's name, and is heard in every list of links.
  for (const image of images(document).filter((each) => each.alt.length > (each.closest("a[href]") ? 150 : 250)))
    review(image, `The alt text has ${image.alt.length} characters, which a screen reader gives in one piece.`);
  return images(document).length;
});

rule("name-vague", ({ review }) => {
  const named = dom
    .query("iframe, frame, input[type=image], button:has(img, svg), button[aria-label]")
    .filter(isExposed);
  for (const element of named.filter(
    (each) => VAGUE_NAME.test(nameOf(each)) && !/\S/.test(each.matches("button") ? each.innerText : ""),
  ))
    review(
      element,
      `The name would fit any ${element.matches("iframe, frame") ? "frame" : "button"}, and does not say what this one is for.`,
    );
  const buttons = dom.query("button:not([aria-label], [aria-labelledby], [title], :has(img, svg))");
  for (const button of buttons.filter((each) => SYMBOL.test(each.textContent ?? "") && isExposed(each) && SYMBOL.test(nameOf(each))))
    review(button, "The button's name is only a symbol, which a screen reader may skip or call by its shape.", { group: "symbol" });
  return named.length + buttons.length;
});

rule("embedded-player", ({ review }) => {
  const players = dom
    .query("iframe[src]")
    .filter((frame) => preflight.embeds.isPlayer(URL.parse(frame.getAttribute("src") ?? "", frame.baseURI)));
  for (const player of players.filter(isVisible))
    review(player, "Another site plays this recording. Check its captions, audio description or transcript there.");
  return players.length;
});

/** How long a GIF moves, in seconds. @param {Uint8Array} bytes */
function secondsOf(bytes) {
  const paletteAfter = (/** @type {number} */ flags) => (flags & 0x80 ? 3 << ((flags & 7) + 1) : 0);
  let [at, frames, hundredths, plays] = [13 + paletteAfter(bytes[10]), 0, 0, 1];
  while (bytes[at] === 0x21 || bytes[at] === 0x2c) {
    if (bytes[at] === 0x2c) {
      frames++;
      at += 11 + paletteAfter(bytes[at + 9]);
    } else {
      // Browsers slow the shortest delays down to a tenth of a second.
      const delay = bytes[at + 4] | (bytes[at + 5] << 8);
      if (bytes[at + 1] === 0xf9) hundredths += delay > 1 ? delay : 10;
      if (bytes[at + 1] === 0xff && String.fromCharCode(...bytes.subarray(at + 3, at + 11)) === "NETSCAPE")
        plays = (bytes[at + 16] | (bytes[at + 17] << 8) || Infinity) + 1;
      at += 2;
    }
    while (bytes[at]) at += bytes[at] + 1;
    at++;
  }
  return frames > 1 ? ((hundredths || frames * 10) * plays) / 100 : 0;
}

/** Null where the file cannot be read, as from another site. @param {string} address */
async function motionOf(address) {
  if (!address.startsWith("data:") && !address.startsWith(`${location.origin}/`)) return null;
  try {
    const response = await fetch(address, { cache: "force-cache", signal: AbortSignal.timeout(3000) });
    if (!response.ok || Number(response.headers.get("content-length")) > MAX_GIF_BYTES) return null;
    return secondsOf(new Uint8Array(await response.arrayBuffer()));
  } catch {
    return null;
  }
}

rule("animated-image", async ({ review }) => {
  const gifs = dom
    .query("img")
    .filter(
      (image) =>
        /^data:image\/gif|\.gif($|[?#])/i.test(image.currentSrc) &&
        image.naturalWidth > 1 &&
        isVisible(image) &&
        shortSideOf(image) >= 24,
    );
  const byFile = [...Map.groupBy(gifs, (image) => image.currentSrc)];
  const motions = await Promise.all(byFile.map(([address], index) => (index < MAX_GIFS ? motionOf(address) : null)));
  byFile.forEach(([, [image]], index) => {
    const seconds = motions[index];
    if (seconds === null)
      review(image, "The GIF could not be read. If it moves for more than 5 seconds, check that it can be stopped.", {
        group: "unread",
      });
    else if (seconds > 5)
      review(
        image,
        `The GIF moves ${seconds === Infinity ? "without end" : `for ${Math.round(seconds)} seconds`}. Check that it can be stopped, and does not flash.`,
      );
  });
  return gifs.length;
});
