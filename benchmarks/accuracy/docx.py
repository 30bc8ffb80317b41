"""The Word engine against the public corpus and LibreOffice's page counts: `python -m benchmarks.accuracy.docx`."""

import hashlib
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import CORPORA
from preflight.engines.intake.contract import DOCX
from preflight.engines.intake.inspection import inspect
from preflight.engines.pdf.opening import count_pages
from preflight.platform.failures import ScanFailure
from tests.docx.corpus import REFUSALS, cases, compare
from tests.docx.scanning import convert_with_libreoffice, identities

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".cache/libreoffice-pages"
TOLERANCE = 1.5


def rendered_pages(files: list[Path]) -> dict[Path, int]:
    """Files that LibreOffice cannot open are left out."""
    CACHE.mkdir(parents=True, exist_ok=True)
    pdfs = {file: CACHE / f"{hashlib.sha256(file.read_bytes()).hexdigest()}.pdf" for file in files}
    with tempfile.TemporaryDirectory() as folder:
        copies = {Path(folder, f"{pdf.stem}.docx"): file for file, pdf in pdfs.items() if not pdf.exists()}
        for copy, file in copies.items():
            copy.write_bytes(file.read_bytes())
        if copies:
            convert_with_libreoffice(copies, "pdf", CACHE)
    return {file: count_pages(pdf.read_bytes()) for file, pdf in pdfs.items() if pdf.exists()}


def kept_after_saving(files: list[Path]) -> tuple[int, int]:
    """How many findings of LibreOffice's copies the originals have too, and how many the copies have."""
    with tempfile.TemporaryDirectory() as folder:
        convert_with_libreoffice(files, "docx", folder)
        pairs = [(identities(file.read_bytes()), identities(Path(folder, file.name).read_bytes())) for file in files]
    return sum((before & after).total() for before, after in pairs), sum(after.total() for _, after in pairs)


def refusal(file: Path) -> str | None:
    try:
        inspect(file.read_bytes(), DOCX)
    except ScanFailure as failure:
        return failure.code
    return None


def main() -> int:
    documents = [case for case in cases(CORPORA) if case["kind"] == "docx"]
    others = [case for case in cases(CORPORA) if case["kind"] != "docx"]
    admitted = sum(refusal(case["path"]) is None for case in documents)
    print(f"Admitted: {admitted} of {len(documents)}")
    refused = sum(refusal(case["path"]) == REFUSALS[case["kind"]] for case in others)
    print(f"Refused for the right reason: {refused} of {len(others)}")

    differences = {case["file"]: found for case in documents if (found := dict(compare(case)))}
    unexplained = sum(None in found.values() for found in differences.values())
    print(f"Agree with the table: {len(documents) - len(differences)}; differ for a shown reason: ", end="")
    print(f"{len(differences) - unexplained}; unexplained: {unexplained}")
    for name, found in differences.items():
        for column, reason in found.items():
            print(f"  {name}, {column}: {reason or 'UNEXPLAINED'}")

    rendered = rendered_pages([case["path"] for case in documents])
    estimates = {file: inspect(file.read_bytes(), None).page_count or 1 for file in rendered}
    close = [file for file, pages in rendered.items() if 1 / TOLERANCE <= estimates[file] / pages <= TOLERANCE]
    longer = sorted(estimates[file] / pages for file, pages in rendered.items() if pages >= 3)
    print(f"Page estimate within {TOLERANCE} times LibreOffice's count: {len(close)} of {len(rendered)} that it opens")
    print(
        f"  On the {len(longer)} of three pages or more, estimate over count is {longer[0]:.2f} to {longer[-1]:.2f},"
        f" median {statistics.median(longer):.2f}"
    )
    for file in sorted(rendered.keys() - set(close)):
        print(f"  {file.name}: estimated {estimates[file]}, rendered {rendered[file]}")

    kept, total = kept_after_saving(list(rendered))
    print(f"Findings that keep their identity when LibreOffice saves the document again: {kept} of {total}")
    is_whole = (admitted, refused, unexplained) == (len(documents), len(others), 0)
    return not (is_whole and len(close) >= 0.95 * len(rendered) and kept >= 0.99 * total)


if __name__ == "__main__":
    sys.exit(main())
