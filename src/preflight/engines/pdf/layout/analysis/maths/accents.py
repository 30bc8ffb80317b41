"""Joins the accents that TeX paints as glyphs of their own to their letters, so that "´e" is read as "é"."""

import re
import unicodedata
from itertools import groupby

from preflight.engines.pdf.cutting import cut_at_character
from preflight.engines.pdf.layout.analysis.maths.symbols import ACCENTS
from preflight.engines.pdf.layout.analysis.parts import Kid, Region
from preflight.engines.pdf.model import Run
from preflight.engines.pdf.reading.text import WORD_GAP

_ACCENT = re.compile(f"[{re.escape(''.join(ACCENTS))}]")
_PAIR = re.compile(rf"([A-Z])([¸˛])(?![cs])|({_ACCENT.pattern}) ?([^\W\d_])")
_DOTTED = {"ı": "i", "ȷ": "j"}


def join_accents(region: Region) -> None:
    if region.role in ("Figure", "Formula") or region.actual_text is not None:
        return
    for kid in region.kids:
        if isinstance(kid, Region):
            join_accents(kid)
    if any(isinstance(kid, Run) and _ACCENT.search(kid.text) for kid in region.kids):
        kids: list[Kid] = []
        for is_text, group in groupby(region.kids, lambda kid: isinstance(kid, Run)):
            own = list(group)
            kids += _respelled([kid for kid in own if isinstance(kid, Run)]) if is_text else own
        region.kids = kids


def composed(text: str) -> str:
    """For text whose accents are known to stand over their letters."""

    def letter(pair: re.Match[str]) -> str:
        base, accent = (pair[1], pair[2]) if pair[1] else (pair[4], pair[3])
        return unicodedata.normalize("NFC", _DOTTED.get(base, base) + ACCENTS[accent])

    return _PAIR.sub(letter, text)


def _respelled(runs: list[Run]) -> list[Kid]:
    words: list[list[Run]] = []
    for part in (part for run in runs for part in _cut_at_words(run)):
        if not words or _ends_word(words[-1][-1], part):
            words.append([])
        words[-1].append(part)
    kids: list[Kid] = []
    for word in words:
        text = "".join(run.text for run in word).strip()
        if _PAIR.search(text) and _is_overlaid(word):
            # The space that the tagger adds after it is replaced with the rest.
            kids.append(Region("Span", [*word], actual_text=composed(text) + " " * (text[-1] != "-")))
        else:
            kids += word
    return kids


def _cut_at_words(run: Run) -> list[Run]:
    """Before and after each word that has an accent. One at either end may go on in the next run."""
    words = list(re.finditer(r"\S+\s*", run.text))
    chosen = [word for word in words if _ACCENT.search(word[0])] + words[:1] + words[-1:]
    parts = [run]
    for offset in sorted({edge for word in chosen for edge in word.span()} - {0, len(run.text)}, reverse=True):
        parts[:1] = cut_at_character(parts[0], offset)
    return parts


def _ends_word(last: Run, run: Run) -> bool:
    if last.text[-1:].isspace() or run.text[:1].isspace() or abs(run.baseline - last.baseline) > 0.5 * run.size:
        return True
    return run.left - last.right > WORD_GAP * run.size


def _is_overlaid(word: list[Run]) -> bool:
    """An accent that is typed for an apostrophe takes room of its own."""
    strings = [shown for run in word for shown in run.shown or ()]
    measures = [measure for shown in strings for measure in shown.measures()]
    accents = sum(width for text, width in measures if text in ACCENTS)
    if not accents or not strings[0].spacing[2]:
        return False
    scale = word[0].size / abs(strings[0].spacing[2])
    room = max(shown.right for shown in strings) - min(shown.left for shown in strings)
    return room < (sum(width for _, width in measures) - 0.5 * accents) * scale
