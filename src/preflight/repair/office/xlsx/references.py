"""Checks that renaming sheets broke no reference. It shares no list and no parser with the fix, so that it does not
miss what the fix missed: it reads every attribute and every text of every part."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from preflight.engines.ooxml.markup import Element, R, attributes, child, local_name, shown
from preflight.engines.ooxml.package import Package
from preflight.engines.xlsx.markup import X
from preflight.engines.xlsx.reader import workbook_root

# The elements and attributes that hold words for people, where a sheet's name leads nowhere.
_PROSE = {"t", "v", "descr", "title", "display", "tooltip", "alt", "altText", "prompt", "error", "comment"}
_VALID_NAME = re.compile(r"(?!')[^\\/?*\[\]:\x00-\x1f]+(?<!')")
_MOST_BYTES = 62


def broken_references(source: Package, fixed: Package) -> str | None:
    """What is wrong, as a clause."""
    before, after = _names(source), _names(fixed)
    renamed = {old: new for old, new in zip(before, after, strict=True) if old != new}
    valid = all(_VALID_NAME.fullmatch(new) and len(new.encode("utf-16-le")) <= _MOST_BYTES for new in renamed.values())
    if not valid or len({name.lower() for name in after}) < len({name.lower() for name in before}):
        return "Excel would not take a sheet's new name"
    words = [name.lower().split()[0] for name in renamed]
    for part in source.parts():
        if (
            not part.endswith((".xml", ".vml", ".rels"))
            or re.search("externallink|sharedstrings", part)
            or part not in fixed
        ):
            continue
        content = source.read(part).decode("utf-8", "replace").lower() if words else ""
        # A name may be in another encoding, or spelt by character references.
        may_name = "\0" in content[:100] or any(
            word in content or ("&#" in content and not word.isascii()) for word in words
        )
        if not may_name and source.checksum(part) == fixed.checksum(part):
            continue
        was, now = source.xml(part), fixed.xml(part)
        if was is not None and now is not None and _references(was, before) - _references(now, after):
            return "a formula or a link refers to something else"
    return None


def _names(package: Package) -> list[str]:
    return [sheet.get("name", "") for sheet in shown(child(workbook_root(package), X + "sheets"))]


def _references(root: Element, names: list[str]) -> Counter[str]:
    """Each formula, and all else that names a sheet, with the sheet's number in place of its name."""
    numbers = {name.lower().replace("'", ""): f"\0{number}" for number, name in enumerate(names)}
    any_name = "|".join(map(re.escape, sorted(numbers, key=len, reverse=True)))
    sheet = rf"(?<![\w.])(?P<name>{any_name})(?=!|:(?:{any_name})!)"
    token = re.compile(rf'{sheet}|\[\d+\][^!]*!|"(?:[^"]|"")*"')

    def resolved(text: str) -> str:
        # Text in a formula leads somewhere only if it is a link's target.
        is_link = re.search(r"hyperlink\(|indirect\(", text)

        def replace(found: re.Match[str]) -> str:
            if found["name"] is not None:
                return numbers[found["name"]]
            leads = found[0].startswith('"#') or (is_link and found[0].startswith('"') and "://" not in found[0])
            return token.sub(replace, found[0][1:-1].replace('""', '"')) if leads else found[0]

        return token.sub(replace, text)

    found: Counter[str] = Counter()
    for key, text in _texts(root):
        plain = text.lower().replace("'", "")
        if key == "sheet":
            found[numbers.get(plain, plain)] += 1
        elif key == "f" or ("!" in plain and "\0" in resolved(plain)):
            found[resolved(plain) if "!" in plain else plain] += 1
    return found


def _texts(root: Element) -> Iterator[tuple[str, str]]:
    for element in root.iter("*"):
        name = local_name(element)
        if element.text and name not in _PROSE:
            yield "f" * (name == "f"), element.text
        # Cached values are no references, and what has a relationship is in another workbook.
        if name in ("c", "row", "s") or (element.get("sheet") and element.get(R + "id")):
            continue
        for key, value in attributes(element).items():
            if key == "Target":
                yield key, unquote(value) if value.startswith("#") else ""
            elif key not in _PROSE:
                yield key, value
