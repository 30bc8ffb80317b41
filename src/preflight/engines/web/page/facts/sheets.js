// @ts-check
// Finds elements through the page's style rules, which is far quicker than asking each for its pseudo-elements.

const { dom } = /** @type {Shared} */ (preflight);

const read = dom.memo(() => {
  const { rules, unreadable } = dom.styleRules();
  return { rules: rules.filter((/** @type {CSSRule} */ rule) => rule instanceof CSSStyleRule), unreadable };
});

/** @returns {CSSStyleRule[]} */
const rules = () => read(document).rules;

/** The selectors of a list, with those of the rules that it is nested in. @param {CSSStyleRule} rule @returns {string[]} */
function selectorsOf(rule) {
  const own = rule.selectorText.split(/,(?![^(]*\)|[^[]*\])/).map((selector) => selector.trim());
  const { parentRule } = rule;
  if (!(parentRule instanceof CSSStyleRule)) return own;
  return selectorsOf(parentRule).flatMap((outer) => own.map((selector) => selector.replaceAll("&", outer)));
}

/** @param {string} selector */
function matching(selector) {
  try {
    return dom.query(/(^|[\s>+~])$/.test(selector) ? `${selector}*` : selector);
  } catch {
    return []; // Taking a part out of a selector can leave one that is not valid.
  }
}

/**
 * The elements whose pseudo-element a rule that passes the test may style. All, if a sheet cannot be read.
 * @param {string} name @param {(style: CSSStyleDeclaration) => unknown} test
 */
function withPseudo(name, test) {
  if (read(document).unreadable) return dom.elements;
  const selectors = rules()
    .filter((rule) => rule.selectorText.includes(name) && test(rule.style))
    .flatMap(selectorsOf)
    .filter((selector) => selector.endsWith(name));
  return [...new Set(selectors.flatMap((selector) => matching(selector.slice(0, -name.length))))];
}

preflight.sheets = { rules, isUnreadable: () => read(document).unreadable, matching, selectorsOf, withPseudo };
