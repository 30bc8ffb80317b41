"""Watches what a page does on single keys, on a tilt, and as time passes."""

import threading
import time
from collections.abc import Callable
from functools import partial

from preflight.engines.web.listeners import KEYS
from preflight.engines.web.probes.keys import PRINTABLE, press
from preflight.engines.web.subject import Subject, step

# WCAG allows movement for 5 seconds. The page's clock is then run on, faster than the real one.
_ALLOWED_MS = 5_000
WATCHED_MS = 20_000
# At an uneven pace, which no slide show keeps.
_LOOKS = 7
# Long enough for a clock or a countdown to tick.
_IDLE_SECONDS = 1.1


def _reacts(subject: Subject, act: Callable[[], object]) -> bool:
    top, navigations = subject.top, subject.load.refused_navigations
    top.run("behaviour.watch")
    act()
    subject.let_scripts_react()
    return bool(top.run("behaviour.hasChanged")) or subject.load.refused_navigations > navigations


def _reacts_only_to(subject: Subject, act: Callable[[], object]) -> bool:
    """A first look, with nothing done, shows what changes anyway."""
    _reacts(subject, lambda: subject.tab.pause(_IDLE_SECONDS if subject.top.note("keepsTimers") else 0))
    return _reacts(subject, act)


def _report(subject: Subject, rule: str, fact: str, question: str) -> None:
    top = subject.top
    if top.run("behaviour.hasNoControls") and not top.note("keepsTimers"):
        message = f"{fact}, and it has no control that could turn that off."
        subject.findings.report(rule, top, top.run("behaviour.root"), "failed", message)
    else:
        subject.findings.report(rule, top, top.run("behaviour.root"), "needs_review", f"{fact}. {question}")


@step("web.character-shortcut")
def press_characters(subject: Subject) -> None:
    listens = subject.listeners(subject.top).on_page(*KEYS)
    subject.record("web.character-shortcut", applied=listens, note=f"{len(PRINTABLE)} keys were pressed.")

    def type_all() -> None:
        for key in PRINTABLE:
            press(subject.tab, key)

    if not (listens and _reacts_only_to(subject, type_all)):
        return
    keys = [key for key in PRINTABLE if subject.has_time() and _reacts(subject, partial(press, subject.tab, key))]
    named = f" ({' '.join(keys[:8])})" if keys else ""
    fact = f"The page responds to a single character key{named} while nothing has focus"
    _report(subject, "web.character-shortcut", fact, "Check that the shortcut can be turned off or remapped.")


@step("web.motion-actuation")
def tilt(subject: Subject) -> None:
    listens = subject.listeners(subject.top).anywhere("deviceorientation", "devicemotion")
    subject.record("web.motion-actuation", applied=listens)
    if listens and _reacts_only_to(subject, lambda: subject.top.run("behaviour.tilt")):
        question = "Check that a control does the same, and that the response can be turned off."
        _report(subject, "web.motion-actuation", "The page changes when the device is tilted or shaken", question)


@step("web.paste-blocked")
def paste(subject: Subject) -> None:
    for frame in subject.frames:
        subject.run_rule(frame, "web.paste-blocked")


def _run_clock(subject: Subject, milliseconds: int) -> bool:
    done = threading.Event()
    subject.tab.handlers["Emulation.virtualTimeBudgetExpired"] = lambda _: done.set()
    subject.tab.call(
        "Emulation.setVirtualTimePolicy", policy="advance", budget=milliseconds, maxVirtualTimeTaskStarvationCount=100
    )
    subject.tab.wait_until(done.is_set, subject.limits.probe_seconds / 6)
    return done.is_set()


@step("web.moving-content")
def let_time_pass(subject: Subject) -> None:
    """The page's clock cannot be set back, so this comes last."""
    frames = subject.frames
    timed = any(frame.note("keepsTimers") for frame in frames)
    if timed:
        _run_clock(subject, _ALLOWED_MS)
    for frame in frames:
        frame.run("behaviour.watch")
    if timed:
        end = time.monotonic() + subject.limits.probe_seconds / 6
        for _ in range(_LOOKS):
            if not (_run_clock(subject, WATCHED_MS // _LOOKS) and time.monotonic() < end):
                break
            for frame in frames:
                frame.run("behaviour.lookAtStages")
        subject.record(
            "web.moving-content", note=f"The page's timers were fast-forwarded by up to {WATCHED_MS // 1000} seconds."
        )
    for frame in frames:
        subject.run_rule(frame, "web.moving-content")
