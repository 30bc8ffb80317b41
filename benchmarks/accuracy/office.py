"""Slides and sheets against the public corpus and LibreOffice: `python -m benchmarks.accuracy.office`.

It draws 100 failures evenly across the rules. LibreOffice's drawing confirms those about contrast and size, and its
own reading of the file the others. What it does not confirm is listed, to be looked at.
"""

import itertools
import random
import re
import sys
from collections import Counter
from functools import cache

import pypdfium2
from lxml import etree

from benchmarks.accuracy.office_fixes import converted
from benchmarks.harness import CORPORA, Verdicts
from preflight.engines.common.contrast import contrast_ratio
from preflight.engines.common.wording import excerpt
from preflight.engines.ooxml.sight import OMITTED
from tests.office.corpus import cases, differences, is_from_government, review_items
from tests.office.fixing import scan

DRAWN = 100
FLAT = {"pptx": "fodp", "xlsx": "fods"}


def drawn(failures: list[tuple], seed: int) -> list[tuple]:
    by_rule: dict[str, list[tuple]] = {}
    for each in random.Random(seed).sample(failures, len(failures)):
        by_rule.setdefault(each[2].rule_id, []).append(each)
    return list(filter(None, itertools.chain(*itertools.zip_longest(*by_rule.values()))))[:DRAWN]


def named(element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def text_of(element) -> str:
    return " ".join("".join(each.itertext()) for each in element.iter("{*}p")).strip()


def drawn_words(pdf: bytes, words: str):
    """Each place where the words are drawn: the picture of them, and their height."""
    # A number is drawn in its format, and a date field as today.
    number = re.fullmatch(r"-?(\d+)(\.\d+)?", words)
    pattern = (
        ",?".join(number[1])
        if number
        else r"\d+/\d+/\d+"
        if re.fullmatch(r"\d{4}-\d+-\d+", words)
        else re.escape(words)
    )
    for page in pypdfium2.PdfDocument(pdf):
        text = page.get_textpage()
        for hit in itertools.islice(re.finditer(pattern, text.get_text_range()), 8):
            if not text.count_rects(hit.start(), len(hit[0])):
                continue
            left, bottom, right, top = text.get_rect(0)
            crop = (left - 1, bottom - 1, page.get_width() - right - 1, page.get_height() - top - 1)
            if min(crop) >= 0:
                yield page.render(scale=6, crop=crop).to_pil().convert("RGB"), top - bottom


def is_drawn_so(pdf: bytes, finding) -> bool:
    """The two commonest colours where its words are drawn are its two, and miss the ratio."""
    needed = float(re.search(r"needs ([\d.]+):1", finding.message)[1])
    claimed = sorted(tuple(bytes.fromhex(each)) for each in re.findall(r"#(\w{6})", finding.message))
    for picture, _ in drawn_words(pdf, finding.location.excerpt.split()[0]):
        seen = sorted(colour for _, colour in sorted(picture.getcolors(1 << 24), reverse=True)[:2])
        close = len(seen) == 2 and all(
            abs(a - b) <= 12 for pair in zip(seen, claimed, strict=True) for a, b in zip(*pair, strict=True)
        )
        if close and contrast_ratio(*seen) < needed:
            return True
    return False


def is_confirmed(finding, flat, pdf: bytes) -> bool:
    rule, place = finding.rule_id.partition(".")[2], finding.location
    if rule == "title":
        return not flat.findtext("{*}meta/{*}title")
    if rule.startswith("contrast"):
        return is_drawn_so(pdf, finding)
    if rule == "small-text":
        least = float(re.search(r"than (\d+) pt", finding.message)[1])
        return any(height < least for _, height in drawn_words(pdf, place.excerpt.split()[0]))
    pages = flat.findall("{*}body/{*}presentation/{*}page") or flat.findall("{*}body/{*}spreadsheet/{*}table")
    page = pages[(place.slide or int(place.part.split()[1])) - 1]
    notes = {each for holder in page.iter("{*}notes") for each in holder.iter()}
    shapes = [each for each in page.iter("{*}frame", "{*}g", "{*}custom-shape", "{*}image") if each not in notes]
    alts = [each.findtext("{*}desc") or "" for each in shapes if named(each, "name") == place.name]
    titled = any(named(each, "class") == "title" and text_of(each) for each in shapes)
    cells = list(page.iter("{*}table-cell"))
    return {
        "image-alt": "" in alts,
        "object-alt": "" in alts,
        "link-name": any(each.findtext("*/{*}desc") is None and not text_of(each) for each in page.iter("{*}a")),
        "alt-placeholder": place.excerpt in map(excerpt, alts),
        "slide-title": not titled and place.excerpt in (excerpt(text_of(each)) for each in shapes),
        "empty-slide": not shapes or any(named(each, "placeholder") == "true" for each in shapes),
        "empty-sheet": not (shapes or text_of(page)),
        "distant-start": bool(cells) and not text_of(cells[0]),
        "table-header": any(named(each, "contains-header") == "false" for each in flat.iter("{*}database-range")),
    }.get(rule, False)


def main(seed: int) -> int:
    say, failures = Verdicts(), []
    for kind in FLAT:
        scanned = [(case, scan(case["path"].read_bytes())) for case in cases(CORPORA, kind)]
        agree = sum(not any(differences(*each)) for each in scanned)
        say(agree == len(scanned), f"{kind}: {agree} of {len(scanned)} files complete and agree with the table")
        failures += [
            (kind, case["path"], each)
            for case, result in scanned
            for each in result.observations
            if each.outcome == "failed"
        ]
        if kind == "pptx":
            decks = [
                (int(case["slides"]), review_items(result)) for case, result in scanned if is_from_government(case)
            ]
            slides, items = map(sum, zip(*decks, strict=True))
            say(2 * items < slides, f"Government decks: {items} review items on {slides} slides")
    files = {kind: list({path.read_bytes() for of, path, _ in failures if of == kind}) for kind in FLAT}
    flats = {data: copy for kind in FLAT for data, copy in converted(files[kind], kind, FLAT[kind]).items()}
    # Without its media player, LibreOffice does not open slides that have sound.
    opened = {path for path in {path for _, path, _ in failures} if flats[path.read_bytes()]}
    # Words that may be covered are not quoted, so they cannot be looked for in the drawing.
    quoted = [each for each in failures if not (each[2].location.excerpt or "").startswith(OMITTED)]
    print(f"      {len(failures) - len(quoted)} of {len(failures)} failures quote no words, and are not drawn")
    sample = drawn([each for each in quoted if each[1] in opened], seed)
    files = {kind: [path.read_bytes() for of, path, _ in sample if of == kind] for kind in FLAT}
    pdfs = {data: copy for kind in FLAT for data, copy in converted(files[kind], kind, "pdf").items()}
    parsed = cache(lambda data: etree.fromstring(flats[data], etree.XMLParser(huge_tree=True)))
    doubtful = [
        (path, each)
        for _, path, each in sample
        if not is_confirmed(each, parsed(data := path.read_bytes()), pdfs[data])
    ]
    rules = Counter(each.rule_id for _, _, each in sample)
    say(
        len(doubtful) <= 2,
        f"LibreOffice confirms {len(sample) - len(doubtful)} of {len(sample)} failures of {len(rules)} rules",
    )
    for path, each in doubtful:
        place = each.location
        print("     ", path.name, place.slide or place.sheet, place.name or place.cells, each.message, place.excerpt)
    return say.status


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1))
