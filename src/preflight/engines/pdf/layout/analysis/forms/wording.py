"""Words a field's label from the text that belongs to it."""

import re

from preflight.engines.pdf.layout.analysis.forms.phrases import CHOICE
from preflight.engines.pdf.layout.analysis.forms.surroundings import Blank, Passage

_MAX_PART = 240  # characters
_SENTENCE_END = re.compile(r"(?<=[a-z)”]{2}[.?:;]) (?=[A-Z•])")
LEADS_IN = re.compile(r"[?:？：]\W*(?:\(.*\)\W*)?$")


def text_of(passage: Passage) -> str:
    """Of a long one, its first sentences."""
    text = ""
    for phrase in passage:
        # The "b" of a line whose whole number, "4b", has been put before it.
        if text[:1].isdecimal() and len(text) < 5 and phrase.text.startswith(f"{text[-1]} ") and text[-1].isalpha():
            text += phrase.text[1:]
            continue
        is_broken = text[-2:-1].isalpha() and text.endswith("-") and phrase.text[0].islower()
        text += phrase.text if is_broken or not text else f" {phrase.text}"
    if len(text) > _MAX_PART:
        ends = [end.start() for end in _SENTENCE_END.finditer(text) if 40 < end.start() <= _MAX_PART]
        text = text[: ends[-1]] if ends else text[:_MAX_PART].rpartition(" ")[0] + "…"
    return text.strip(" :*•,;")


def label_of(blank: Blank) -> str:
    caption = [] if set(blank.caption) <= set(blank.column) else blank.caption
    passages = (blank.heading, blank.question, blank.column, caption)
    parts = list(dict.fromkeys(filter(None, map(text_of, passages))))
    label = " ".join([*(part if part[-1] in ".?!…" else f"{part}:" for part in parts[:-1]), *parts[-1:]])
    return f"{label} ({blank.ordinal})" if label and blank.ordinal else label


def is_yes_or_no(blank: Blank) -> bool:
    return blank.is_tick and bool(CHOICE.fullmatch(text_of(blank.caption)))
