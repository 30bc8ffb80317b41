"""What the sandbox loads ahead of any document."""

from collections.abc import Iterable

from preflight.standards.kinds import DOCUMENT_TYPES, kind_named

_INTAKE = "preflight.engines.intake.inspection"
# Only some documents need these. Where each child reads one document, it would load them anew.
_OCCASIONAL = (
    "fontTools.cffLib",
    "gcld3",
    "PIL.ImageChops",
    "preflight.engines.pdf.layout.backgrounds",
    "preflight.engines.pdf.layout.writing",
)


def modules_for_files(names: Iterable[str]) -> list[str]:
    kinds = sorted({kind.type for kind in map(kind_named, names) if kind and kind.is_document})
    return [_INTAKE, *map(_engine, kinds)]


def all_modules() -> list[str]:
    return [_INTAKE, *map(_engine, DOCUMENT_TYPES), *_OCCASIONAL]


def _engine(kind: str) -> str:
    return f"preflight.engines.{kind}.engine"
