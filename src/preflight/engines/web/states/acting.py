"""Uses a page as a person does, and waits for it to answer."""

import time

from preflight.engines.web.frames import Frame
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.probes.keys import press

# The timers of fades and slides are shorter than this.
_REACTION_MS = 700
_SETTLE_SECONDS = 3


def click(frame: Frame, point: list[float]) -> None:
    button = {"x": point[0], "y": point[1], "button": "left", "clickCount": 1}
    frame.tab.call("Input.dispatchMouseEvent", type="mousePressed", **button)
    frame.tab.call("Input.dispatchMouseEvent", type="mouseReleased", **button)


def press_and_settle(load: PageLoad, frame: Frame, key: str) -> None:
    press(load.tab, key)
    settle(load, frame)


def settle(load: PageLoad, frame: Frame) -> None:
    """Until short timers, the requests that they started and animations have ended."""
    end = time.monotonic() + _SETTLE_SECONDS
    frame.run("afterFrames", 1)
    while time.monotonic() < end:
        if not (
            frame.run("changes.skipAnimations")
            or frame.note(f"busy({_REACTION_MS})")
            or load.traffic.is_fetching(load.url, load.left_open)
            # A timer may have fired between these questions, and started a fade.
            or frame.run("changes.skipAnimations")
        ):
            return
        load.tab.pause(0.04)
