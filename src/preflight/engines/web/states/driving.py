"""Takes the steps of a login or a journey. Each waits for its element."""

import base64
import difflib
import logging
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from urllib.parse import urljoin

from preflight.engines.contract import EngineRequest
from preflight.engines.web.devtools import Json, Overdue, ProtocolError
from preflight.engines.web.frames import Frame
from preflight.engines.web.journeys import Journey, Step
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.options import Limits
from preflight.engines.web.probes.keys import press_chord
from preflight.engines.web.responses import split_origin
from preflight.engines.web.secrets import Secrets
from preflight.engines.web.states import acting
from preflight.engines.web.states.checking import State, check_state
from preflight.platform.failures import ScanFailure
from preflight.platform.urls import route_of

log = logging.getLogger(__name__)
_NEAREST = 5


class _StepFailed(Exception):
    pass


@dataclass(slots=True)
class Trip:
    states: list[State] = field(default_factory=list)
    # Names the step that could not be taken, and why.
    failure: str | None = None


class Driver:
    """`home` are the URLs on whose origins secrets may be typed, and to which they may be sent."""

    def __init__(
        self, load: PageLoad, request: EngineRequest, limits: Limits, home: Collection[str], secrets: Collection[str]
    ) -> None:
        self._load = load
        self._tab = load.tab
        self._request = request
        self._limits = limits
        self._home = {split_origin(each) for each in home}
        self._secrets = Secrets(secrets)

    def take(self, journey: Journey, page: str) -> Trip:
        trip, taken = Trip(), [f"Go to {journey.start or 'the page'}"]
        self._load.intercept, self._load.intercepts_all = self._keep_secrets, True
        start = urljoin(page, journey.start or "")
        doing = "It could not open its first page"
        try:
            self._load.load(start, None)
            for number, step in enumerate(journey.steps, 1):
                doing = f"Step {number}, {step}, failed"
                self._tab.allow(self._limits.step_seconds + self._limits.load_seconds)
                if step.action == "scan":
                    result = check_state(self._load, self._request, self._limits, None)
                    trip.states.append(State(f"{', '.join(taken)} (“{step.target}”)", result, self._route(page)))
                else:
                    self._take(step)
                    taken += [str(step)] * (step.action != "wait_for")
        except (_StepFailed, Overdue, ProtocolError, ScanFailure) as error:
            if isinstance(error, ScanFailure) and error.status in ("cancelled", "engine_failed"):
                raise
            cause = str(error) if isinstance(error, _StepFailed | ScanFailure) else "The page stopped responding."
            trip.failure = f"{doing}. {cause}"
        return trip

    def _route(self, page: str) -> str:
        route = route_of(self._tab.evaluate("location.href"))
        return "" if route == route_of(page) else route

    def _take(self, step: Step) -> None:
        match step.action:
            case "goto":
                self._load.load(urljoin(self._load.url, step.target), None)
            case "press":
                self._act(lambda: press_chord(self._tab, step.target))
            case "wait_for":
                with self._load.free_to_navigate():
                    self._find(step)
            case _:
                with self._load.free_to_navigate():
                    frame, found = self._find(step)
                self._act(lambda: self._use(step, frame, found))

    def _act(self, action: Callable[[], None]) -> None:
        with self._load.free_to_navigate():
            action()
            self._tab.pause(0.05)
            self._load.wait_for_page()

    def _use(self, step: Step, frame: Frame, found: Json) -> None:
        if step.action == "fill":
            if step.secret and split_origin(frame.run("references.address")) not in self._home:
                raise _StepFailed("The page is on another site, and secrets are typed only on the site being scanned.")
            frame.run("steps.selectText", found["ref"], step.value)
            if found["typed"]:
                self._tab.call("Input.insertText", text=step.value)
        elif step.action == "select" and found["native"]:
            if (options := frame.run("steps.choose", found["ref"], step.value)) is not None:
                raise _StepFailed(f"The list has no such option. {_nearest(step.value, options)}")
        elif not (step.action == "check" and found["checked"]):
            frame.tab.move_mouse(found["point"])
            if step.action != "hover":
                acting.click(frame, found["point"])
            if step.action == "select":
                frame, option = self._find(Step("click", step.value))
                acting.click(frame, option["point"])

    def _find(self, step: Step) -> tuple[Frame, Json]:
        end, found = time.monotonic() + self._limits.step_seconds, {"problem": "The page kept loading.", "names": []}
        while time.monotonic() < end:
            try:
                frame = Frame(self._tab, self._tab.frame_id)
                found = frame.run("steps.find", step.action, step.target)
                if "ref" in found:
                    return frame, found
                if found.get("hopeless"):
                    break
            except ProtocolError as error:
                # The page is being replaced, unless this is the stack of our own script.
                if "\n    at " in str(error):
                    log.error("A step broke. Please report this:\n%s", self._secrets.masked(str(error)))
                    raise
            self._tab.pause(0.15)
        raise _StepFailed(f"{found['problem']} {_nearest(step.target, found['names'])}".strip())

    def _keep_secrets(self, event: Json) -> bool:
        """Refuses a request that would take a secret to another origin."""
        request = event["request"]
        if not self._secrets or split_origin(request["url"]) in self._home:
            return False
        body = b"".join(base64.b64decode(each.get("bytes", "")) for each in request.get("postDataEntries", ()))
        sent = [
            request["url"],
            request.get("postData", ""),
            body.decode(errors="replace"),
            *request["headers"].values(),
        ]
        if leaks := any(map(self._secrets.are_in, sent)):
            self._tab.notify("Fetch.failRequest", requestId=event["requestId"], errorReason="BlockedByClient")
        return leaks


def _nearest(wanted: str, names: Collection[str]) -> str:
    def likeness(name: str) -> float:
        return difflib.SequenceMatcher(None, wanted.casefold(), name.casefold()).ratio()

    nearest = sorted(dict.fromkeys(names), key=likeness, reverse=True)[:_NEAREST]
    return f"The nearest names are {', '.join(f'“{each}”' for each in nearest)}." if nearest else ""
