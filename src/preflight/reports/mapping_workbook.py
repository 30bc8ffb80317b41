"""A profile's mapping as a workbook."""

import io
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

from preflight.standards.profiles import Profile

_COVERAGE = {
    "Requirement": 14,
    "Title": 34,
    "Level": 8,
    "Asset types": 13,
    "Automation": 13,
    "In short": 56,
    "Rules": 34,
    "Applies": 32,
    "Limitations": 44,
    "Manual procedure": 60,
}
_SOURCES = {"Title": 50, "Publisher": 26, "Address": 60, "Provenance": 70}


@cache
def mapping_workbook(profile: Profile) -> bytes:
    from preflight.reports.workbook import open_book

    mapping, out = profile.mapping(), io.BytesIO()
    with open_book(out, profile.title, datetime.fromisoformat(mapping["facts_as_of"])) as book:
        book.cover("Read me", profile.title).add_facts(_about(mapping))
        book.table("Policy coverage", _COVERAGE, map(_row, mapping["requirements"]))
        sources = [
            [each.get(name) for name in ("title", "publisher", "url", "provenance")] for each in mapping["sources"]
        ]
        book.table("Sources", _SOURCES, sources)
    return out.getvalue()


def _about(mapping: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Profile", mapping["id"]
    yield "Description", mapping["description"]
    yield "Notice", mapping["disclaimer"]
    yield "Independent review", mapping["review_status"]
    yield "Facts as of", mapping["facts_as_of"]
    yield "Jurisdictions", ", ".join(mapping["jurisdictions"])
    yield "Required declarations", ", ".join(mapping["required_declarations"])
    for asset_type, counts in mapping["denominators"].items():
        parts = ", ".join(f"{counts[kind]} {kind}" for kind in ("automated", "assisted", "manual"))
        yield f"Requirements for {asset_type}", f"{counts['total']}: {parts}"
    yield "automated", "The rules settle the requirement, for content that the scan can read."
    yield "assisted", "The rules find some failures. A person must look for the rest."
    yield "manual", "No rule tests the requirement."
    yield from (("Limitation", each) for each in mapping["limitations"])
    yield "SHA-256 of the JSON mapping", mapping["sha256"]


def _row(item: dict[str, Any]) -> list[str | None]:
    return [
        item["id"],
        item["title"],
        item["level"],
        ", ".join(item["asset_types"]),
        item["automation"],
        item["paraphrase"],
        ", ".join(item["rule_ids"]),
        item["applicability"],
        item["limitations"],
        item["manual_procedure"],
    ]
