"""Marks header rows. The mark also switches on the style's look for headers, so the table gets a style without one."""

import copy
import uuid

from lxml import etree

from preflight.engines.ooxml.editing import Draft, detach, new_root, with_copies
from preflight.engines.ooxml.markup import A, Element, attribute, child, truthy
from preflight.engines.pptx.model import Deck
from preflight.repair.office.job import OfficeRepair
from preflight.repair.office.pptx.markup import ensure, put


def table_header(job: OfficeRepair[Deck]) -> None:
    for fault in job.faults("table-header"):
        table, grid = fault.place and fault.place.table, fault.subject
        if not table or not (grid.needs_header or (grid.has_labels and len(table.rows[0]) > 2 and job.may_guess)):
            continue
        for element in with_copies(table.element):
            settings = ensure(element, "tblPr")
            settings.set("firstRow", "1")
            named = child(settings, A + "tableStyleId")
            if table.style is not None and named is not None:
                named.text = _define(job.draft, _same_look(table.style, settings))
        job.changed(
            "table-header", "certain" if grid.needs_header else "inferred", "Marked a table's header row.", fault
        )


def _same_look(style: Element, settings: Element) -> Element:
    """The stripes start one row later now, so they change places, and the first row takes the one that it had."""
    sources = {"band1H": "band2H", "band2H": "band1H"}
    for region, source, switch in (
        ("firstRow", "band1H", "bandRow"),
        ("nwCell", "firstCol", "firstCol"),
        ("neCell", "lastCol", "lastCol"),
    ):
        sources[region] = source if truthy(settings.get(switch)) else "none"
    changed = copy.deepcopy(style)
    for region, source in sources.items():
        detach(child(changed, A + region))
        if (original := child(style, A + source)) is not None:
            moved = copy.deepcopy(original)
            moved.tag = A + region
            put(changed, moved)
    changed.set("styleName", f"{attribute(style, 'styleName')} with a plain header".strip())
    return changed


def _define(draft: Draft, style: Element) -> str:
    style_id = f"{{{str(uuid.uuid5(uuid.NAMESPACE_OID, etree.tostring(style, encoding='unicode'))).upper()}}}"
    styles = draft.xml(draft.related(draft.main, "tablestyles"))
    if styles is None:
        content_type = "application/vnd.openxmlformats-officedocument.presentationml.tableStyles+xml"
        styles = new_root(A + "tblStyleLst", "a")
        styles.set("def", style_id)
        draft.add(draft.main, draft.relationship_type("tableStyles"), "ppt/tableStyles.xml", content_type, styles)
    if all(each.get("styleId") != style_id for each in styles):
        style.set("styleId", style_id)
        styles.append(style)
    return style_id
