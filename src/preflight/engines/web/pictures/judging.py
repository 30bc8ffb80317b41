"""Tells a flyer from a logo or a photograph, and says what is wrong with its words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from preflight.engines.common.contrast import Rgb, contrast_ratio, format_colour, format_ratio, required_ratio
from preflight.engines.contract import Box
from preflight.engines.web.pictures.details import Text, words_of
from preflight.engines.web.pictures.records import Line, Reading

MISSING, OF_TEXT, CONTRAST = RULES = ("web.image-text-missing", "web.image-of-text", "web.image-text-contrast")
# No one reads smaller type, as in the thumbnail of a document.
_SMALLEST_PX = 4.5
# The shares of a picture that its text must cover for its details to matter, for all its words, and to be its subject.
_SOME, _MUCH, _MOST = 0.015, 0.04, 0.1
# A seal's motto or a shop's sign has fewer words.
_PROSE = 12
# Compression blurs colours.
_TOLERANCE = 0.9
# Their labels are part of what they show, and an alternative sums them up.
_FIGURE = re.compile(r"\b(map|chart|graph|diagram|plot|logo|seal|screen ?shot(?![\s_-]*\d))s?\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Setting:
    """How a page shows a picture."""

    name: str
    near: str
    # The page's colour behind it, where that is plain.
    ground: Rgb | None
    crop: Box
    height: float


@dataclass(frozen=True, slots=True)
class Fault:
    rule: str
    message: str
    words: str


def faults_of(reading: Reading, setting: Setting) -> Iterator[Fault]:
    seen = [line for line in reading.lines if _is_seen(line, setting)]
    # A notice is often scanned or photographed askew.
    is_notice = sum(map(_area, seen)) >= _MOST and _is_prose([line.text for line in seen])
    lines = [line for line in seen if line.is_level or is_notice]
    texts, area = [line.text for line in lines], sum(map(_area, lines))
    words, quote = words_of(" ".join(texts)), " / ".join(line.text for line in seen)
    # Signs in a photograph are small or askew.
    if len(words) < 3 or area < _SOME or area < 0.6 * sum(map(_area, seen)):
        return
    given, is_figure = Text(f"{setting.name} {setting.near}"), bool(_FIGURE.search(setting.name))
    details = [] if is_figure and not _is_prose(texts) else Text("").lacks(texts)
    # A name alone is a sign's or a logo's.
    details = [] if details in (["a place"], ["an email or web address"]) and len(words) < 8 else details
    is_much = area >= _MUCH and not is_figure
    is_wordy = is_much and _is_prose(texts)
    is_bare = is_much and reading.plainness >= (0.9 if is_wordy and area >= _MOST else 0.98)
    absent = sum(not given.has_word(word) for word in words)
    # A logo's alt text has at least its name.
    is_unsaid = is_much and absent == len(words) and absent >= (_PROSE if setting.name else 4)
    is_unsaid |= is_wordy and absent >= max(len(words) / 2, _PROSE)
    lacking = given.lacks(texts) if details else []
    if lacking or is_unsaid:
        listed = " and ".join(filter(None, [", ".join(lacking[:-1]), *lacking[-1:]]))
        share = "all of them" if absent == len(words) else f"{absent:,} of them"
        left_out = ", including ".join(filter(None, [share * is_unsaid, listed]))
        message = (
            f"The picture shows about {len(words):,} words. Its alt text and the text near it leave out {left_out}."
        )
        yield Fault(MISSING, message, quote)
    if is_bare and sum(map(Text(setting.near).has_word, words)) < 0.8 * len(words):
        yield Fault(OF_TEXT, "The picture shows little but text, which the page does not give as real text.", quote)
    if details or is_wordy or is_bare or is_unsaid:
        yield from _pale_lines(lines, setting)


def _area(line: Line) -> float:
    left, top, right, bottom = line.box
    return (right - left) * (bottom - top)


def _is_seen(line: Line, setting: Setting) -> bool:
    left, top, right, bottom = setting.crop
    x, y = sum(line.box[::2]) / 2, sum(line.box[1::2]) / 2
    return line.size * setting.height >= _SMALLEST_PX and left <= x <= right and top <= y <= bottom


def _is_prose(texts: list[str]) -> bool:
    """Labels and figures stand alone or in pairs."""
    counts = (sum(word.isalpha() for word in words_of(text)) for text in texts)
    return sum(count for count in counts if count > 2) >= _PROSE


def _pale_lines(lines: list[Line], setting: Setting) -> Iterator[Fault]:
    pale = []
    for line in lines:
        if (ground := line.ground or setting.ground) and sum(map(str.isalnum, line.text)) > 5:
            ratio, needed = (
                contrast_ratio(line.ink, ground),
                required_ratio(line.size * setting.height * 0.75, bold=True),
            )
            if ratio < _TOLERANCE * needed:
                pale.append((ratio, needed, ground, line))
    if pale:
        ratio, needed, ground, line = min(pale, key=lambda each: each[0])
        measured = (
            f"about {format_ratio(round(ratio, 1) + 1e-9)} ({format_colour(line.ink)} on {format_colour(ground)})"
        )
        subject = (
            f"The palest of {len(pale)} pale lines in the picture" if pale[1:] else "A line of text in the picture"
        )
        message = f"{subject} has a contrast of {measured}, and needs {needed:g}:1."
        yield Fault(CONTRAST, message, " / ".join(each[3].text for each in pale))
