"""Examines a WordPress post's content apart from its site, which is how a copy that is not published can be seen."""

from dataclasses import replace

from preflight.assessment.plan import Plan, RuleSetting
from preflight.engines.contract import Check, Limitation
from preflight.engines.intake.contract import Intake
from preflight.engines.runner import Engines
from preflight.pipeline.examined import Examined
from preflight.pipeline.examining import Examiner
from preflight.pipeline.sources import File
from preflight.platform.content import Content, sha256_of
from preflight.repair.wordpress.post import ANSWERED_RULES

# Markup alone decides these. Any other would judge the frame that is put around the content, and not the theme.
_OF_MARKUP = ("list", "list-item", "empty-heading", "empty-table-header", "table-header-unused", "link-same-name")
_RULES = frozenset((*ANSWERED_RULES, *(f"web.{name}" for name in _OF_MARKUP))) - {"web.image-hidden"}
_NEEDS_THE_SITE = "It needs the page as its site shows it."
_CONTENT_ALONE = Limitation(
    "content_alone",
    "Only the markup of the page's own content was checked, without its theme, its pictures and what plugins add. "
    "The whole page is checked once it is published.",
    incomplete=True,
)


def examine_post(engines: Engines, examiner: Examiner, data: Content, context: str, plan: Plan) -> Examined:
    page = engines.sandbox.call("preflight.repair.wordpress.showing:as_page", data, context, returns=bytes)
    others = plan.mapped_rules("url") - _RULES
    narrowed = replace(plan, depth="standard", rules=dict.fromkeys(others, RuleSetting(enabled=False)))
    result = examiner.examine(File(page, Intake("text/html", "html")), narrowed).results[""]
    checks = result.checks | dict.fromkeys(others, Check("skipped", _NEEDS_THE_SITE))
    result = replace(result, checks=checks, limitations=[_CONTENT_ALONE], fetched=None)
    return Examined("url", {"": result}, sha256_of(data))
