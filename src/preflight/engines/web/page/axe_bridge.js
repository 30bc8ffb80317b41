// Runs axe-core's rules. `axe.runPartial` would build selectors that we do not use, and then drop the tree that our
// own rules share, so this calls the audit inside it. The version is pinned, and tests compare with plain axe-core.

const { dom, semantics } = preflight;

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
  axe._tree = preflight.axeTree();
  preflight.axeCandidates.setUp();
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
  applied.push(...preflight.axeCandidates.passed);
  for (const result of results) {
    const rule = axe.utils.getRule(result.id);
    const comparesNodes = axe.utils.getAllChecks(rule).some((check) => axe._audit.checks[check.id ?? check].after);
    if (!comparesNodes) result.nodes = result.nodes.filter((node) => !passed(node));
    else if (result.id === "region")
      result.nodes = result.nodes.filter((node) => !passed(node) || node.any[0].data?.isIframe);
    for (const check of result.nodes.flatMap(axe.utils.getAllChecks)) check.relatedNodes = [];
  }
  const toSpec = (ref) => axe.utils.nodeSerializer.toSpec(preflight.element(ref));
  // Most rules are left with nothing to say, and `finish` takes time over each that it is given.
  const open = results.filter((result) => result.nodes.length || result.error);
  return { applied, results: axe.utils.nodeSerializer.mapRawResults(open), frames: frames.map(toSpec) };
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

/** The names of ARIA's own attributes among a check's data. Others are the page's words. */
function attributesIn(checks) {
  return [...new Set(JSON.stringify(checks.map((check) => check.data)).match(/aria-[a-z]+/g))].filter(
    (name) => name in semantics.ARIA_ATTRIBUTES,
  );
}

/** Takes the results of all frames, in document order, since some rules compare across them. */
async function finish(partials) {
  const rules = await axe.finishRun(partials, { reporter: "raw" });
  return rules.map((rule) => ({
    id: rule.id,
    broke: Boolean(rule.error),
    nodes: [...rule.violations, ...(rule.error ? [] : rule.incomplete)].map((found) => ({
      axe: rule.id,
      ref: found.node.ref,
      frame: found.node.frame,
      outcome: found.result === "failed" ? "failed" : "needs_review",
      attributes: attributesIn(axe.utils.getAllChecks(found)),
    })),
  }));
}

preflight.axeBridge = { setUp, run, contextOf, finish };
