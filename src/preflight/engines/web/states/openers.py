"""Tries each control by keyboard and by mouse, checks what it opens, and closes that again."""

from collections.abc import Callable

from preflight.engines.web.audit import MAX_WALLS
from preflight.engines.web.devtools import Json
from preflight.engines.web.states import acting, dialogs, forms
from preflight.engines.web.states.explorer import Explorer

_NOTHING: Json = {"acted": False, "shown": [], "hidden": False}
# A toast needs this long to be noticed, and then time for each word.
_NOTICE_MS, _WORD_MS = 5000, 400


def lift_walls(explorer: Explorer) -> None:
    """The page's own scan has checked them."""
    for _ in range(MAX_WALLS):
        if explorer.top.run("modal.find") is None:
            return
        explorer.top.run("modal.lift")
        explorer.top.run("dom.keep")
        explorer.settle()


def try_all(
    explorer: Explorer,
    depth: int,
    before: str = "",
    scopes: list[int] | None = None,
    reopen: Callable[[], list[int] | None] = lambda: None,
) -> None:
    """The controls and forms in `scopes`, or on the page. `reopen` brings the scopes back if a control closes them."""
    top = explorer.top
    for control in top.run("controls.list", scopes) if depth else ():
        if not explorer.takes(control):
            continue
        if scopes is None and before:  # What holds it could not be opened again.
            explorer.found.left += 1
            continue
        # A framework may have made the element anew, so it is looked up by what it is.
        ref = top.run("controls.find", control["key"], scopes)
        if ref is None and scopes and (scopes := reopen()):
            ref = top.run("controls.find", control["key"], scopes)
        if ref is None:
            explorer.found.left += 1
        else:
            _try(explorer, control, ref, f"{before}{'open' if before else 'Open'} “{control['name']}”", depth)
    if scopes is None and before:
        return
    if scopes and not top.run("changes.anyShown", scopes) and not (scopes := reopen()):
        return
    forms.try_forms(explorer, before, scopes)


def _try(explorer: Explorer, control: Json, ref: int, steps: str, depth: int) -> None:
    top = explorer.top
    # Another control may have opened or closed it since it was listed.
    control = control | {"expanded": top.run("controls.expanded", ref)}
    unanswered = explorer.reads.unanswered
    key, change = _by_keyboard(explorer, control, ref)
    if key is None:
        change = _by_mouse(explorer, ref)
    if explorer.came_back() or not change["acted"]:
        return

    def activate() -> Json:
        now = top.run("controls.find", control["key"], None)
        target = ref if now is None else now
        if now is None and not top.run("changes.anyShown", [ref]):
            return _NOTHING
        return _press(explorer, target, key) if key else _by_mouse(explorer, target)

    # Folding something away may show a word too, such as "Show".
    has_folded = control["expanded"] and change["hidden"] and top.run("controls.expanded", ref) is False
    if has_folded or not change["shown"]:
        # It has folded something away, unless it has closed the menu that it is in.
        if change["hidden"] and top.run("changes.anyShown", [ref]):
            activate()
        return
    explorer.found.opened += 1
    if key is None and not _has_other_way(explorer, control, ref):
        message = "The control opens with a click, but not with Enter or Space."
        message = message if control["focusable"] else "The control opens with a click, but Tab does not reach it."
        explorer.report("opener-keyboard", steps, ref, "needs_review" if control["doubtful"] else "failed", message)
    if top.run("changes.anyShown", change["shown"]):
        _check_open(explorer, control, ref, steps, change)
    scopes: list[int] | None = change["shown"]

    def reopen() -> list[int] | None:
        nonlocal scopes
        scopes = activate()["shown"] or None
        return None if explorer.came_back() else scopes

    if change["dialog"] is not None:
        waits = explorer.reads.unanswered > unanswered
        dialogs.check_dialog(explorer, steps, ref, change | {"waits": waits}, by_keyboard=key is not None)
    try_all(explorer, depth - 1, f"{steps}, then ", scopes, reopen)
    if scopes and top.run("changes.anyShown", scopes):
        _close(explorer, control, ref, steps, scopes, activate)
    if key and control["custom"] and not top.run("changes.anyShown", scopes or []):
        _try_other_key(explorer, ref, steps, key, activate)


def _by_keyboard(explorer: Explorer, control: Json, ref: int) -> tuple[str | None, Json]:
    """The first key that does anything."""
    change: Json = {"acted": False}
    # Space does to a native button what Enter does.
    keys = ["Enter", *["Space"] * (not control["native"]), *["ArrowDown"] * control["popup"]]
    for key in keys if control["focusable"] else ():
        if (change := _press(explorer, ref, key))["acted"]:
            return key, change
    return None, change


