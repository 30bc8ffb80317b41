"""What intake learns about a file, and its limits."""

from dataclasses import dataclass, field
from typing import Literal

from preflight.standards.kinds import KINDS
from preflight.standards.rules import AssetType

PDF = KINDS["pdf"].media_type
DOCX = KINDS["docx"].media_type
HTML = KINDS["html"].media_type
ZIP = "application/zip"

MAX_BYTES = 52_428_800
MAX_PAGES = 500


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
