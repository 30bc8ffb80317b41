"""What a caller may say about an application: how it is served, how to sign in, and which steps to take."""

from dataclasses import dataclass, field
from typing import Any, Literal

Action = Literal["goto", "click", "fill", "select", "check", "hover", "press", "wait_for", "scan"]


@dataclass(frozen=True, slots=True)
class App:
    """How a folder or ZIP is served. What is None is worked out from the page."""

    spa: bool | None = None
    base_path: str | None = None
    routes: tuple[str, ...] = ()
    # Patterns of the routes to leave out.
    exclude: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Step:
    action: Action
    # An element's name or `css=SELECTOR`; or a path, a key, or the name of the state to scan.
    target: str
    value: str = field(default="", repr=False)
    secret: bool = False

    def __str__(self) -> str:
        return f"{self.action.replace('_', ' ')} “{self.target}”"


@dataclass(frozen=True, slots=True)
class Journey:
    name: str
    # A path or URL. With none, it starts at the page that is scanned.
    start: str | None
    steps: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class BrowserState:
    """What a signed-in browser holds."""

    # As the DevTools protocol has them.
    cookies: list[dict[str, Any]] = field(default_factory=list, repr=False)
    # By origin.
    local_storage: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    session_storage: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class Script:
    """All that a scan does in an application besides opening pages. It holds secrets."""

    login: Journey | None = None
    journeys: tuple[Journey, ...] = ()
    state: BrowserState | None = None

    @property
    def signs_in(self) -> bool:
        return self.login is not None or self.state is not None

    @property
    def secrets(self) -> list[str]:
        journeys = (*filter(None, [self.login]), *self.journeys)
        return [step.value for journey in journeys for step in journey.steps if step.secret and step.value]
