"""Scans for the tests. A rule that throws fails the test."""

from preflight.engines.contract import EngineRequest
from preflight.engines.pdf.catalog import RULES
from preflight.engines.pdf.engine import scan

EVERY_RULE = EngineRequest(frozenset(rule.id for rule in RULES))
# No file can meet both parts of PDF/UA.
PART_ONE = EngineRequest(
    frozenset(rule.id for rule in RULES if rule.references.wcag or rule.references.pdfua1 or rule.references.matterhorn)
)


def observe(draft, *names):
    """What the named rules find in a draft or in bytes; with no name, all but those for PDF/UA-2 alone."""
    request = EngineRequest(frozenset(f"pdf.{name}" for name in names)) if names else PART_ONE
    result = scan(draft if isinstance(draft, bytes) else draft.save(), request)
    assert result.checks.keys() == request.rule_ids
    assert not [rule_id for rule_id, check in result.checks.items() if check.status == "error"]
    return result.observations


def rules_found(draft):
    return sorted(seen.rule_id.removeprefix("pdf.") for seen in observe(draft))
