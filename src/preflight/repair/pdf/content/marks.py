"""Puts marked-content sequences around operations, so that they nest with q and Q, BT and ET, and each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import pikepdf

from preflight.engines.pdf.model import Page

_OPENERS = {b"q": b"Q", b"BT": b"ET", b"BDC": b"EMC", b"BMC": b"EMC"}
_CLOSERS = frozenset(_OPENERS.values())


class Artifact(NamedTuple):
    """Decoration, or with "Header" or "Footer" what repeats on each page."""

    subtype: str = ""
    superseded: bool = False  # text that other text now stands for, and that would be found and copied twice

    @classmethod
    def running(cls, top: float, page: Page) -> "Artifact":
        return cls("Header" if top < page.height / 2 else "Footer")

    def opening(self) -> bytes:
        if self.superseded:
            return b"/Artifact BMC /Span <</ActualText ()>> BDC"
        if not self.subtype:
            return b"/Artifact BMC"
        return b"/Artifact <</Type /Pagination /Subtype /%s>> BDC" % self.subtype.encode()


class Sequence(NamedTuple):
    page: pikepdf.Object
    form: pikepdf.Object | None  # the form XObject that holds it
    mcid: int


@dataclass(slots=True, eq=False)
class Content:
    """Part of a tag. Writing lists its sequences here, in the order of painting, for the tag to claim."""

    tag: str = "Span"
    sequences: list[Sequence] = field(default_factory=list)


class Kept:
    """Content whose marks stay as they are. No new sequence may enclose it."""


KEPT = Kept()
Target = Artifact | Content | Kept
# What to write, its operator, and where its content belongs if it paints.
Step = tuple[bytes, bytes, Target | None]


def merged(first: Target | None, second: Target | None) -> Target | None:
    return second if first is None else first if second is None or first == second else KEPT


def with_marks(steps: list[Step], opening: Callable[[Artifact | Content], bytes]) -> bytes:
    """Each sequence is as long as nesting allows."""
    groups = _uniform_groups(steps)
    written: list[bytes] = []
    current: Target | None = None
    end = index = 0
    while index < len(steps):
        _, operator, target = steps[index]
        last = index
        if index in groups:
            last, target = groups[index]
        elif operator in _OPENERS or operator in _CLOSERS:
            target = KEPT
        if target is not None and target != current:
            if current is not None:
                written.insert(end, _closing(current))
            current = None
            if not isinstance(target, Kept):
                written.append(b"\n%s\n" % opening(target))
                current = target
        written += [step[0] for step in steps[index : last + 1]]
        if target is not None:
            end = len(written)
        index = last + 1
    if current is not None:
        written.insert(end, _closing(current))
    return b"".join(written)


def _closing(target: Target) -> bytes:
    return b"\nEMC\n" * (1 + (isinstance(target, Artifact) and target.superseded))


def _uniform_groups(steps: list[Step]) -> dict[int, tuple[int, Target | None]]:
    """By their first step, the last step and the one target of groups that can be enclosed whole."""
    groups = {}
    opened: list[tuple[int, bytes, Target | None]] = []  # with the closer, and the target of what came before
    inside: Target | None = None
    for index, (_, operator, target) in enumerate(steps):
        if operator in _OPENERS:
            opened.append((index, _OPENERS[operator], inside))
            inside = target
        elif operator in _CLOSERS and opened:
            start, closer, before = opened.pop()
            if closer != operator:
                inside = KEPT
            if inside is not KEPT:
                groups[start] = index, inside
            inside = merged(before, inside)
        elif target is not None and target is not inside:
            inside = merged(inside, target)
    return groups
