// Runs axe-core's rules. `axe.runPartial` would build selectors that we do not use, and then drop the tree that our
// own rules share, so this calls the audit inside it. The version is pinned, and tests compare with plain axe-core.

const { dom, layout, semantics } = preflight;

const hasAria = (element) => element.getAttributeNames().some((name) => name.startsWith("aria-"));
const withAria = dom.memo(() => dom.elements.filter((element) => hasAria(element) || isCustom(element)));
const isCustom = (element) => element.localName.includes("-");
const inLandmark = dom.within("main:not([role]), nav:not([role]), [role=main], [role=navigation]");

function hasPlainName(link) {
  const text = document.createTreeWalker(link, NodeFilter.SHOW_TEXT).nextNode();
  if (!text || !/[\p{L}\p{N}]/u.test(text.data) || link.shadowRoot) return false;
  const isPlain = (element) =>
    element.matches("span, code, em, strong, b, i") && !element.hasAttribute("role") && !hasAria(element);
  return (
    dom.nearest(text.parentElement, (element) => element === link || !isPlain(element)) === link &&
    layout.isRendered(text.parentElement)
  );
}

// These rules would look at every element. Each gets only those that could fail it.
const ARIA_RULES = [
  "aria-allowed-attr",
  "aria-conditional-attr",
  "aria-prohibited-attr",
  "aria-valid-attr",
  "aria-valid-attr-value",
];
const CANDIDATES = {
  ...Object.fromEntries(ARIA_RULES.map((id) => [id, () => withAria(document)])),
  "avoid-inline-spacing": () => dom.query("[style*=important i]"),
  "autocomplete-valid": () => dom.query("[autocomplete]"),
  "nested-interactive": () =>
    dom.elements.filter(
      (element) =>
        isCustom(element) || element.matches("[role], button, img, hr, meter, progress, option, input, svg, math"),
    ),
  "role-img-alt": (selector) => dom.query(selector),
  "svg-img-alt": (selector) => dom.query(selector),
  "scrollable-region-focusable": (selector) =>
    dom.elements.filter((element) => layout.overflowOf(element) && element.matches(selector)),
  // The first stays, so that the rule counts as having run.
  "form-field-multiple-labels": (selector) =>
    dom.query(selector).filter((field, index) => index === 0 || semantics.labelsOf(field).length > 1),
  "link-name": (selector) => dom.query(selector).filter((link, index) => index === 0 || !hasPlainName(link)),
  region: () =>
    dom.elements.filter(
      (element) =>
        element !== document.body &&
        dom.holds(document.body, element) &&
        (element.localName === "iframe" || !inLandmark(dom.parentOf(element))),
    ),
};
for (const [id, candidates] of Object.entries(CANDIDATES)) {
  const rule = axe.utils.getRule(id);
  rule.gather = () =>
    candidates(rule.selector)
      .map((element) => axe.utils.getNodeFromTree(element))
      .filter((node) => node && (!rule.excludeHidden || axe.commons.dom.isVisibleToScreenReaders(node)));
}

let frameNumber = 0;

axe.configure({ noHtml: true });
axe.utils.nodeSerializer.update({
  toSpec: (node) => ({
    ref: preflight.ref(node.element),
    frame: frameNumber,
    // Only frames are matched by their ancestry, and making it means counting all of an element's siblings.
    ancestry: node.element.matches("iframe, frame") ? node.ancestry : [""],
    nodeIndexes: node.nodeIndexes,
    selector: [],
    xpath: [],
  }),
});

/** Builds the tree from which axe-core, and our rules through it, take roles and names. */
function setUp(internals) {
  axe.teardown();
  axe._tree = axe.utils.getFlattenedTree(document.documentElement);
  axe.externalAPIs({ getElementInternals: internals?.length ? async () => internals : null });
}

const passed = ({ any, all, none }) =>
  (!any.length || any.some((check) => check.result)) &&
  all.every((check) => check.result) &&
  none.every((check) => check.result === false);

/** What `finish` needs of this document. `frames` are the references of the frames whose results will follow. */
async function run(ids, number, context, frames) {
  frameNumber = number;
  const include = [axe.utils.getNodeFromTree(dom.scope)];
  const scope = { include, exclude: [], frames: [], flatTree: axe._tree, page: dom.isWholePage(), ...context };
  const options = { runOnly: { type: "rule", values: ids }, preload: false, elementRef: false };
  const results = await new Promise((resolve, reject) => axe._audit.run(scope, options, resolve, reject));
  const applied = results.filter((result) => result.nodes.length).map((result) => result.id);
  for (const result of results) {
    const rule = axe.utils.getRule(result.id);
    const comparesNodes = axe.utils.getAllChecks(rule).some((check) => axe._audit.checks[check.id ?? check].after);
    if (!comparesNodes) result.nodes = result.nodes.filter((node) => !passed(node));
    else if (result.id === "region")
      result.nodes = result.nodes.filter((node) => !passed(node) || node.any[0].data?.isIframe);
    for (const check of result.nodes.flatMap(axe.utils.getAllChecks)) check.relatedNodes = [];
  }
  const toSpec = (ref) => axe.utils.nodeSerializer.toSpec(preflight.element(ref));
  return { applied, results: axe.utils.nodeSerializer.mapRawResults(results), frames: frames.map(toSpec) };
}

/** What axe-core must know of a frame to judge the document in it. */
function contextOf(ref, focusable) {
  const frame = preflight.element(ref);
  const size = { width: frame.clientWidth, height: frame.clientHeight };
  return {
    initiator: false,
    page: dom.isWholePage(),
    size,
    focusable: focusable && !(parseInt(frame.getAttribute("tabindex")) < 0),
  };
}

const ariaAttributes = axe.utils.getStandards().ariaAttrs;

/** The names of ARIA's own attributes among a check's data. Others are the page's words. */
function attributesIn(checks) {
  return [...new Set(JSON.stringify(checks.map((check) => check.data)).match(/aria-[a-z]+/g))].filter(
    (name) => name in ariaAttributes,
  );
}

/** Takes the results of all frames, in document order, since some rules compare across them. */
async function finish(partials) {
  const applied = new Set(partials.flatMap((partial) => partial?.applied ?? []));
  const rules = await axe.finishRun(partials, { reporter: "raw" });
  return rules.map((rule) => ({
    id: rule.id,
    status: rule.error ? "error" : applied.has(rule.id) ? "ran" : "inapplicable",
    nodes: [...rule.violations, ...(rule.error ? [] : rule.incomplete)].map((found) => ({
      axe: rule.id,
      ref: found.node.ref,
      frame: found.node.frame,
      outcome: found.result === "failed" ? "failed" : "needs_review",
      attributes: attributesIn(axe.utils.getAllChecks(found)),
    })),
  }));
}

preflight.axeBridge = { ariaAttributes, setUp, run, contextOf, finish };
