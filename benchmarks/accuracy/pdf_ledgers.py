"""Amounts and their rows in made-up ledgers that a copier has scanned: `python -m benchmarks.accuracy.pdf_ledgers`."""

import io
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from difflib import get_close_matches
from html import escape
from pathlib import Path
from random import Random

import pikepdf
import pypdfium2
from playwright.sync_api import sync_playwright

from benchmarks.harness import PREFLIGHT, Verdicts
from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, intersection, multiply, transform
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.web.browser import find_browser
from training.pages.copier import copied
from training.pages.words import Words

COUNT = 40
RIGHT, UNDOUBTED = 0.99, 0.1
_FONTS = ("Liberation Sans", "Liberation Serif", "Liberation Mono", "Carlito", "DejaVu Sans")
_RULES = ("", "td,th{border:.5pt solid}", "", "td,th{border-bottom:.5pt solid}tr:nth-child(even){background:#eee}")
_HEADS = ("Budget", "Actual", "Balance", "Prior Year")


@dataclass(frozen=True)
class Amount:
    name: str  # of its row
    text: str
    box: Box  # on the scan


def _rows(random: Random, columns: int) -> list[list[str]]:
    words, digits = Words(random), random.randint(4, 7)
    form = random.choice(("{:,.2f}", "{:,.2f}", "${:,.2f}", "{:,.0f}", "${:,.0f}"))
    names = list(dict.fromkeys(words.phrase(2, 3, "title") for _ in range(random.randint(12, 30))))
    signs = (1,) * 9 + (-1,)
    values = [
        [round(10 ** random.uniform(1, digits), 2 * ("2" in form)) * random.choice(signs) for _ in range(columns)]
        for _ in names
    ]
    values.append([sum(column) for column in zip(*values, strict=True)])
    minus = random.choice(("({})", "-{}"))
    texts = [[(minus if each < 0 else "{}").format(form.format(abs(each))) for each in row] for row in values]
    return [[name, *row] for name, row in zip([*names, "Total"], texts, strict=True)]


def _source(seed: int) -> tuple[str, list[list[str]]]:
    random = Random(seed)
    rows = _rows(random, columns := random.randint(1, 4))
    head = "".join(f"<th>{name}" for name in ("Account", *_HEADS[:columns]))
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}" for cell in row) for row in rows)
    size = random.choice((8, 9, 10, 11) if columns < 3 else (8, 9))
    style = (
        f"@page{{size:letter;margin:50pt}}body{{font:{size}pt '{random.choice(_FONTS)}';print-color-adjust:exact}}"
        f"table{{border-collapse:collapse;width:{random.choice((80, 100))}%}}tr:last-child{{font-weight:bold}}"
        f"td,th{{text-align:right;white-space:nowrap;padding:{random.choice((0.5, 1.5, 3))}pt 5pt}}"
        f"td:first-child,th:first-child{{text-align:left}}{_RULES[seed % 4]}"
    )
    return f"<!doctype html><style>{style}</style><h2>Treasurer's Report</h2><table><tr>{head}{body}</table>", rows


def make_ledgers(folder: Path, seeds: range) -> dict[str, list[Amount]]:
    found = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(None)).new_page(offline=True)
        for seed in seeds:
            source, rows = _source(seed)
            browser.set_content(source)
            printed = browser.pdf(prefer_css_page_size=True, print_background=True)
            data, to_scan = copied(printed, Random(seed))
            (folder / f"{seed}.pdf").write_bytes(data)
            page = pypdfium2.PdfDocument(printed)[0]
            text, matrix = page.get_textpage(), multiply((1, 0, 0, -1, 0, page.get_height()), to_scan)
            inked = [at for at in range(text.count_chars()) if text.get_text_range(at, 1).strip()]
            whole, at, amounts = "".join(text.get_text_range(each, 1) for each in inked), 0, []
            for name, *cells in rows:
                for cell in cells:
                    start = whole.replace("\ufffe", "-").index(cell, at)
                    first, last = text.get_charbox(inked[start]), text.get_charbox(inked[(at := start + len(cell)) - 1])
                    amounts.append(Amount(name, cell, transform((*first[:2], *last[2:]), matrix)))
            found[f"{seed}.pdf"] = amounts
    return found


def _table_rows(path: Path) -> dict[str, list[str]]:
    data = path.read_bytes()
    structure = read_document(pikepdf.open(io.BytesIO(data)), data).structure
    rows = [[_plain(structure.text_of(cell)) for cell in row.children] for row in structure.by_role["TR"]]
    return {row[0]: row[1:] for row in rows if row}


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold()


def score(ledgers: dict[str, list[Amount]], reports: list[dict]) -> int:
    if len(reports) != len(ledgers):
        sys.exit(f"`preflight fix` reported on {len(reports)} of {len(ledgers)} ledgers.")
    total, wrong, undoubted, doubts, calm = sum(map(len, ledgers.values())), 0, 0, 0, 0
    for report in reports:
        name, rows = Path(report["target"]).name, _table_rows(Path(report["output"]))
        checks = [each for each in report["questions"] if each["kind"] == "check"]
        boxes = [place["bbox"] for each in checks for place in (each["location"], *each["other_places"])]
        doubts, calm = doubts + len(checks), calm + (not checks)
        for amount in ledgers[name]:
            # Its row is the one that a listener would take for it, though a speck may have become a full stop.
            named = get_close_matches(_plain(amount.name), rows, 1, cutoff=0.9)
            if not named or _plain(amount.text) not in rows[named[0]]:
                is_doubted = any(area(intersection(amount.box, tuple(box))) for box in boxes)
                wrong, undoubted = wrong + 1, undoubted + (not is_doubted)
                print(f"      {name}: {amount.name}, {amount.text}{'' if is_doubted else ', with no doubt'}")
    verdict = Verdicts()
    verdict(wrong <= (1 - RIGHT) * total, f"{1 - wrong / total:.2%} of {total:,} amounts are exact and in their rows")
    verdict(undoubted <= UNDOUBTED * wrong, f"{undoubted} of the {wrong} wrong ones have no doubt (at most 1 in 10)")
    print(f"      {doubts} doubts; {calm} of {len(reports)} ledgers have none")
    return verdict.status


def main(count: int = COUNT, first: int = 0) -> int:
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "scans")).mkdir()
        ledgers = make_ledgers(folder, range(first, first + count))
        command = [PREFLIGHT, "fix", folder, "--output-dir", Path(name, "fixed"), "--format", "json"]
        lines = subprocess.run(command, capture_output=True, check=False).stdout.splitlines()
        return score(ledgers, [json.loads(line) for line in lines])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
