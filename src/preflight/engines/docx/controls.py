"""Tells form controls from the other uses of content controls, and finds their names."""

from preflight.engines.docx.markup import W14, W, is_on, value_of
from preflight.engines.docx.model import Control, Paragraph
from preflight.engines.ooxml.markup import Element, child

_INPUTS = {
    W + "text": "text field",
    W + "comboBox": "combo box",
    W + "dropDownList": "drop-down list",
    W + "date": "date picker",
    W14 + "checkbox": "check box",
}
_LEGACY_INPUTS = {W + "textInput": "text field", W + "ddList": "drop-down list", W + "checkBox": "check box"}
_NOT_INPUTS = {
    W + name for name in ("docPartObj", "docPartList", "citation", "bibliography", "equation", "group", "picture")
}
# A control bound to one of these stores shows a document property, as on a cover page.
_PROPERTY_STORES = ("core-properties", "extended-properties", "coverPageProps")


def content_control(properties: "Element | None", paragraph: Paragraph, runs: range) -> Control | None:
    if properties is None or (value_of(properties, "tag") or "").startswith("goog_rdk"):
        return None
    tags = [item.tag for item in properties]
    binding = child(properties, W + "dataBinding")
    if binding is not None and any(store in binding.get(W + "prefixMappings", "") for store in _PROPERTY_STORES):
        return None
    if _NOT_INPUTS.intersection(tags) or value_of(properties, "lock") in ("contentLocked", "sdtContentLocked"):
        return None
    kind = next((_INPUTS[tag] for tag in tags if tag in _INPUTS), None)
    # Rich text controls wrap all sorts of things. One that still shows its prompt is waiting for input.
    if kind is None and is_on(child(properties, W + "showingPlcHdr")):
        kind = "rich text field"
    return Control(kind, paragraph, (value_of(properties, "alias") or "").strip(), properties, runs) if kind else None


def legacy_control(data: Element, paragraph: Paragraph, runs: range) -> Control | None:
    enabled = child(data, W + "enabled")
    if enabled is not None and not is_on(enabled):
        return None
    kind = next((_LEGACY_INPUTS[item.tag] for item in data if item.tag in _LEGACY_INPUTS), "text field")
    name = (value_of(data, "statusText") or "").strip() or (value_of(data, "helpText") or "").strip()
    return Control(kind, paragraph, name, data, runs, legacy=True)
