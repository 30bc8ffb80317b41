"""What a caller may say about loading a page."""

from dataclasses import dataclass, field
from typing import Literal

WaitStrategy = Literal["dom_ready", "network_idle", "selector"]


@dataclass(frozen=True, slots=True)
class Wait:
    """When a page counts as loaded. A page that is not there within `timeout_ms` ends as timed out."""

    strategy: WaitStrategy
    timeout_ms: int
    selector: str | None = None

    def __post_init__(self) -> None:
        if self.strategy == "selector" and not self.selector:
            raise ValueError("The wait strategy 'selector' needs a selector.")


@dataclass(frozen=True, slots=True)
class Login:
    """Sent to `origin` (scheme, host and port) and nowhere else."""

    origin: str
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cookies: dict[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class Limits:
    """The engine's bounds. Times are seconds on the clock."""

    # For loading a page when the caller gives no `Wait`.
    load_seconds: float = 30
    # For the rules of depth "standard" on one page, frames included.
    rules_seconds: float = 120
    # For each probe. One that has used half of this ends its sample there.
    probe_seconds: float = 30
    # For exploring one page, and for each step of a journey to find its element.
    explore_seconds: float = 90
    step_seconds: float = 10
    document_bytes: int = 50 * 2**20
    frames: int = 100
    # On one page: the pictures that are looked at for text, and those of them that are then read.
    pictures: int = 300
    picture_bytes: int = 150 * 2**20
    pictures_read: int = 50
    # Both are replaced now and then, which frees whatever pages have leaked.
    pages_per_tab: int = 50
    pages_per_browser: int = 250
