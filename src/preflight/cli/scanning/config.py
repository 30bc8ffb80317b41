"""Reads `preflight.toml`."""

import tomllib
from datetime import UTC, date, datetime, time
from pathlib import Path

from pydantic import Field, StrictBool, ValidationError

from preflight.assessment.plan import RuleSetting, check_rule_settings
from preflight.assessment.suppressions import Match, Suppression
from preflight.cli.scanning.policy import DEFAULT_BLOCK_ON, Policy
from preflight.cli.scanning.texts import read_text
from preflight.cli.terminal import UsageError, note
from preflight.engines.contract import Viewport
from preflight.pipeline.journey_inputs import AppInput, Steps
from preflight.platform import clock
from preflight.platform.inputs import Reason
from preflight.policy.inputs import MatchInput, QualityGatePolicy, RuleSettingInput
from preflight.standards.legal_context import LegalContext
from preflight.standards.rules import Depth


class _Suppression(MatchInput):
    reason: Reason
    expires_at: datetime | date | None = None

    def match(self) -> Match:
        return Match(self.fingerprint, self.rule_id, self.asset_key, self.url_pattern, self.likeness)

    def expiry(self) -> datetime | None:
        """A day alone means its beginning, and no zone means UTC."""
        if isinstance(self.expires_at, datetime):
            return self.expires_at.replace(tzinfo=self.expires_at.tzinfo or UTC)
        return datetime.combine(self.expires_at, time(), UTC) if self.expires_at else None


class _Config(Steps):
    profiles: list[str] = Field(list(Policy().profiles), min_length=1, max_length=20)
    depth: Depth | None = None
    viewport: Viewport = "desktop"
    include: list[str] = Field(default_factory=list)
    exclude: list[str] = Field(default_factory=list)
    gate: QualityGatePolicy = QualityGatePolicy()
    rules: dict[str, RuleSettingInput] = Field(default_factory=dict)
    suppressions: list[_Suppression] = Field(default_factory=list)
    legal_context: LegalContext | None = None
    explore: StrictBool = False
    explore_fetches: list[str] = Field(default_factory=list)
    app: AppInput = AppInput()


def read_config(path: Path) -> Policy:
    try:
        document = tomllib.loads(read_text(path))
        if isinstance(document.setdefault("gate", {}), dict):
            document["gate"].setdefault("block_on", list(DEFAULT_BLOCK_ON))
        config = _Config.model_validate(document | {"rules": _flattened(document.get("rules", {}))})
        rules = {rule_id: each.setting() for rule_id, each in config.rules.items()}
        check_rule_settings({each.rule_id: RuleSetting() for each in config.suppressions if each.rule_id} | rules)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:5])
        raise UsageError(f"{path}: {' '.join(problems)}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    return Policy(
        profiles=tuple(config.profiles),
        depth=config.depth,
        viewport=config.viewport,
        include=tuple(config.include),
        exclude=tuple(config.exclude),
        gate=config.gate.policy(),
        rules=rules,
        suppressions=tuple(_active(path, config.suppressions)),
        legal_context=config.legal_context,
        explore=config.explore,
        explore_fetches=tuple(config.explore_fetches),
        **config.model_dump(include={"app", "login", "journeys"}, exclude_none=True),
    )


def _flattened(rules: object) -> object:
    """TOML reads `[rules.web.image-alt]` as nested tables, and only `[rules."web.image-alt"]` as one name."""
    if not isinstance(rules, dict):
        return rules
    flat: dict[str, object] = {}
    for name, value in rules.items():
        is_engine = "." not in name and isinstance(value, dict)
        flat |= {f"{name}.{rule}": setting for rule, setting in value.items()} if is_engine else {name: value}
    return flat


def _active(path: Path, entries: list[_Suppression]) -> list[Suppression]:
    active = []
    for number, entry in enumerate(entries, 1):
        if (expiry := entry.expiry()) and expiry <= clock.now():
            note(f"Suppression {number} of {path} expired on {expiry:%Y-%m-%d}, and no longer applies.")
        else:
            active.append(Suppression(f"{path.name}#{number}", entry.reason, entry.match(), expiry))
    return active
