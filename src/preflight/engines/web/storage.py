"""Moves a browser's state, such as a login, from one tab to the next."""

import json
from dataclasses import replace

from preflight.engines.web import scripts
from preflight.engines.web.devtools import ProtocolError
from preflight.engines.web.journeys import BrowserState
from preflight.engines.web.tab import Tab


def state_of(tab: Tab, before: BrowserState) -> BrowserState:
    """With the storage of the origin that the tab shows, and that of other origins as it was."""
    state = replace(before, cookies=tab.cookies())
    try:
        origin, local, session = tab.evaluate("[origin, {...localStorage}, {...sessionStorage}]")
    except ProtocolError:  # A sandboxed page has no storage.
        return state
    return replace(
        state,
        local_storage=state.local_storage | {origin: local},
        session_storage=state.session_storage | {origin: session},
    )


def seed(tab: Tab, state: BrowserState) -> str | None:
    """Has the next documents find the storage filled. Gives the id by which to stop that."""
    if not any((*state.local_storage.values(), *state.session_storage.values())):
        return None
    source = f"{scripts.standalone('seed')}({json.dumps(state.local_storage)}, {json.dumps(state.session_storage)})"
    return str(tab.call("Page.addScriptToEvaluateOnNewDocument", source=source, worldName=scripts.WORLD)["identifier"])
