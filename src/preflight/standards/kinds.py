"""The kinds of asset. Intake, prices, legal indications, reports, folders and crawls all follow this table."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import urlsplit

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


@dataclass(frozen=True, slots=True)
class OldFormat:
    """LibreOffice converts it, and it is then checked and fixed as its modern kind."""

    title: str
    media_type: str
    modern: AssetType


_OPEN = "application/vnd.oasis.opendocument"
# By suffix, with no dot.
OLD_FORMATS = {
    "doc": OldFormat("Word 97-2003 document", "application/msword", "docx"),
    "rtf": OldFormat("Rich Text file", "application/rtf", "docx"),
    "odt": OldFormat("OpenDocument text", f"{_OPEN}.text", "docx"),
    "ppt": OldFormat("PowerPoint 97-2003 presentation", "application/vnd.ms-powerpoint", "pptx"),
    "odp": OldFormat("OpenDocument presentation", f"{_OPEN}.presentation", "pptx"),
    "xls": OldFormat("Excel 97-2003 workbook", "application/vnd.ms-excel", "xlsx"),
    "ods": OldFormat("OpenDocument spreadsheet", f"{_OPEN}.spreadsheet", "xlsx"),
}

# Documents that people publish and no engine reads. Reports name them, so that nobody takes them for checked.
OTHER_DOCUMENTS: dict[str, str] = {
    suffix: title
    for title, suffixes in {
        "Word 97-2003 template": ".dot",
        "Word document with macros": ".docm .dotm",
        "Word template": ".dotx",
        "PowerPoint 97-2003 show or template": ".pps .pot",
        "PowerPoint presentation with macros": ".pptm .ppsm .potm",
        "PowerPoint show or template": ".ppsx .potx",
        "Excel 97-2003 template": ".xlt",
        "Excel workbook with macros": ".xlsm .xltm .xlsb",
        "Excel template": ".xltx",
        "OpenDocument drawing": ".odg",
        "EPUB book": ".epub",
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
    if old := OLD_FORMATS.get(suffix[1:]):
        return KINDS[old.modern]
    return next((kind for kind in KINDS.values() if suffix in kind.suffixes), None)


def document_named(url: str) -> AssetKind | None:
    kind = kind_named(urlsplit(url).path)
    return kind if kind and kind.is_document else None


def has_old_suffix(path: str) -> bool:
    return suffix_of(path)[1:] in OLD_FORMATS


def name_as(name: str, asset_type: AssetType) -> str:
    """The name of a copy of this kind: minutes.doc gives minutes.docx, and so does minutes."""
    if suffix_of(name) in KINDS[asset_type].suffixes:
        return name
    return f"{name.rpartition('.')[0] if has_old_suffix(name) else name}.{asset_type}"


def document_kind_of(media_type: str | None) -> AssetKind | None:
    return next((kind for kind in KINDS.values() if kind.is_document and kind.media_type == media_type), None)


def document_titles(joint: str = "and") -> str:
    """Such as "PDF and Word"."""
    *first, last = (KINDS[each].short_title for each in DOCUMENT_TYPES)
    return f"{', '.join(first)} {joint} {last}"
