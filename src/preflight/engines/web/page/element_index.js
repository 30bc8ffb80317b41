// @ts-check
// A document's elements by tag and by attribute. The rules ask about a hundred selectors of a page, and the browser would
// test every element against each.

/** Splits at the commas that are in no parentheses. @param {string} list */
function partsOf(list) {
  const parts = [""];
  let depth = 0;
  for (const piece of list.split(/([(),])/)) {
    depth += Number(piece === "(") - Number(piece === ")");
    if (piece === "," && !depth) parts.push("");
    else parts[parts.length - 1] += piece;
  }
  return parts;
}

/**
 * Tags and `[attributes`, of which every element that matches has one. Null where the selector names none.
 * @param {string} list Without the values of its attributes.
 * @returns {string[] | null}
 */
function keysOf(list) {
  const keys = [];
  for (const part of partsOf(list)) {
    const choices = /^\s*:is\(([^()]*)\)(?::not\([^()]*\))?\s*$/.exec(part)?.[1];
    let plain = part.trim();
    while (/\([^()]*\)/.test(plain)) plain = plain.replace(/\([^()]*\)/g, "");
    const subject = /[^\s>+~]*$/.exec(plain)?.[0] ?? "";
    const own = choices ? keysOf(choices) : /\[[\w-]+|^[a-z][\w-]*/i.exec(subject);
    if (!own) return null;
    keys.push(...own);
  }
  return keys;
}

preflight.ElementIndex = class {
  /** The places of the elements that have each key. @type {Map<string, number[]>} */
  places = new Map();

  /** @param {Element[]} elements All of the document's, in order. */
  constructor(elements) {
    this.elements = elements;
    /** @type {Record<string, number[]>[]} */
    const [byTag, byAttribute] = [Object.create(null), Object.create(null)];
    for (let place = 0; place < elements.length; place++) {
      (byTag[elements[place].localName] ??= []).push(place);
      const names = elements[place].getAttributeNames();
      for (let index = 0; index < names.length; index++) (byAttribute[names[index]] ??= []).push(place);
    }
    for (const tag in byTag) this.#add(tag, byTag[tag]);
    for (const name in byAttribute) this.#add(`[${name}`, byAttribute[name]);
  }

  /** @param {string} name @param {number[]} places */
  #add(name, places) {
    const key = name.toLowerCase();
    this.places.set(key, this.places.get(key)?.concat(places) ?? places);
  }

  /** The elements that have any of the keys, in order. @param {string[]} keys */
  having(keys) {
    const places = new Uint32Array(new Set(keys.flatMap((key) => this.places.get(key.toLowerCase()) ?? []))).sort();
    return Array.from(places, (place) => this.elements[place]);
  }

  /** Null where the browser is quicker, or the selector is not a simple one. @param {string} selector */
  select(selector) {
    const bare = selector.replace(/\[([\w-]+)(?:[*^$~]?=(?:[\w-]+|'[^']*'|"[^"]*")(?: i)?)?\]/g, "[$1]");
    const keys = /^[\w\s,()[\]:*>+~-]*$/.test(bare) && !bare.includes(":scope") && keysOf(bare);
    if (!keys) return null;
    // This throws for a selector that is not valid, even where no element has its keys.
    this.elements[0].matches(selector);
    const count = keys.reduce((sum, key) => sum + (this.places.get(key.toLowerCase())?.length ?? 0), 0);
    return count * 8 > this.elements.length ? null : this.having(keys).filter((element) => element.matches(selector));
  }
};
