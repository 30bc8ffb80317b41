"""Marks the findings that someone has accepted. They stay listed."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from preflight.assessment.globs import url_matches
from preflight.assessment.records import AppliedSuppression, Finding


@dataclass(frozen=True, slots=True)
class Match:
    fingerprint: str | None = None
    rule_id: str | None = None
    asset_key: str | None = None
    url_pattern: str | None = None

    def problem(self) -> str | None:
        if (self.fingerprint is None) == (self.rule_id is None):
            return "A suppression matches either a fingerprint or a rule_id."
        if self.fingerprint and not self.asset_key:
            return "A fingerprint needs its asset_key, or it would hide the same fault in every document."
        return None


@dataclass(frozen=True, slots=True)
class Suppression:
    id: str
    reason: str
    match: Match
    expires_at: datetime | None = None


class Suppressor:
    """The suppressions that are active for one asset."""

    def __init__(self, active: Iterable[Suppression] = (), asset_key: str = "") -> None:
        self.suppressions = [each for each in active if each.match.asset_key in (None, asset_key)]
        self._by_target: dict[str | None, list[Suppression]] = {}
        for each in self.suppressions:
            self._by_target.setdefault(each.match.fingerprint or each.match.rule_id, []).append(each)

    def apply(self, finding: Finding, url: str | None) -> None:
        """`url` is the page's, or the path of a file in a bundle or folder."""
        finding.suppression = None
        for each in self._by_target.get(finding.fingerprint, []) + self._by_target.get(finding.rule_id, []):
            if each.match.url_pattern is None or (url and url_matches(each.match.url_pattern, url)):
                finding.suppression = AppliedSuppression(each.id, each.reason, each.expires_at)
                return
