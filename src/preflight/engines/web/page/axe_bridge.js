let frameNumber = 0;
axe.configure({ noHtml: true });
axe.utils.nodeSerializer.update({
  toSpec: (node) => ({ ref: preflight.ref(node.element), frame: frameNumber, ancestry: node.ancestry, nodeIndexes: node.nodeIndexes, selector: [], xpath: [] }),
});
async function run(ids, number, context) {
  frameNumber = number;
  const partial = ids.length ? await axe.runPartial({ exclude: [], ...context }, { runOnly: ids, preload: false }) : { results: [], frames: [] };
  axe.setup();
  return partial;
}
const finish = (partials) =>
  axe.finishRun(partials, { reporter: "raw" }).then((rules) =>
    rules.map((rule) => ({
      id: rule.id,
      status: rule.error ? "error" : rule.result === "inapplicable" ? "inapplicable" : "ran",
      nodes: [...rule.violations, ...(rule.error ? [] : rule.incomplete)].map(({ node, result }) => ({ ref: node.ref, frame: node.frame, outcome: result === "failed" ? "failed" : "needs_review" })),
    })),
  );
preflight.axeBridge = { run, finish };
