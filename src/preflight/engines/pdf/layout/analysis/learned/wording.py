"""The shape of a piece of text, as numbers."""

import re
from functools import lru_cache

from preflight.engines.pdf.layout.analysis.labels import NUMERIC, is_label, marker_in
from preflight.engines.pdf.layout.lines import CAPTION, ends_sentence

TOTAL = re.compile(r"(?:sub-?|grand )?total|net\b|balance|summa|summe|gesamt", re.I)
_YEAR = re.compile(r"(?:FY ?)?(?:19|20)\d\d(?:[-–/]\d{2,4})?\W?")
_AMOUNT = re.compile(r"[$€£]|\d[,.]\d{2,3}\b|\d%")
_DIVISION = re.compile(
    r"(?:chapter|part|section|appendix|annex|article|step|kapitel|chapitre|capítulo)\s+[\dA-Z]", re.I
)
_REMARK = re.compile(r"(?:notes?|sources?|caution)\b|[*†‡]", re.I)
_OPEN_END = re.compile(r"(?:\b(?:the|of|and|to|in|for|a|an|on|by|with|at|from|or|that|as|is|are|de|la|och|av|und)|&)$")
_FIELD = re.compile(r"[A-Z][\w /-]{1,24}:(?: |$)")
_ADDRESS = re.compile(r"@|://|www\.|\d{3}\W{1,2}\d{3}\W\d{4}|\b\d{5}$")
_WHEN = re.compile(r"\b(?:19|20)\d\d\b|\d:\d\d")
NAMES = (
    "length", "words", "digits", "letters", "capitals", "capitalized", "starts_lower", "starts_digit", "starts_sign",
    "ends_sentence", "ends_stop", "ends_colon", "ends_comma", "ends_hyphen", "ends_digit", "ends_open", "numeric",
    "amount", "year", "label", "bullet", "count", "count_depth", "total", "division", "caption", "remark", "field",
    "address", "when", "first_word", "currency",
)  # fmt: skip


@lru_cache(maxsize=8192)
def shape_of(text: str) -> tuple[float, ...]:
    """In the order of NAMES."""
    words, first, last, marker = text.split(), text[0], text[-1], marker_in(text)
    letters, long = sum(map(str.isalpha, text)), [word for word in words if len(word) > 3]
    numeric = letters < 5 and bool(NUMERIC.fullmatch(text))
    return (
        len(text), len(words), sum(map(str.isdigit, text)) / len(text), letters / len(text),
        sum(map(str.isupper, text)) / (letters or 1), sum([word[0].isupper() for word in long]) / (len(long) or 1),
        first.islower(), first.isdigit(), not first.isalnum(), ends_sentence(text), last == ".", last == ":",
        last in ",;", last in "-\xad", last.isdigit(), bool(_OPEN_END.search(text[-6:])), numeric,
        numeric and bool(_AMOUNT.search(text)), bool(_YEAR.fullmatch(text)), len(text) < 9 and is_label(text),
        bool(marker and not marker.positions), min(marker.positions.values()) if marker and marker.positions else 0,
        marker.text.rstrip(".").count(".") if marker else -1, bool(TOTAL.match(text)), bool(_DIVISION.match(text)),
        bool(CAPTION.match(text)), bool(_REMARK.match(text)), bool(_FIELD.match(text)),
        bool(_ADDRESS.search(text)), bool(_WHEN.search(text)), len(words[0]), text in ("$", "€", "£"),
    )  # fmt: skip
