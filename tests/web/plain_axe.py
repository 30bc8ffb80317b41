"""axe-core as its makers ship it, run in the page's own world, to compare our findings with."""

import contextlib
import json
from pathlib import Path

from preflight.engines import web
from preflight.engines.web.checks.axe import RULE_OF
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.tab import Tab

# axe-core's rules that one of our own stands in for.
REPLACED = {
    "color-contrast": "web.contrast",
    "link-in-text-block": "web.link-in-text",
    "label-content-name-mismatch": "web.label-in-name",
    "heading-order": "web.heading-order",
    "meta-refresh": "web.refresh",
}
_COMPARE = """async (ours, ruleOf) => {
  const results = await axe.run({ resultTypes: ["violations", "incomplete"], elementRef: true, preload: false });
  const placed = ours.map(([rule, where, outcome]) => ({ rule, outcome, element: document.querySelector(where) }));
  const fate = (id, element) => {
    const same = placed.filter(({ rule }) => rule === ruleOf[id]);
    // All content outside landmarks is one finding.
    return (id === "region" ? same[0] : same.find((each) => each.element === element))?.outcome ?? null;
  };
  const describe = (id, node) => ({
    id, ours: fate(id, node.element), html: node.html.slice(0, 200), selector: node.target[0],
    reported: placed.filter((each) => each.element === node.element).map((each) => each.rule),
    stray: [...node.element.childNodes].some((each) => !each.matches?.("li:not([role])") && each.textContent.trim()),
    text: [...node.element.childNodes].map((child) => child.data ?? "").join("").trim().slice(0, 200),
  });
  return {
    review: results.incomplete.reduce((sum, rule) => sum + rule.nodes.length, 0),
    failures: results.violations.flatMap((rule) => rule.nodes.map((node) => describe(rule.id, node))),
  };
}"""


@contextlib.contextmanager
def opened(engine, policy, url):
    """A tab that shows the page."""
    with engine.borrow_browser() as browser, contextlib.closing(Tab(browser, policy, "desktop")) as tab:
        tab.open([])
        PageLoad(tab, None, engine.limits, None).load(url, None)
        tab.allow(600)
        yield tab


def evaluate(tab, expression):
    reply = tab.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
    assert "exceptionDetails" not in reply, reply
    return reply["result"].get("value")


def compare_with_axe(tab, observations):
    """The count of axe-core's review items, and each of its failures with our outcome on that element, or None."""
    evaluate(tab, (Path(web.__file__).parent / "vendor/axe.min.js").read_text() + ";0")
    ours = [
        (seen.rule_id, seen.location.selector, seen.outcome)
        for seen in observations
        if not seen.location.frame and ">>>" not in seen.location.selector
    ]
    return evaluate(tab, f"({_COMPARE})({json.dumps(ours)}, {json.dumps(RULE_OF | REPLACED)})")
