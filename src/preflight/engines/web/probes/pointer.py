"""Finds what only a mouse reaches, and tries what the mouse reveals. Nothing is clicked."""

from preflight.engines.common.wording import counted
from preflight.engines.web.listeners import FOCUS, KEYS, MAX_ELEMENTS
from preflight.engines.web.probes.keys import press
from preflight.engines.web.subject import Subject, step

MAX_HOVER_KINDS = 8
_CLICKS = ("click", "mousedown", "mouseup", "pointerdown", "pointerup")
_HOVERS = ("mouseenter", "mouseover", "pointerenter", "pointerover")
# Tooltips often wait this long before they show or go.
_HOVER_DELAY_MS = 1000
_HIDDEN_STATES = {
    "absent": "A menu opens here on hover, and no `aria-expanded` says that it is there or whether it is open.",
    "wrong": "The menu opens on hover and on focus, while `aria-expanded` still says that it is closed.",
}
# jQuery listens once on the document, and keeps the selectors that it hands clicks to.
_DELEGATED = """[document, document.body].flatMap((node) => {
  try { return (jQuery._data(node, "events").click ?? []).map((handler) => handler.selector) } catch { return [] }
})"""


@step("web.click-only")
def find_click_targets(subject: Subject) -> None:
    for frame in subject.frames:
        listeners = subject.listeners(frame)
        if (count := listeners.count(*_CLICKS)) > MAX_ELEMENTS:
            subject.record("web.click-only", note=f"The first {MAX_ELEMENTS} of {count} click targets were checked.")
        keys_may_arrive = listeners.on_page(*KEYS) or listeners.count(*KEYS) > MAX_ELEMENTS
        subject.run_rule(
            frame, "web.click-only", listeners.elements(*_CLICKS), listeners.elements(*KEYS), keys_may_arrive
        )


@step("web.click-scripted", "web.control-role", "web.focus-idle")
def compare_mouse_and_keys(subject: Subject) -> None:
    for frame in subject.frames:
        listeners = subject.listeners(frame)
        clicked, delegated = listeners.elements(*_CLICKS), frame.in_page_world(_DELEGATED)
        selectors = [each for each in delegated if isinstance(each, str)] if isinstance(delegated, list) else []
        subject.run_rule(frame, "web.click-scripted", clicked, selectors[:MAX_ELEMENTS], listeners.on_page("click"))
        subject.run_rule(frame, "web.control-role", clicked)
        subject.run_rule(frame, "web.focus-idle", listeners.elements(*_CLICKS, *KEYS, *FOCUS))


@step("web.hover-only")
def find_hover_targets(subject: Subject) -> None:
    for frame in subject.frames:
        listeners = subject.listeners(frame)
        otherwise = listeners.elements("click", *KEYS, *FOCUS)
        subject.run_rule(frame, "web.hover-only", listeners.elements(*_HOVERS), otherwise)


@step("web.hover-content", "web.hover-menu")
def hover(subject: Subject) -> None:
    top = subject.top
    triggers = top.run("pointer.hoverTriggers", subject.listeners(top).elements(*_HOVERS))
    tried = 0
    for trigger in triggers[:MAX_HOVER_KINDS]:
        if subject.has_time():
            tried += 1
            is_menu = _try_trigger(subject, trigger)
            _move(subject, [0, 0])
            if is_menu and (state := top.run("pointer.hiddenState", trigger)):
                subject.findings.report("web.hover-menu", top, trigger, "needs_review", _HIDDEN_STATES[state])
    note = f"The scan hovered over {tried} of {counted(len(triggers), 'element')} that may show more content."
    subject.record(*hover.rules, applied=triggers, note=note)


def _move(subject: Subject, point: list[float]) -> None:
    subject.tab.move_mouse(point)
    subject.let_scripts_react(longest_ms=_HOVER_DELAY_MS)


def _try_trigger(subject: Subject, trigger: int) -> bool:
    """Whether it shows a menu."""
    top, report = subject.top, subject.findings.report
    _move(subject, top.run("pointer.approach", trigger))
    if not (popup := top.run("pointer.findPopup", trigger)):
        return False
    _move(subject, popup["point"])
    if not top.run("pointer.popupShows"):
        message = "What the element shows on hover disappears when the mouse moves onto it."
        report("web.hover-content", top, trigger, "failed", message)
    elif popup["covers"] or popup["isMenu"]:
        press(subject.tab, "Escape")
        subject.let_scripts_react(longest_ms=_HOVER_DELAY_MS)
        if top.run("pointer.popupShows"):
            what = "covers other text" if popup["covers"] else "is a menu that may cover text in a smaller window"
            message = f"What the element shows on hover {what}, and Escape does not close it."
            report("web.hover-content", top, trigger, "needs_review", f"{message} Check for another key that does.")
    return bool(popup["isMenu"])
