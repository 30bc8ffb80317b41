"""What work costs, in credits."""

from typing import Literal

from preflight.platform.settings import Settings
from preflight.standards.kinds import KINDS
from preflight.standards.rules import AssetType

Component = Literal["web_pages", "html_documents", "document_pages", "screenshots"]
Charges = dict[Component, int]


def price(settings: Settings, asset_type: AssetType, pages: int = 1, *, screenshot: bool = False) -> Charges:
    """`pages` are a document's pages, or a bundle's HTML documents."""
    if KINDS[asset_type].is_document:
        return {"document_pages": -(-pages // 10) * settings.credits_per_ten_document_pages}
    charges: Charges = {"web_pages" if asset_type == "url" else "html_documents": pages * settings.credits_per_page}
    if screenshot:
        charges["screenshots"] = settings.credits_per_screenshot
    return charges
