"""Compares scans of the public DOCX corpus with its table of expectations."""

import csv
from collections import Counter

from preflight.engines.docx.markup import W
from preflight.engines.docx.reader import read_document
from preflight.engines.ooxml.package import Package
from tests.docx.scanning import observations

NORMAL_LANGUAGE = "w:style[w:name/@w:val='Normal']/w:rPr/w:lang/@w:val"
REFUSALS = {
    "encrypted": "password_required",
    "macro_enabled": "macro_enabled_document",
    "legacy_doc": "legacy_word_format",
}


def cases(corpora):
    with (corpora / "docx/cases.tsv").open(encoding="utf-8") as file:
        return [row | {"path": corpora / "docx" / row["file"]} for row in csv.DictReader(file, delimiter="\t")]


def compare(case):
    """Yields each column that differs from the scan, with the reason, or None where there is none.

    The table was counted by a script over the markup. Each reason is shown from the file itself.
    """
    data = case["path"].read_bytes()
    package = Package(data)
    document = read_document(package)
    seen = observations(data)
    found = Counter(item.rule_id.removeprefix("docx.") for item in seen)
    levels = " ".join(str(p.format.heading_level) for p in document.headings if p.text.strip())
    for column, ours in (
        ("pictures_no_alt", found["image-alt"]),
        ("heading_levels", levels),
        ("has_title", 1 - found["title"]),
    ):
        if case[column] != str(ours):
            yield column, None
    if found["table-header"] > int(case["tables_no_header_signal"]):
        yield "tables_no_header_signal", None
    if excess := int(case["other_objects_no_alt"]) - found["object-alt"]:
        rules = len(Package(data).xml(package.main).xpath("//*[@*[local-name()='hr']]"))
        text = sum(not g.description and (g.kind == "text box" or bool(g.word_art)) for g in document.graphics)
        reason = "the table counts text boxes, worded watermarks and horizontal rules, which need no alternative"
        yield "other_objects_no_alt", reason if excess == rules + text else None
    if int(case["has_language"]) != 1 - found["language"]:
        normal = package.xml(package.related(package.main, "styles")).xpath(NORMAL_LANGUAGE, namespaces={"w": W[1:-1]})
        runs = [format_ for p in document.written for text, format_ in p.runs if any(map(str.isalpha, text))]
        reason = "the table reads only the document defaults, and the Normal style or every run states the language"
        yield "has_language", reason if normal or (runs and all(format_.language for format_ in runs)) else None
