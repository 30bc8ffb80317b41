"""Checks a page as it stands, and leaves it as it was."""

from dataclasses import dataclass, replace

from preflight.engines.contract import EngineRequest, EngineResult
from preflight.engines.web.audit import Audit
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.options import Limits


@dataclass(frozen=True, slots=True)
class State:
    # How to reach it, in words.
    steps: str
    result: EngineResult
    # The path at which a journey saw it, if that is not the scanned page's.
    route: str = ""


def check_state(load: PageLoad, request: EngineRequest, limits: Limits, scope: int | None) -> EngineResult:
    """Of the element `scope`, or else of the open dialog or the whole page. The probes would disturb it."""
    # Libraries put menus and popovers at the end of the page, where they need no landmark.
    rule_ids = request.rule_ids if scope is None else request.rule_ids - {"web.region"}
    return Audit(load, replace(request, rule_ids=rule_ids, depth="standard"), limits, None).run_in_place(scope)
