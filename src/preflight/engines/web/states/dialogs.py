"""Where focus goes when a dialog opens, while it is open, and when it closes."""

from preflight.engines.contract import Outcome
from preflight.engines.web.devtools import Json
from preflight.engines.web.probes.keys import press
from preflight.engines.web.states.explorer import Explorer

_MAX_TABS = 25


def check_dialog(explorer: Explorer, steps: str, opener: int, change: Json, *, by_keyboard: bool) -> None:
    """It closes the dialog, if the keyboard can."""
    top, dialog = explorer.top, change["dialog"]
    if not top.run("changes.anyShown", [dialog]):
        return
    # What only looks like a dialog may be a menu or a notice.
    certain: Outcome = "failed" if change["declared"] else "needs_review"
    stops = top.run("controls.tabStopsIn", dialog)
    entered = top.run("controls.focusIsIn", dialog)
    if not entered:
        # It is enough that the dialog comes next.
        explorer.press("Tab")
        entered = top.run("controls.focusIsIn", dialog)
    if not entered and by_keyboard and (stops or change["modal"]):
        message = "Keyboard focus stays behind the dialog when it opens, and the next Tab does not move into it."
        explorer.report("dialog-focus", steps, dialog, certain if change["modal"] else "needs_review", message)
    if entered and change["modal"] and stops < _MAX_TABS and _escapes(explorer, dialog, stops):
        message = "The Tab key leads out of the dialog, to controls that it covers."
        explorer.report("dialog-focus-escapes", steps, dialog, "needs_review", message)
    if not top.run("changes.anyShown", [dialog]):
        return
    top.run("controls.focusInside", dialog)
    explorer.press("Escape")
    if top.run("changes.anyShown", [dialog]):
        press_closer(explorer, [dialog])
    if not top.run("changes.anyShown", [dialog]):
        if by_keyboard and entered:
            _check_return(explorer, f"{steps}, then close it", opener, certain)
    # A dialog such as "Saving…" stays only because its request was held back.
    elif change["modal"] and not stops and not change["waits"]:
        message = "Escape does not close the dialog, and it has no control that the Tab key reaches."
        explorer.report("dialog-close", steps, dialog, certain, message)
    elif change["modal"] and not top.run("controls.hasButton", dialog):
        message = "Escape does not close the dialog, and it has no button. Check that the keyboard can leave it."
        explorer.report("dialog-close", steps, dialog, "needs_review", message)


def press_closer(explorer: Explorer, scopes: list[int]) -> None:
    if (closer := explorer.top.run("controls.closerIn", scopes)) is not None:
        explorer.top.run("controls.focus", closer)
        explorer.press("Enter")


def _escapes(explorer: Explorer, dialog: int, stops: int) -> bool:
    top = explorer.top
    for _ in range(stops + 2):
        press(explorer.load.tab, "Tab")
        if top.run("controls.focusIsBehind", dialog):
            # Many dialogs fetch focus back a moment later.
            explorer.settle()
            if top.run("controls.focusIsBehind", dialog):
                return True
    return False


def _check_return(explorer: Explorer, steps: str, opener: int, outcome: Outcome) -> None:
    top = explorer.top
    if top.run("controls.focusIsLost", opener):
        # The browser may still go on from the right place.
        explorer.press("Tab")
        if not top.run("controls.focusIsBeside", opener):
            message = "After the dialog closes, keyboard focus does not return to the control that opened it."
            explorer.report("dialog-focus-return", steps, opener, outcome, message)
