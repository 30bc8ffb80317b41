"""That a screen reader gets whole words: with spaces between them, and with all their letters."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from preflight.engines.common.wording import counted
from preflight.engines.pdf.layout.blocks import Block, blocks
from preflight.engines.pdf.model import Document, Run
from preflight.engines.pdf.rules import glyphs
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_text, rule
from preflight.engines.pdf.rules.glyphs import MAP_TEXT, is_spoken

if TYPE_CHECKING:
    from preflight.engines.pdf.fonts.font import Font

# Scripts from Thai on may have no spaces, and gaps between their letters mean nothing.
_LETTER = r"[^\W\d_\u0e00-\u0eff\u2e80-\uffff]"
_WORD = re.compile(f"{_LETTER}{{2}}")
_LOST = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffd]"
_ANY_LOST = re.compile(_LOST)
_WITHIN_WORD = re.compile(f"{_LETTER}{_LOST}+{_LETTER}")
_PERHAPS_WORD = re.compile(f"{_LOST}{{3}}|{_LOST}{_LETTER}{{2}}")


def _stand_apart(first: Run, second: Run) -> bool:
    from preflight.engines.pdf.reading.text import WORD_GAP  # The catalog must import quickly.

    on_one_line = abs(first.baseline - second.baseline) < 0.3 * first.size
    unspaced = not first.text[-1].isspace() and second.text[0].isalpha()
    return on_one_line and unspaced and second.left - first.right > WORD_GAP * first.size


def _joins(block: Block) -> int:
    """How many of its words follow a mere gap, where most do. One among spaces may be a tab."""
    runs = [run for run in block.runs if run.text]
    gaps = sum(run.gaps for run in runs if is_spoken(run))
    gaps += sum(_stand_apart(*pair) and all(map(is_spoken, pair)) for pair in pairwise(runs))
    if not gaps or "figure" in block.context:
        return 0
    words = [part for part in block.text.split() if part[0].isalpha()]
    # Letters that all stand apart are spaced for show.
    are_words = sum(bool(_WORD.search(word)) for word in words) >= max(2, len(words) / 3)
    return gaps if are_words and gaps > (len(words) - len(block.lines)) / 2 else 0


def joined_blocks(document: Document) -> list[Block]:
    joins = {block: count for block in blocks(document) if (count := _joins(block))}
    # A single gap may follow a bullet or a number.
    return list(joins) if max(joins.values(), default=0) > 1 else []


@rule(
    "word-spaces",
    "Words have no spaces between them",
    "major",
    cite("1.3.2"),
    fix(
        "Put a space character between the words.",
        'in Preflight, run the fix-up "Fix potential problems with word breaks", or give each tag its Actual Text.',
        "export with tags from the program itself; in LaTeX, use \\DocumentMetadata or \\pdfinterwordspaceon.",
    ),
    applies=has_text,
    needs_tags=True,
)
def word_spaces(document: Document) -> Iterator[Fault]:
    """A gap on the page is no space. A screen reader that follows the tags joins the words on either side of it."""
    if found := joined_blocks(document):
        count = len({block.element for block in found})
        message = (
            f"In {counted(count, 'tag')}, only gaps part the words, so a screen reader may speak them as one long word."
        )
        yield Fault(message, found[0].runs, occurrences=count, identity="", others=[each.runs for each in found[1:]])


def _is_beyond_guessing(font: Font) -> bool:
    """Viewers take the code of a glyph with no character for its character. Below 32, that is none."""
    texts = font.painted.texts
    return not font.composite and any(code < 32 and text == "\ufffd" for code, text in texts.items())


@rule(
    "missing-letters",
    "Letters of words have no characters",
    "major",
    cite("1.1.1"),
    MAP_TEXT,
    applies=has_text,
)
def missing_letters(document: Document) -> Iterator[Fault]:
    """A ligature such as “fi” that maps to nothing, or to a control character, drops out of its word in speech."""
    fonts = {
        font
        for font in document.fonts.values()
        if _ANY_LOST.search("".join((font.unpainted.texts | font.painted.texts).values()))
    }
    broken: dict[Font, list[Run]] = defaultdict(list)
    for run in (run for page in document.pages for run in page.runs if run.font in fonts) if fonts else ():
        if is_spoken(run) and (_WITHIN_WORD.search(run.text) or _PERHAPS_WORD.search(run.text)):
            broken[run.font].append(run)
    garbled = {fault.name for fault in glyphs.garbled_text.judge(document)} if broken else set()
    by_name: dict[str, list[Run]] = defaultdict(list)
    for font, runs in broken.items():
        if font.name not in garbled:
            by_name[font.name] += runs
    for name, runs in by_name.items():
        # A bitmap font of symbols has low codes too, but its glyphs do not stand in rows.
        sure = [
            run
            for run in runs
            if _WITHIN_WORD.search(run.text) or (_is_beyond_guessing(run.font) and run.text.count("\ufffd" * 4) > 3)
        ]
        message = (
            "Some glyphs in this font's words stand for no character, so a screen reader drops or mispronounces them."
            if sure
            else "The font does not say which characters some glyphs stand for. Viewers must guess any letters."
        )
        yield Fault(message, (sure or runs)[:1], review=not sure, name=name or None, identity=name)
