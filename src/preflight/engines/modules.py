"""What the sandbox loads ahead of any document."""

from collections import Counter
from collections.abc import Iterable

from preflight.standards.kinds import DOCUMENT_TYPES, kind_named

_INTAKE = "preflight.engines.intake.inspection"
_COMPACT_FONTS = "preflight.engines.pdf.fonts.compact"
# Only some documents need these. Where each child reads one document, it would load them anew.
_OCCASIONAL = (
    _COMPACT_FONTS,
    "gcld3",
    "PIL.ImageChops",
    "preflight.engines.pdf.layout.backgrounds",
    "preflight.engines.pdf.layout.writing",
    "preflight.engines.web.pictures.decoding",
)


def modules_for_files(names: Iterable[str]) -> list[str]:
    kinds = Counter(kind.type for kind in map(kind_named, names) if kind and kind.is_document)
    # Among many PDFs, each child would meet such a font.
    return [_INTAKE, *map(_engine, sorted(kinds)), *[_COMPACT_FONTS] * (kinds["pdf"] > 10)]


def all_modules() -> list[str]:
    return [_INTAKE, *map(_engine, DOCUMENT_TYPES), *_OCCASIONAL]


def _engine(kind: str) -> str:
    return f"preflight.engines.{kind}.engine"
