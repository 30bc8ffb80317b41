"""Marks the findings that someone has accepted. They stay listed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from preflight.assessment.globs import url_matches
from preflight.assessment.likeness import anchors_of, as_former, core_of, former_of, has_clues, known_as, pair
from preflight.assessment.records import AppliedSuppression, Finding


@dataclass(frozen=True, slots=True)
class Match:
    fingerprint: str | None = None
    rule_id: str | None = None
    asset_key: str | None = None
    url_pattern: str | None = None
    # Ties a fingerprint to one of several identical elements. See `assessment.likeness`.
    likeness: str | None = None

    def problem(self) -> str | None:
        if (self.fingerprint is None) == (self.rule_id is None):
            return "A suppression matches either a fingerprint or a rule_id."
        if self.fingerprint and not self.asset_key:
            return "A fingerprint needs its asset_key, or it would hide the same issue in every document."
        if self.likeness and not self.fingerprint:
            return "A likeness goes with a fingerprint."
        return None


@dataclass(frozen=True, slots=True)
class Suppression:
    id: str
    reason: str
    match: Match
    expires_at: datetime | None = None
    # The likeness of the finding that it was seen to match, where that says more than `match`.
    seen_as: str | None = None

    @property
    def fingerprint(self) -> str:
        return self.match.fingerprint or ""

    @property
    def likeness(self) -> str | None:
        return self.seen_as or self.match.likeness

    def covers(self, url: str | None) -> bool:
        return self.match.url_pattern is None or bool(url and url_matches(self.match.url_pattern, url))


class Suppressor:
    """The suppressions that are active for one asset."""

    def __init__(self, active: Iterable[Suppression] = (), asset_key: str = "") -> None:
        self.suppressions = [each for each in active if each.match.asset_key in (None, asset_key)]
        self._of_twins: list[Suppression] = []
        self._by_target: dict[str | None, list[Suppression]] = {}
        self._by_anchor: dict[str, list[Suppression]] = {}
        self._by_former: dict[str, list[Suppression]] = {}
        for each in self.suppressions:
            anchors = anchors_of(each.likeness)
            if each.likeness and (not anchors or has_clues(core_of(each.likeness))):
                self._of_twins.append(each)
            else:
                self._by_target.setdefault(each.match.fingerprint or each.match.rule_id, []).append(each)
            for anchor in anchors:
                self._by_anchor.setdefault(anchor, []).append(each)
            if each.fingerprint and not anchors:
                self._by_former.setdefault(as_former(each.fingerprint), []).append(each)

    def apply(self, findings: Sequence[Finding], url: str | None) -> None:
        """To all the findings of one page or document. `url` is the page's, or the path of a file in a folder."""
        twins = pair(findings, self._of_twins) if self._of_twins else {}
        anchored = [_under(self._by_anchor, known_as(each.likeness)) for each in findings]
        # Such a suppression stays with its own finding, whichever has its fingerprint now.
        placed = {each.id for found in anchored for each in found}
        present = {each.fingerprint for each in findings}
        for index, finding in enumerate(findings):
            candidates = [self._of_twins[twins[index]]] if index in twins else []
            candidates += anchored[index]
            candidates += [each for each in self._by_target.get(finding.fingerprint, ()) if each.id not in placed]
            former = _under(self._by_former, former_of(finding.likeness))
            candidates += [each for each in former if each.fingerprint not in present]
            candidates += self._by_target.get(finding.rule_id, [])
            found = next((each for each in candidates if each.covers(url)), None)
            finding.suppression = AppliedSuppression(found.id, found.reason, found.expires_at) if found else None


def _under(index: dict[str, list[Suppression]], keys: list[str]) -> list[Suppression]:
    return [each for key in keys for each in index.get(key, ())]
