"""What intake learns about a file, and its limits."""

from dataclasses import dataclass, field
from typing import Literal

from preflight.platform.failures import ScanFailure, rejected
from preflight.standards.kinds import KINDS
from preflight.standards.rules import AssetType

PDF = KINDS["pdf"].media_type
DOCX = KINDS["docx"].media_type
HTML = KINDS["html"].media_type
ZIP = "application/zip"
# The rules that ask for it, without their engine.
ALT_TEXT = ("image-alt", "object-alt")

# Of an upload through the API, of a web page, and of a ZIP of pages.
MAX_BYTES = 52_428_800
MAX_PAGES = 500
# Of a document that comes any other way.
MAX_DOCUMENT_BYTES = 500 << 20
MAX_DOCUMENT_PAGES = 3000


def too_large(limit: int = MAX_DOCUMENT_BYTES) -> ScanFailure:
    return rejected(
        "asset_too_large", f"The file is larger than {limit >> 20} MiB. Compress its pictures, or split it."
    )


@dataclass(frozen=True, slots=True)
class OldFile:
    """A file that has to be converted, and what its copy would no longer show."""

    suffix: str  # a key of `OLD_FORMATS`
    has_macros: bool = False
    is_signed: bool = False
    # It has a password to modify.
    is_locked: bool = False
    may_need_password: bool = False
    # The rules, without their engine, about what it may hold and LibreOffice does not carry over.
    unshown: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Restored:
    """A converted copy, with what could be put back of its alt text."""

    data: bytes
    # Some alt text of the source is not in the copy, and some drawing of the copy has none.
    lacks_alt_text: bool


@dataclass(frozen=True, slots=True)
class Intake:
    media_type: str
    asset_type: AssetType
    # None for HTML and for bundles.
    page_count: int | None = None
    page_count_basis: (
        Literal["pdf_parser", "docx_structural_estimate_v1", "pptx_slides", "xlsx_visible_sheets"] | None
    ) = None
    # The HTML documents of a bundle, as sorted paths below the folder that `bundle.extract` fills.
    html_files: list[str] = field(default_factory=list)
    # Its pages are known only once it has been converted.
    old: OldFile | None = None
