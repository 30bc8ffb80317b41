// Colours are [red, green, blue, alpha], with channels from 0 to 255 and alpha from 0 to 1.

const { memo, parentOf } = preflight.dom;
const { style, display } = preflight.layout;

const parsed = new Map();
let pen;

function parse(text) {
  if (parsed.has(text)) return parsed.get(text);
  let colour;
  if (text.startsWith("rgb")) {
    const [red, green, blue, alpha = 1] = text.match(/[\d.]+(?:e-?\d+)?/g).map(Number);
    colour = [red, green, blue, alpha];
  } else {
    // The browser converts other colour spaces.
    pen ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    pen.clearRect(0, 0, 1, 1);
    pen.fillStyle = `rgb(from ${text} r g b / 1)`;
    pen.fillRect(0, 0, 1, 1);
    colour = [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3), Number(/\/ ([\d.]+)\)$/.exec(text)?.[1] ?? 1)];
  }
  parsed.set(text, colour);
  return colour;
}

/** The colours that a gradient or a shadow names. */
const coloursIn = (value) => (value.match(/(?:rgba?|(?:ok)?l(?:ab|ch)|color)\([^()]*\)/g) ?? []).map(parse);

function over(top, bottom) {
  if (top[3] === 1) return top;
  if (top[3] === 0) return bottom;
  const alpha = top[3] + bottom[3] * (1 - top[3]);
  return [...[0, 1, 2].map((i) => (top[i] * top[3] + bottom[i] * bottom[3] * (1 - top[3])) / alpha), alpha];
}

const linear = (channel) => (channel <= 10.31475 ? channel / 3294.6 : ((channel / 255 + 0.055) / 1.055) ** 2.4);
const luminance = (colour) => 0.2126 * linear(colour[0]) + 0.7152 * linear(colour[1]) + 0.0722 * linear(colour[2]);

function ratio(first, second) {
  const a = luminance(first) + 0.05;
  const b = luminance(second) + 0.05;
  return Math.max(a / b, b / a);
}

/** What one element paints behind its content. `filtered` and `faded` take in its ancestors. */
const layerOf = memo((element) => {
  const own = style(element);
  const above = parentOf(element) && layerOf(parentOf(element));
  const opacity = Number(own.opacity);
  const colour = parse(own.backgroundColor);
  const image = own.backgroundImage;
  const paints = (colour[3] > 0 || image !== "none") && display(element) !== "contents" && own.visibility === "visible";
  return {
    colour: paints ? colour : [0, 0, 0, 0],
    image: paints && image !== "none" ? image : null,
    paints,
    opacity,
    faded: opacity < 1 || Boolean(above?.faded),
    filtered: Boolean(above?.filtered) || own.filter !== "none" || own.mixBlendMode !== "normal",
  };
});

/** A frame shows its parent through, and a dark colour scheme has a canvas of the browser's choosing. */
const isCanvasKnown = () => window === top && !/^(only )?dark( only)?$/.test(canvasScheme());
const canvasScheme = () => {
  const declared = style(document.documentElement).colorScheme;
  return declared === "normal" ? (document.querySelector("meta[name=color-scheme]")?.content ?? "") : declared;
};

/**
 * What lies behind an element's content, going by its ancestors alone. `painters` are those of them that show, from
 * the nearest outward. With `unknown`, the canvas shows through and its colour is a guess.
 */
const backdropOf = memo((element) => {
  const { colour, paints } = layerOf(element);
  if (colour[3] === 1) return { colour, painters: [element], unknown: false };
  const parent = parentOf(element);
  const behind = parent ? backdropOf(parent) : { colour: [255, 255, 255, 1], painters: [], unknown: !isCanvasKnown() };
  if (!paints) return behind;
  return { colour: over(colour, behind.colour), painters: [element, ...behind.painters], unknown: behind.unknown };
});

/** How a colour looks when it is drawn in an element, with every ancestor's background and opacity. */
function asSeen(colour, element) {
  if (!layerOf(element).faded) return over(colour, backdropOf(element).colour);
  for (let next = element; next; next = parentOf(next)) {
    const [red, green, blue, alpha] = over(colour, layerOf(next).colour);
    colour = [red, green, blue, alpha * layerOf(next).opacity];
  }
  return over(colour, [255, 255, 255, 1]);
}

/** Red, or with a lower `strength` the pink that shades a field. */
function isWarning(text, strength = 70) {
  const [red, green, blue, alpha] = parse(text);
  return alpha > 0.5 && red > 140 && red - Math.max(green, blue) > strength;
}

preflight.colour = {
  isWarning,
  parse,
  coloursIn,
  over,
  luminance,
  ratio,
  layerOf,
  backdropOf,
  asSeen,
  behind: (element) => asSeen([0, 0, 0, 0], element),
  hex: (colour) =>
    `#${colour
      .slice(0, 3)
      .map((value) => Math.round(value).toString(16).padStart(2, "0"))
      .join("")}`,
  // Rounded down, so that 4.499 never reads as the 4.5 that it misses.
  formatRatio: (value) => `${Math.floor(value * 100) / 100}:1`,
};
