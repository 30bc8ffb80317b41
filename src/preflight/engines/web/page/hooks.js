// Runs in the page's own world, before its scripts. It only takes notes that no other world can take.
(() => {
  const { apply } = Reflect;
  const watch = (owner, name, after) => {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, args) {
        const result = apply(original, self, args);
        after(self, args, result);
        return result;
      },
    });
  };

  // The delays of short timers that have yet to fire. Those that a timer's timer sets are taken for an endless loop.
  const waiting = new Map();
  const notes = {
    observesScrolling: false,
    hasInternals: false,
    keepsTimers: false,
    threw: false,
    refusedScripts: [],
    refusedHashes: [],
    busy: (longest = Infinity) => [...waiting.values()].some((delay) => delay <= longest),
  };
  // The longer timers that were set since `startTiming`. Running them at once shows what time would do.
  const timed = new Map();
  const slow = (id, task, delay, rest) => {
    if (typeof task === "function" && delay > 700 && timed.size < 100) timed.set(id, { task, delay, rest });
    return id;
  };
  notes.startTiming = () => timed.clear();
  notes.hasten = (longest) => {
    const due = [...timed].filter(([, { delay }]) => delay < longest);
    for (const [id, { task, rest }] of due) {
      clearTimeout(id);
      apply(task, globalThis, rest);
    }
    return Math.max(0, ...due.map(([, { delay }]) => delay));
  };
  let generation = 0;
  globalThis.setTimeout = new Proxy(setTimeout, {
    apply(original, self, [task, delay, ...rest]) {
      const own = generation + 1;
      const untracked = typeof task !== "function" || delay > 3000;
      notes.keepsTimers ||= untracked || own > 2;
      if (untracked) return slow(apply(original, self, [task, delay, ...rest]), task, delay, rest);
      const id = original(() => {
        waiting.delete(id);
        timed.delete(id);
        generation = own;
        try {
          apply(task, globalThis, rest);
        } finally {
          generation = 0;
        }
      }, delay);
      if (own <= 2) waiting.set(id, Number(delay) || 0);
      return slow(id, task, delay, rest);
    },
  });
  watch(globalThis, "setInterval", () => (notes.keepsTimers = true));
  const forget = (_, [id]) => [waiting, timed].forEach((timers) => timers.delete(id));
  watch(globalThis, "clearTimeout", forget);
  watch(globalThis, "clearInterval", forget);

  const noteError = ({ target }) => {
    if (target === globalThis) notes.threw = true;
    else if (target.localName === "script") notes.refusedScripts.push(target.src);
    if (target.integrity && target.matches("script, link[rel~=stylesheet]"))
      notes.refusedHashes.push([target.src ?? target.href, target.localName === "script"]);
  };
  addEventListener("error", noteError, true);
  addEventListener("unhandledrejection", noteError, true);

  watch(IntersectionObserver.prototype, "observe", () => (notes.observesScrolling = true));
  watch(HTMLElement.prototype, "attachInternals", (element, _, internals) => {
    // The name is a convention among component libraries, and axe-core reads it.
    (globalThis._elementInternals ??= new WeakMap()).set(element, internals);
    notes.hasInternals = true;
  });
  Object.defineProperty(globalThis, Symbol.for("preflight"), { value: notes });
})();
