"""A site's complete datasets: a ZIP of NDJSON files."""

from collections.abc import Iterable
from itertools import islice
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from preflight.platform import serial
from preflight.reports.model import DISCLAIMER, SCHEMA_VERSION, Report

_BATCH = 200


def write_data(report: Report, out: IO[bytes]) -> None:
    head = {
        "schema_version": SCHEMA_VERSION,
        "scan": report.scan,
        "limitations": report.limitations,
        "disclaimer": DISCLAIMER,
    }
    members: dict[str, Iterable[object]] = {
        "scan.json": [head],
        "pages.ndjson": report.pages,
        "issue-groups.ndjson": report.issue_groups,
        "findings.ndjson": report.findings,
        "embeds.ndjson": report.embeds,
    }
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name, records in members.items():
            # A member opened by name is dated 1980, whatever the clock says.
            with archive.open(name, "w", force_zip64=True) as member:
                lines = (serial.encode(record) + b"\n" for record in records)
                while batch := b"".join(islice(lines, _BATCH)):
                    member.write(batch)
