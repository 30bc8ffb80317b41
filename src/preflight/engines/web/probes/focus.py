"""Looks at what focus does to the screen."""

from preflight.engines.common.wording import counted
from preflight.engines.web.devtools import Json
from preflight.engines.web.frames import Frame
from preflight.engines.web.probes.keys import press
from preflight.engines.web.subject import Subject, step

MAX_PICTURED_KINDS = 30
_NEARBY = 24
_WHOLE_SCREEN = 10_000


class _FocusMoved(Exception):
    """The page's script did not leave focus where it was put."""


@step("web.focus-visible", "web.focus-contrast")
def look_at_focus(subject: Subject) -> None:
    # Browsers and scripts show focus only once a key has been used.
    press(subject.tab, "Shift")
    if subject.listeners(subject.top).on_page("keydown", "keyup"):
        press(subject.tab, "Tab")
    stops = pictured = left_out = 0
    for frame in subject.frames:
        counts = frame.run("focus.sort")
        stops += counts["stops"]
        for number in range(counts["unsettled"]):
            if pictured >= MAX_PICTURED_KINDS or not subject.has_time():
                left_out += 1
                continue
            pictured += 1
            try:
                # Before failing, look at the whole screen: the indicator may be on a card around the link.
                margin = _WHOLE_SCREEN if frame.run("focus.mayFail", number) else _NEARBY
                change = _change(subject, frame, number, margin)
            except _FocusMoved:
                continue
            subject.findings.add(frame, frame.run("focus.judge", number, change))
    note = f"The page has {counted(stops, 'Tab stop')}. Of those that are styled the same, one was checked."
    if left_out:
        note += f" The scan reached its limit with {counted(left_out, 'style')} unchecked."
    subject.record(*look_at_focus.rules, applied=stops, note=note)


def _change(subject: Subject, frame: Frame, number: int, margin: int) -> Json | None:
    from preflight.engines.web.pixels import View, strongest_change

    view, pictures = None, []
    for with_focus in (True, False):
        frame.run("focus.show", number, with_focus)
        subject.let_scripts_react(frame)
        box = frame.run("focus.boxIfStill", number, with_focus)
        if box is None:
            raise _FocusMoved
        view = view or View.around(frame, [box], margin)
        if not view:
            return None
        pictures.append(view.capture())
    return strongest_change(before=pictures[1], after=pictures[0])


@step("web.focus-thin")
def measure_outlines(subject: Subject) -> None:
    for frame in subject.frames:
        subject.run_rule(frame, "web.focus-thin")


@step("web.focus-obscured")
def look_under_bars(subject: Subject) -> None:
    subject.run_rule(subject.top, "web.focus-obscured")


@step("web.focus-order")
def compare_order(subject: Subject) -> None:
    for frame in subject.frames:
        subject.run_rule(frame, "web.focus-order")
