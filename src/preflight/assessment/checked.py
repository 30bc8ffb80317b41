"""How the checking of one document or page went."""

from dataclasses import dataclass, field

from preflight.engines.contract import Check, Embed, Limitation, PageOutline


@dataclass(frozen=True, slots=True)
class Checked:
    checks: dict[str, Check]
    limitations: list[Limitation]
    engine_versions: dict[str, str]
    # Its path in a site or bundle.
    scope: str = ""
    ways: list[str] = field(default_factory=list)
    # Kept for the pages of a site, which are compared when the last is in.
    outline: PageOutline | None = None
    embeds: list[Embed] = field(default_factory=list)

    @property
    def partly_seen(self) -> bool:
        """A rule that broke says nothing about what the other rules saw."""
        return any(each.incomplete and each.code != "rule_failed" for each in self.limitations)

    @property
    def unchecked_rules(self) -> list[str]:
        return [rule_id for rule_id, check in self.checks.items() if check.status in ("error", "skipped")]
