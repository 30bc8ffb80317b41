"""Looks at what focus does to the screen."""

from preflight.engines.common.wording import counted
from preflight.engines.contract import Box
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


def _show(subject: Subject, frame: Frame, number: int, *, with_focus: bool) -> Box:
    frame.run("focus.show", number, with_focus)
    subject.let_scripts_react(frame)
    if (box := frame.run("focus.boxIfStill", number, with_focus)) is None:
        raise _FocusMoved
    return box[0], box[1], box[2], box[3]


def _change(subject: Subject, frame: Frame, number: int, margin: int) -> Json | None:
    from preflight.engines.web.pixels import View, strongest_change, without_motion

    left, top, right, bottom = box = _show(subject, frame, number, with_focus=True)
    if not (view := View.around(frame, [box], margin)):
        return None
    after = view.capture()
    _show(subject, frame, number, with_focus=False)
    before = view.capture()
    change = strongest_change(before, after)
    near = (left - _NEARBY, top - _NEARBY, right + _NEARBY, bottom + _NEARBY)
    if not change or margin == _NEARBY or change == strongest_change(view.cut(before, near), view.cut(after, near)):
        return change
    # A slide may have turned elsewhere, or a spinner. What focus does, it does a second time too.
    for with_focus, first in ((True, after), (False, before)):
        _show(subject, frame, number, with_focus=with_focus)
        after = without_motion(after, before, first, view.capture())
    return strongest_change(before, after)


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
