"""Walks a page with the Tab key, to find traps and skip links that skip nothing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from preflight.engines.common.wording import counted
from preflight.engines.contract import Outcome
from preflight.engines.web.frames import Frame
from preflight.engines.web.listeners import FOCUS, KEYS
from preflight.engines.web.probes.keys import press
from preflight.engines.web.subject import Subject, step

FIRST_STOPS = 40
MAX_SUSPECTS = 30
_STOPS_AFTER_SUSPECT = 4
_LONGEST_TRAP = 60
_ARROWS = ("ArrowDown", "ArrowRight", "ArrowUp", "ArrowLeft")

Stop = tuple[Frame, int]


@dataclass(slots=True)
class Walk:
    subject: Subject
    visited: set[Stop] = field(default_factory=set)
    # Focus reached the browser's own controls, and a script fetched it back.
    left_page: bool = False
    _inner_stops: int = 0

    def press(self, key: str, held: Iterable[str] = ()) -> Stop | None:
        """Where focus is afterwards, or None if it has left the page."""
        press(self.subject.tab, key, held)
        frame, stop = self.subject.top, None
        while True:
            self.subject.let_scripts_react(frame)
            found = frame.run("keyboard.whereIsFocus")
            self.left_page |= found["left"] and not frame.parent
            if found["ref"] is None:
                return stop
            stop, self._inner_stops = (frame, found["ref"]), found["inner"]
            if not (child := frame.children.get(found["ref"])):
                return stop
            frame = child

    def find_loop(self, start: Stop, length: int) -> list[Stop]:
        """The stops among which Tab keeps focus, if it comes to such within `length` presses."""
        start[0].run("keyboard.startAt", start[1])
        self.left_page = False
        path = [start]
        repeats: Counter[Stop] = Counter(path)
        # Once a stop comes up again, the walk goes on until it is clear why.
        while len(path) <= (length if len(repeats) == len(path) else length + _LONGEST_TRAP):
            stop = self.press("Tab")
            if stop is None or not self.subject.has_time():
                break
            self.visited.add(stop)
            path.append(stop)
            repeats[stop] += 1
            if repeats[stop] > 2 + self._inner_stops:
                return [] if self._inner_stops > 10 else [each for each, count in repeats.items() if count > 1]
        return []

    def escapes(self, loop: list[Stop], key: str, held: Iterable[str] = (), then_tab: bool = True) -> bool:
        """Whether the key, or Tab after it, takes focus out of the loop."""
        if self.press(key, held) not in loop:
            return True
        return any(self.press(*(("Tab",) if then_tab else (key, held))) not in loop for _ in range(len(loop) + 1))


@step("web.keyboard-trap")
def find_traps(subject: Subject) -> None:
    stops = {frame: frame.run("keyboard.stops") for frame in subject.frames}
    total = sum(map(len, stops.values()))
    scripted = [frame for frame in stops if stops[frame] and subject.listeners(frame).anywhere(*KEYS, *FOCUS)]
    if not scripted:
        subject.record("web.keyboard-trap", applied=total, note="No script listens for keys or focus.")
        return
    starts = [((frame, stops[frame][0]), FIRST_STOPS) for frame in scripted]
    # A script that listens on the whole page often wraps focus at the last stop.
    starts += [((frame, stops[frame][-1]), _STOPS_AFTER_SUSPECT) for frame in scripted]
    for frame in scripted:
        suspects = frame.run("keyboard.stopsIn", subject.listeners(frame).elements(*KEYS, *FOCUS))
        starts += [
            ((frame, ref), min(count, FIRST_STOPS) + _STOPS_AFTER_SUSPECT) for ref, count in suspects[:MAX_SUSPECTS]
        ]
    walk = Walk(subject)
    for start, length in starts:
        if start not in walk.visited and subject.has_time() and (loop := walk.find_loop(start, length)):
            walk.visited.update(loop)
            if _judge_loop(walk, loop, everything=len(loop) >= total):
                break  # the trap would pull focus back from any other start
    walked = min(len(walk.visited) + 1, total)
    note = f"The scan went through {walked} of {counted(total, 'Tab stop')}."
    if walked < total:
        note += " It chose the first, the last, and those with key or focus handlers."
    subject.record("web.keyboard-trap", note=note)


def _judge_loop(walk: Walk, loop: list[Stop], *, everything: bool) -> bool:
    frame, ref = loop[0]
    left_page = walk.left_page
    advised = frame.run("keyboard.advisedKeys")
    if walk.escapes(loop, "Escape") or any(walk.escapes(loop, key, held) for held, key in advised):
        return False
    way_out = frame.run("keyboard.wayOut", [each for owner, each in loop if owner is frame])
    if way_out == "certain":
        return False
    outcome: Outcome = "needs_review"
    kept = "Tab keeps focus on this element" if len(loop) == 1 else f"Tab keeps focus among {len(loop)} elements"
    if walk.escapes(loop, "Tab", ["shift"], then_tab=False):
        message = f"{kept}. Shift+Tab leaves, so check that what follows can be reached."
    elif any(walk.escapes(loop, arrow) for arrow in _ARROWS):
        return False
    elif left_page or walk.left_page or (everything and len(loop) > 1):
        message = f"{kept}, and a script pulls it back when it leaves the page. Only some browsers allow that."
    elif way_out:
        message = f"{kept}, and Escape does not release it. Check that a control there closes it or leads out."
    else:
        outcome, message = "failed", f"{kept}. Shift+Tab, Escape and the arrow keys do not release it."
    walk.subject.findings.report("web.keyboard-trap", frame, ref, outcome, message, group=None)
    return True


@step("web.skip-link-broken")
def follow_skip_links(subject: Subject) -> None:
    top = subject.top
    links = top.run("keyboard.skipLinks")
    walk = Walk(subject)
    for link in links:
        top.run("keyboard.startAt", link)
        walk.press("Enter")
        walk.press("Tab")
        if top.run("keyboard.skippedNothing", link):
            message = "After Enter on the skip link, Tab goes on to the very next link."
            if top.run("keyboard.hasOtherBypass"):
                message += " Headings or a main landmark may still meet the requirement."
                subject.findings.report("web.skip-link-broken", top, link, "needs_review", message, group=None)
            else:
                subject.findings.report("web.skip-link-broken", top, link, "failed", message)
    subject.record("web.skip-link-broken", applied=links)
