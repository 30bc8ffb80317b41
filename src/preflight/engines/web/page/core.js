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

/** Callbacks of ours run even where the page's scripts are sandboxed, though its timers do not. */
preflight.afterFrames = async (count) => {
  while (count--) await new Promise(requestAnimationFrame);
};

/** The requested rules, by id, each with its parameters. */
preflight.wanted = {};

/**
 * `details` are the optional fields of a Hit in findings.py. Doubts of one kind are merged unless a rule gives
 * `group: null`. A message never quotes the page.
 */
preflight.hit = (name, element, outcome, message, details = {}) => ({
  rule: `web.${name}`,
  ref: preflight.ref(element),
  outcome,
  message,
  group: outcome === "needs_review" ? name : null,
  ...details,
});

const rules = new Map();

/** `check` gets `fail`, `review` and the rule's parameters, and says whether the rule applied to anything. */
preflight.rule = (name, check) => rules.set(name, check);

preflight.runRule = async (name, ...given) => {
  const hits = [];
  const reporter = (outcome) => (element, message, details) =>
    void hits.push(preflight.hit(name, element, outcome, message, details));
  const tools = { fail: reporter("failed"), review: reporter("needs_review"), ...preflight.wanted[`web.${name}`] };
  const applied = await rules.get(name)(tools, ...given);
  return { hits, applied: Boolean(applied || hits.length), note: typeof applied === "string" ? applied : null };
};

/** Runs several rules. One that throws does not stop the others. */
preflight.runRules = async (names) => {
  const results = {};
  for (const name of names) {
    results[name] = await preflight.runRule(name).catch((error) => ({ error: String(error.stack) }));
  }
  return results;
};
