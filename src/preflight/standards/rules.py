"""What every rule says about itself, whichever engine runs it."""

from dataclasses import dataclass, field
from typing import Literal, get_args

AssetType = Literal["pdf", "docx", "pptx", "xlsx", "url", "html"]
EngineName = Literal["pdf", "docx", "pptx", "xlsx", "web"]
Severity = Literal["blocker", "critical", "major", "minor", "info"]
Automation = Literal["automated", "assisted", "manual"]
Depth = Literal["standard", "full"]
ParameterValue = bool | int | float | str | list[str]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)  # worst first


@dataclass(frozen=True, slots=True)
class References:
    """The identifiers that a rule or finding cites in each standard."""

    wcag: tuple[str, ...] = ()
    act: tuple[str, ...] = ()
    pdfua1: tuple[str, ...] = ()
    pdfua2: tuple[str, ...] = ()
    matterhorn: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Repair:
    summary: str
    steps: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Parameter:
    """A setting that a rule pack may change."""

    name: str
    type: Literal["boolean", "integer", "number", "string", "string_list"]
    default: ParameterValue
    description: str
    minimum: float | None = None
    maximum: float | None = None


@dataclass(frozen=True, slots=True)
class Rule:
    """A rule's metadata. Its id starts with its engine's name and never changes."""

    id: str
    title: str
    severity: Severity
    # "assisted" rules only point at a place; assessment never lets them say "failed".
    automation: Literal["automated", "assisted"]
    references: References
    repair: Repair
    description: str = ""
    # Advice that no standard demands; only the profile `best-practices` maps it.
    advisory: bool = False
    # "full" rules drive or re-render a page, and do not run at depth "standard".
    depth: Depth = "standard"
    parameters: tuple[Parameter, ...] = field(default=())
