"""Joins text that is placed on a page into words, as a reader would."""

import re
from collections.abc import Sequence
from typing import Protocol

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class Placed(Protocol):
    text: str
    left: float
    right: float
    baseline: float
    size: float


def join_runs(runs: Sequence[Placed]) -> str:
    """Their text, with a space wherever the page shows a gap or a new line."""
    parts, previous = [], None
    for run in runs:
        if (
            previous
            and not _is_initial(previous, run)
            and (run.left - previous.right > run.size * 0.15 or abs(run.baseline - previous.baseline) > run.size * 0.6)
        ):
            parts.append(" ")
        parts.append(run.text)
        previous = run
    return " ".join("".join(parts).split())


def _is_initial(run: Placed, rest: Placed) -> bool:
    """A large first letter, which stands on a lower line than the rest of its word."""
    return run.size > 1.7 * rest.size and len(run.text) == 1 and run.text.isupper() and rest.text[:1].islower()


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_RIGHT_TO_LEFT.search(text))
