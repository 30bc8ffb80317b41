"""The kinds of asset. Intake, prices, legal indications, reports, folders and crawls all follow this table."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from preflight.standards.rules import AssetType, EngineName


@dataclass(frozen=True, slots=True)
class AssetKind:
    type: AssetType
    engine: EngineName
    # As a label: "Word document".
    title: str
    # As one of a list: "PDF and Word files".
    short_title: str
    media_type: str
    suffixes: tuple[str, ...] = ()
    is_document: bool = False
    # The folder of an Office package that holds its main part.
    package_folder: str | None = None


_OFFICE = "application/vnd.openxmlformats-officedocument"
KINDS: dict[AssetType, AssetKind] = {
    kind.type: kind
    for kind in (
        AssetKind("pdf", "pdf", "PDF", "PDF", "application/pdf", (".pdf",), True),
        AssetKind(
            "docx", "docx", "Word document", "Word", f"{_OFFICE}.wordprocessingml.document", (".docx",), True, "word"
        ),
        AssetKind(
            "pptx",
            "pptx",
            "PowerPoint presentation",
            "PowerPoint",
            f"{_OFFICE}.presentationml.presentation",
            (".pptx",),
            True,
            "ppt",
        ),
        AssetKind("xlsx", "xlsx", "Excel workbook", "Excel", f"{_OFFICE}.spreadsheetml.sheet", (".xlsx",), True, "xl"),
        AssetKind("url", "web", "Web page", "Web", "text/html"),
        AssetKind("html", "web", "HTML", "HTML", "text/html", (".html", ".htm", ".xhtml")),
    )
}
DOCUMENT_TYPES: tuple[AssetType, ...] = tuple(kind.type for kind in KINDS.values() if kind.is_document)

# Documents that people publish and no engine reads. Reports name them, so that nobody takes them for checked.
OTHER_DOCUMENTS: dict[str, str] = {
    suffix: title
    for title, suffixes in {
        "Word 97-2003 document": ".doc .dot",
        "Word document with macros": ".docm .dotm",
        "Word template": ".dotx",
        "PowerPoint 97-2003 presentation": ".ppt .pps .pot",
        "PowerPoint presentation with macros": ".pptm .ppsm .potm",
        "PowerPoint show or template": ".ppsx .potx",
        "Excel 97-2003 workbook": ".xls .xlt",
        "Excel workbook with macros": ".xlsm .xltm .xlsb",
        "Excel template": ".xltx",
        "OpenDocument file": ".odt .ods .odp .odg",
        "EPUB book": ".epub",
        "Rich Text file": ".rtf",
        "WordPerfect document": ".wpd",
        "Apple iWork document": ".pages .numbers",
    }.items()
    for suffix in suffixes.split()
}


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def kind_named(path: str) -> AssetKind | None:
    """A guess from a file's name. Intake decides by content."""
    suffix = suffix_of(path)
    return next((kind for kind in KINDS.values() if suffix in kind.suffixes), None)


def document_kind_of(media_type: str | None) -> AssetKind | None:
    return next((kind for kind in KINDS.values() if kind.is_document and kind.media_type == media_type), None)


def document_titles(joint: str = "and") -> str:
    """Such as "PDF and Word"."""
    *first, last = (KINDS[each].short_title for each in DOCUMENT_TYPES)
    return f"{', '.join(first)} {joint} {last}"
