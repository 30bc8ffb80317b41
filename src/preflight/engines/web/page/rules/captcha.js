// @ts-check
// Tests for robots that only the eye can pass.

const { dom, layout, semantics, rule } = /** @type {Shared} */ (preflight);

const NAMED = /captcha|securimage|turing|(security|verification|verify|auth|check)[ _-]?(code|image|img)|sicherheitscode/i;
const ASKS =
  /\b(type|enter|copy|retype)\b.{0,30}\b(letters|characters|code|words?|text|numbers?|digits)\b.{0,30}\b(image|picture|shown|you see|displayed)\b/i;
const SAYS_SO = /captcha|you('re| are)( a)? human|not a (ro)?bot|(anti-?|prevent |stop )spam|spam (check|protection)/i;
const OTHER_WAY = /audio|listen|\bhear\b|sound|spoken|vorlesen|anhören|écouter|escuchar/i;
const LEVELS = 4;
const NEAR = 200;

/** @param {Element} element */
const marksOf = (element) =>
  ["id", "class", "name", "alt", "title", "src", "placeholder", "aria-label"].map((name) => element.getAttribute(name)?.slice(0, 200)).join(" ");

/** The smallest box around the picture that has a field for the answer. @param {HTMLElement} picture */
function challengeOf(picture) {
  let box = dom.parentOf(picture);
  for (let level = 0; box && level < LEVELS && box !== document.body; level++, box = dom.parentOf(box)) {
    const { left, top, right, bottom } = layout.boxOf(picture);
    const around = { left: left - NEAR * 2, top: top - NEAR / 2, right: right + NEAR * 2, bottom: bottom + NEAR / 2 };
    const fields = [...box.querySelectorAll(semantics.TEXT_FIELD)].filter((field) => layout.isVisible(field) && layout.overlaps(layout.boxOf(field), around));
    if (fields.length) return { box, fields };
  }
  return null;
}

rule("captcha", ({ review }) => {
  if (!dom.query(semantics.TEXT_FIELD).length) return false;
  for (const picture of dom.query("img, canvas, svg:not(svg svg)")) {
    const [width, height] = [layout.widthOf(layout.boxOf(picture)), layout.heightOf(layout.boxOf(picture))];
    // A square one is an icon or a QR code.
    const challenge = width >= 50 && height <= 160 && width > height * 1.3 && layout.isVisible(picture) && challengeOf(picture);
    if (!challenge) continue;
    const { box, fields } = challenge;
    const words = box.innerText.length < 600 ? dom.collapse(box.innerText) : "";
    const marks = [picture, box, ...fields].map(marksOf).join(" ");
    if (!NAMED.test(marks) && !ASKS.test(`${marks} ${words}`) && !SAYS_SO.test(words)) continue;
    const controls = [...(picture.closest("form") ?? box).querySelectorAll("a, button, audio, [type=button], [type=image], [role=button]")];
    if (!controls.some((control) => OTHER_WAY.test(control.outerHTML.slice(0, 600))))
      review(picture, "The form seems to ask for the letters in this picture, and offers no recording or other test in its place.");
  }
  return true;
});