def _press(explorer: Explorer, ref: int, key: str) -> Json:
    top = explorer.top
    navigations = explorer.load.refused_navigations
    top.note("startTiming()")
    top.run("changes.watch", ref)
    top.run("controls.focus", ref)
    explorer.press(key)
    change: Json = top.run("changes.since")
    change["acted"] |= explorer.load.refused_navigations > navigations
    return change


def _by_mouse(explorer: Explorer, ref: int) -> Json:
    top = explorer.top
    if not (point := top.run("controls.pointOn", ref)):
        return _NOTHING
    # What a mere hover shows is not the click's doing.
    top.tab.move_mouse(point)
    explorer.settle()
    top.note("startTiming()")
    top.run("changes.watch", ref)
    acting.click(top, point)
    explorer.settle()
    change: Json = top.run("changes.since")
    if not change["shown"]:
        top.tab.move_mouse([0, 0])
    return change


def _has_other_way(explorer: Explorer, control: Json, ref: int) -> bool:
    """A tab may be reached with the arrow keys from its neighbour."""
    if control["role"] != "tab" or not control["focusable"]:
        return False
    for key in ("ArrowRight", "ArrowDown"):
        explorer.top.run("controls.focus", ref)
        explorer.press(key)
        if explorer.top.run("controls.focusIsOnOtherTab", ref):
            _by_mouse(explorer, ref)
            return True
    return False


def _check_open(explorer: Explorer, control: Json, ref: int, steps: str, change: Json) -> None:
    top = explorer.top
    expanded = top.run("controls.expanded", ref)
    if expanded is False:
        # A dialog hides its opener, so nobody hears the wrong state.
        if not change["modal"] and not change["message"]:
            message = "The control's content is open, but `aria-expanded` is still false."
            explorer.report("expanded-state", steps, ref, "failed", message)
    elif expanded and control["expanded"]:
        message = "The control's content was closed while `aria-expanded` was true."
        explorer.report("expanded-state", steps, ref, "failed", message)
    explorer.check(steps, change["shown"])
    if change["message"]:
        _check_message(explorer, steps, change)


def _check_message(explorer: Explorer, steps: str, change: Json) -> None:
    """Runs the timers that the action has set, in place of waiting for them."""
    top, needed = explorer.top, _NOTICE_MS + _WORD_MS * change["words"]
    if delay := top.page_note(f"hasten({needed})"):
        explorer.settle()
        if isinstance(delay, int | float) and not top.run("changes.anyShown", change["shown"]):
            message = f"The message disappears after {delay / 1000:g} s. Check that the page also says it elsewhere."
            explorer.report("message-timeout", steps, change["trigger"], "needs_review", message)


def _close(
    explorer: Explorer, control: Json, ref: int, steps: str, scopes: list[int], activate: Callable[[], Json]
) -> None:
    """So that the next control is tried on the page as it was."""
    top = explorer.top
    if control["role"] == "tab":
        return
    floats = top.run("changes.floats", scopes)
    is_mute = not floats and top.run("controls.isMute", ref, control.get("name"))
    ways: list[Callable[[], object]] = [lambda: explorer.press("Escape")] * floats
    ways += [lambda: dialogs.press_closer(explorer, scopes)] * floats
    ways += [activate] * (floats or control["expanded"] is not None or control["native"] or control["custom"])
    for way in ways:
        way()
        if not top.run("changes.anyShown", scopes):
            if top.run("controls.expanded", ref) and not control["expanded"]:
                message = "The control's content is closed again, but `aria-expanded` is still true."
                explorer.report("expanded-state", f"{steps}, then close it", ref, "failed", message)
            elif is_mute:
                message = "The control shows and hides content, and neither `aria-expanded` nor its name says which."
                explorer.report("expanded-state", steps, ref, "needs_review", message)
            return
    if floats:
        top.run("changes.takeAway", scopes)
        lift_walls(explorer)


def _try_other_key(explorer: Explorer, ref: int, steps: str, key: str, activate: Callable[[], Json]) -> None:
    dead = "Enter"
    if key == "Enter":
        change, dead = _press(explorer, ref, "Space"), "Space"
        if change["acted"]:
            if change["shown"]:
                closing = {"role": "button", "expanded": True, "native": True}
                _close(explorer, closing, ref, steps, change["shown"], activate)
            return
    explorer.report("button-keys", steps, ref, "needs_review", f"{dead} does not press this button.")
