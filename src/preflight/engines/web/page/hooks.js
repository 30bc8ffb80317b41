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

  // Short timers that loading set off. Those that a timer's timer sets are taken for a loop that never ends.
  const waiting = new Set();
  let generation = 0;
  globalThis.setTimeout = new Proxy(setTimeout, {
    apply(original, self, [task, delay, ...rest]) {
      if (typeof task !== "function" || delay > 3000) return apply(original, self, [task, delay, ...rest]);
      const own = generation + 1;
      const id = original(() => {
        waiting.delete(id);
        generation = own;
        try {
          apply(task, globalThis, rest);
        } finally {
          generation = 0;
        }
      }, delay);
      if (own <= 2) waiting.add(id);
      return id;
    },
  });
  watch(globalThis, "clearTimeout", (_, [id]) => waiting.delete(id));
  watch(globalThis, "clearInterval", (_, [id]) => waiting.delete(id));

  const notes = { observesScrolling: false, hasInternals: false, busy: () => waiting.size > 0 };
  watch(IntersectionObserver.prototype, "observe", () => (notes.observesScrolling = true));
  watch(HTMLElement.prototype, "attachInternals", (element, _, internals) => {
    // The name is a convention among component libraries, and axe-core reads it.
    (globalThis._elementInternals ??= new WeakMap()).set(element, internals);
    notes.hasInternals = true;
  });
  Object.defineProperty(globalThis, Symbol.for("preflight"), { value: notes });
})();
