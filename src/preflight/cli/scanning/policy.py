"""What a run is judged by."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from preflight.assessment.plan import GatePolicy, RuleSetting
from preflight.assessment.suppressions import Suppression
from preflight.engines.contract import Viewport
from preflight.standards.rules import Depth, Severity
from preflight.standards.selectors import DEFAULT_PROFILE

if TYPE_CHECKING:
    from preflight.standards.legal_context import LegalContext

DEFAULT_BLOCK_ON: tuple[Severity, ...] = ("blocker", "critical", "major")


@dataclass(frozen=True, slots=True)
class Policy:
    """All that `preflight.toml` can set."""

    profiles: tuple[str, ...] = (DEFAULT_PROFILE,)
    depth: Depth | None = None
    viewport: Viewport = "desktop"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    gate: GatePolicy = GatePolicy(DEFAULT_BLOCK_ON)  # noqa: RUF009
    rules: dict[str, RuleSetting] = field(default_factory=dict)
    suppressions: tuple[Suppression, ...] = ()
    legal_context: "LegalContext | None" = None
    explore: bool = False
    explore_fetches: tuple[str, ...] = ()
    # These three are as the API takes them, with `${NAME}` not yet filled in.
    app: dict[str, Any] = field(default_factory=dict)
    login: dict[str, Any] | None = field(default=None, repr=False)
    journeys: list[dict[str, Any]] = field(default_factory=list, repr=False)
