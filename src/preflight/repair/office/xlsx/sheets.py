"""Renames sheets, with all that refers to them."""

import itertools
import re
from urllib.parse import unquote

from preflight.engines.common.wording import collapse
from preflight.engines.ooxml.editing import Draft
from preflight.engines.ooxml.markup import C, Element, R, attribute, child, shown, truthy
from preflight.engines.xlsx.markup import X
from preflight.engines.xlsx.model import Workbook
from preflight.engines.xlsx.places import heading_of
from preflight.engines.xlsx.reader import workbook_root
from preflight.repair import objections
from preflight.repair.office.job import OfficeRepair
from preflight.repair.office.xlsx.formulas import (
    Renaming,
    formula_parts,
    formula_text,
    formulas,
    has_built_links,
    is_mentioned,
    mentions,
    renamed,
)

# These work with a sheet's name as text, which no rewriting of references can follow.
_NAME_AS_TEXT = r"\bINDIRECT\(|\bCELL\((?:\"|&quot;)(?:filename|address)|\bSHEET\((?:\"|&quot;)|\bFORMULATEXT\("


def sheet_name(job: OfficeRepair[Workbook]) -> None:
    faults, root = job.faults("sheet-name"), workbook_root(job.draft)
    if not faults:
        return None
    if truthy(attribute(child(root, X + "workbookProtection"), "lockStructure")):
        return job.journal.note(
            "sheet_names_kept", "Sheets keep their names, since the workbook's structure is locked."
        )
    if is_mentioned(job.draft, _NAME_AS_TEXT):
        message = "Sheets keep their names, since formulas such as INDIRECT use them as text, and would break."
        return job.journal.note("sheet_names_kept", message)
    texts = itertools.chain(job.file.sheets[0].strings, *(sheet.values for sheet in job.file.sheets))
    if has_built_links(job.draft, texts):
        message = "Sheets keep their names, since HYPERLINK formulas build their targets from text, and would break."
        return job.journal.note("sheet_names_kept", message)
    taken = {listed.get("name", "").casefold() for listed in shown(child(root, X + "sheets"))}

    def objection(answer: str) -> str | None:
        is_taken = collapse(answer).casefold() in taken
        return objections.to_sheet_name(answer) or (objections.NAME_OF_ITS_OWN if is_taken else None)

    names: dict[str, str] = {}
    for fault in faults:
        assert fault.place is not None
        old, suggestion = (
            fault.place.sheet.name,
            collapse(objections.NOT_IN_SHEET_NAMES.sub(" ", heading_of(job.file, fault.place.sheet))),
        )
        suggestion = suggestion.encode("utf-16-le", "replace")[: 2 * objections.LONGEST_SHEET_NAME].decode(
            "utf-16-le", "ignore"
        )
        prompt = f"What should the sheet “{old}” be called? Links to it from other files will need the new name."
        if answer := job.answer("sheet-name", "name", fault, prompt, suggestion, objection=objection):
            names[old.casefold()] = collapse(answer)
            taken.add(collapse(answer).casefold())
            job.changed("sheet-name", "answered", f"Renamed “{old}” to “{collapse(answer)}”.", fault)
    return _rename(job.draft, names) if names else None


def _rename(draft: Draft, names: dict[str, str]) -> None:
    def rename(name: str) -> str:
        return names.get(name.casefold(), name)

    for listed in shown(child(workbook_root(draft), X + "sheets")):
        listed.set("name", rename(listed.get("name", "")))
    # An address may spell a space in another way.
    wanted = re.compile("|".join(re.escape(name.split()[0]) for name in names), re.I)
    for part in formula_parts(draft):
        if mentions(draft, part, wanted) and (root := draft.xml(part)) is not None:
            _rename_in_formulas(root, rename)
            _rename_elsewhere(root, rename)


def _rename_in_formulas(root: Element, rename: Renaming) -> None:
    for element, name in formulas(root):
        formula = formula_text(element, name)
        if (changed := renamed(formula, rename)) == formula:
            continue
        if name:
            element.set(name, changed)
        else:
            element.text = changed


def _rename_elsewhere(root: Element, rename: Renaming) -> None:
    for source in root.iter(X + "worksheetSource", X + "dataRef", X + "rangeSet"):
        # With a relationship, it is in another workbook.
        if (name := source.get("sheet")) and not source.get(R + "id"):
            source.set("sheet", rename(name))
    for item in root.iter(X + "webPublishItem"):
        if name := item.get("sourceObject"):
            item.set("sourceObject", rename(name))
    for source in root.iter(C + "pivotSource"):
        held = child(source, C + "name")
        if held is not None and (parts := re.fullmatch(r"(\[.*\])?(.+)(![^!]*)", held.text or "")):
            held.text = f"{parts[1] or ''}{rename(parts[2])}{parts[3]}"
    for link in root.iter("{*}Relationship"):
        target = unquote(link.get("Target", ""))
        if target.startswith("#") and (changed := "#" + renamed(target[1:], rename)) != target:
            link.set("Target", changed.replace("%", "%25").replace(" ", "%20"))
    for title in (each for titles in root.iter("{*}TitlesOfParts") for each in titles.iter("{*}lpstr")):
        title.text = renamed(rename(title.text or ""), rename)
