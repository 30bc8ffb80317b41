// @ts-check
// Fills this origin's storage, before the page's scripts run, with what an earlier tab held.

/** @typedef {Record<string, Record<string, string>>} ByOrigin */
(/** @type {ByOrigin} */ local, /** @type {ByOrigin} */ session) => {
  // Only an origin that had storage is touched, since a sandboxed frame would throw.
  for (const [name, value] of Object.entries(local[origin] ?? {})) localStorage[name] ??= value;
  for (const [name, value] of Object.entries(session[origin] ?? {})) sessionStorage[name] ??= value;
};
