// What every other file builds on. Each is run in a block of its own, and shares only `preflight`.

// axe-core yields through timers, which never fire where scripts are sandboxed. Without them it also sees the page
// at one moment. Its longer timers are time-outs, and the engine keeps its own.
loadAxe((task, delay) => void (delay || Promise.resolve().then(task)));

const elements = [];
const references = new Map();

/** A number by which the engine can name an element. */
preflight.ref = (element) => {
  if (!references.has(element)) references.set(element, elements.push(element) - 1);
  return references.get(element);
};
preflight.element = (ref) => elements[ref];

const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
preflight.answer = async (task) => JSON.stringify((await task()) ?? null, wellFormed);
