"""What the steps of exploring one page share: its bounds, and what has been found."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from preflight.engines.contract import EngineRequest, EngineResult, Outcome
from preflight.engines.web.devtools import Json
from preflight.engines.web.findings import Findings
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.options import Limits
from preflight.engines.web.states import acting
from preflight.engines.web.states.checking import State, check_state
from preflight.engines.web.states.reads import ReadOnly
from preflight.engines.web.subject import Subject

_MAX_CONTROLS = 80


@dataclass(slots=True)
class Exploration:
    states: list[State] = field(default_factory=list)
    opened: int = 0
    forms: int = 0
    # Controls that repeat one that was tried, and those that the bounds left out.
    alike: int = 0
    left: int = 0
    # The addresses to which a script took the page.
    routes: list[str] = field(default_factory=list)
    # The requests that were not sent, each as its method and its address.
    held_back: list[tuple[str, str]] = field(default_factory=list)


class Explorer:
    """`tried` holds the controls of the template that other routes have tried."""

    def __init__(
        self, load: PageLoad, request: EngineRequest, limits: Limits, tried: set[str], allows: Callable[[str], bool]
    ) -> None:
        self.load = load
        self.reads = ReadOnly(load, allows)
        self.found = Exploration(held_back=self.reads.held_back)
        self._request = request
        self._limits = limits
        self._tried = tried
        self._tried_here: set[str] = set()
        self._ends_at = time.monotonic() + limits.explore_seconds
        load.tab.allow(limits.explore_seconds + limits.rules_seconds)
        subject = Subject(load, request, limits, Findings((), with_source=False))
        self.top = subject.top
        self.top.run("controls.noteListeners", subject.listeners(self.top).elements("click"))
        self.top.run("dom.restore")
        self._address = self.top.run("references.address")

    def takes(self, control: Json) -> bool:
        """Whether it is to be tried now. If not, it is counted."""
        if control["key"] in self._tried_here or (control["inTemplate"] and control["key"] in self._tried):
            return False
        self._tried_here.add(control["key"])
        if control["repeats"]:
            self.found.alike += 1
        elif time.monotonic() > self._ends_at or len(self._tried_here) - self.found.alike > _MAX_CONTROLS:
            self.found.left += 1
        else:
            self._tried.add(control["key"])
            return True
        return False

    def press(self, key: str) -> None:
        acting.press_and_settle(self.load, self.top, key)

    def settle(self) -> None:
        acting.settle(self.load, self.top)

    def check(self, steps: str, scopes: list[int]) -> None:
        for scope in scopes:
            self.found.states.append(State(steps, check_state(self.load, self._request, self._limits, scope)))

    def report(self, rule: str, steps: str, ref: int, outcome: Outcome, message: str) -> None:
        findings = Findings(self._request.rule_ids, with_source=False)
        findings.report(f"web.{rule}", self.top, ref, outcome, message, group=None)
        self.top.run("dom.read")
        findings.locate()
        self.found.states.append(State(steps, EngineResult(findings.observations(None, unstyled=False))))

    def came_back(self) -> bool:
        """True if a script had taken the page to another route, from which it has now returned."""
        address = self.top.run("references.address")
        if _route_of(address) == _route_of(self._address):
            return False
        self.found.routes.append(address)
        self.top.run("changes.returnTo", self._address)
        self.settle()
        return True


def _route_of(address: str) -> tuple[str, str]:
    """Tabs often write their name into the query or the fragment, and stay on the page."""
    rest, _, fragment = address.partition("#")
    return rest.partition("?")[0], fragment.partition("?")[0] if fragment.startswith(("/", "!")) else ""
