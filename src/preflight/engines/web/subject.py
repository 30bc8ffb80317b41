"""The loaded page, as rules and probes see it."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from preflight.engines.contract import Check, EngineRequest, Limitation
from preflight.engines.web.catalog import BY_ID
from preflight.engines.web.devtools import Json, ProtocolError
from preflight.engines.web.findings import Findings
from preflight.engines.web.frames import Frame
from preflight.engines.web.listeners import Listeners
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.options import Limits
from preflight.platform.failures import frames_of

# How long a page's script may take to react to a key or the mouse.
_REACTION_MS = 300


class Subject:
    def __init__(self, load: PageLoad, request: EngineRequest, limits: Limits, findings: Findings) -> None:
        self.load = load
        self.tab = load.tab
        self.limits = limits
        self.findings = findings
        self.limitations: dict[str, Limitation] = {}
        self.parameters = {rule: request.parameters_of(BY_ID[rule].rule) for rule in findings.wanted}
        self._listeners: dict[Frame, Listeners] = {}
        self.top = Frame(self.tab, self.tab.frame_id)
        self.start(self.top)

    @property
    def frames(self) -> list[Frame]:
        return list(self.top.walk())

    def listeners(self, frame: Frame) -> Listeners:
        if frame not in self._listeners:
            self._listeners[frame] = Listeners(frame)
        return self._listeners[frame]

    def start(self, frame: Frame) -> None:
        frame.facts = frame.run("prepare.start", self.parameters, self.load.refresh_header)

    def limit(self, code: str, message: str, *, incomplete: bool = False, names: tuple[str, ...] = ()) -> None:
        self.limitations[code] = Limitation(code, message, incomplete, names)

    def record(self, *rules: str, applied: object = True, note: str | None = None) -> None:
        for rule in rules:
            self.findings.record(rule, Check("ran", note) if applied else Check("inapplicable"))

    def take(self, frame: Frame, rule: str, result: Json) -> None:
        """Takes what a rule that runs in the page has answered."""
        if "error" in result:
            self.broke((rule,), ProtocolError(result["error"]))
            return
        self.findings.add(frame, result["hits"])
        self.record(rule, applied=result["applied"], note=result["note"])

    def run_rule(self, frame: Frame, rule: str, *arguments: object) -> None:
        if self.findings.wants(rule):
            self.take(frame, rule, frame.run("runRule", rule.removeprefix("web."), *arguments))

    def broke(self, rules: tuple[str, ...], error: Exception) -> None:
        # The error's text is the stack of our own script, or the browser's refusal.
        trace = f"{frames_of(error)}: {str(error)[:2000]}"
        for rule in rules:
            self.findings.record(rule, Check("error", "The rule could not finish on this page.", trace))

    def let_scripts_react(self, frame: Frame | None = None, longest_ms: int = _REACTION_MS) -> None:
        """Waits for the short timers that the last action set off."""
        end = time.monotonic() + longest_ms * 1.5 / 1000
        while (frame or self.top).note(f"busy({longest_ms})") and time.monotonic() < end:
            self.tab.pause(0.015)

    def has_time(self) -> bool:
        """A probe ends its sample once half of its time is gone."""
        return self.tab.deadline - time.monotonic() > self.limits.probe_seconds / 2


@dataclass(frozen=True, slots=True)
class Step:
    """Settles `rules`. It runs if any of them is wanted, and they count as errors if it breaks."""

    rules: tuple[str, ...]
    run: Callable[[Subject], None]


def step(*rules: str) -> Callable[[Callable[[Subject], None]], Step]:
    return lambda run: Step(rules, run)
