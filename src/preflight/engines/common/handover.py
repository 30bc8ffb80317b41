"""Intake opens a file to count its pages. Where its scan follows in the same process, that goes on from there."""

from typing import TypeVar

from preflight.platform.content import Content

T = TypeVar("T")
_last: list[tuple[Content, object]] = []


def hold(data: Content, opened: T) -> T:
    _last[:] = [(data, opened)]
    return opened


def take(data: Content, kind: type[T]) -> T | None:
    held = [opened for source, opened in _last if source == data and isinstance(opened, kind)]
    _last.clear()
    return held[0] if held else None
