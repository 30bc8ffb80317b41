"""Form fields."""

import re
from collections.abc import Iterator

from preflight.engines.pdf.model import Annotation, Document
from preflight.engines.pdf.rules.annotations import TAG_ANNOTATION, shown, tag_faults
from preflight.engines.pdf.rules.annotations_ua2 import real_content
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_annotation, has_role, rule
from preflight.engines.pdf.rules.common import form_fields, same_words, text_or_stream

_LABEL = fix(
    "Give the field a name that says what to enter.",
    "choose Prepare a form, open the field's Properties, and write its visible label under General > Tooltip.",
    "give the control a description or help text, and export again.",
)
_NO_XFA = fix(
    "Rebuild the form with ordinary PDF fields.",
    "Acrobat cannot convert XFA; add fields to a tagged export with Prepare a form.",
    "lay the form out again outside LiveCycle or AEM Designer, or publish it as a web form.",
)
_GENERATED_NAME = re.compile(
    r"(?:text|text ?(?:field|box)|field|check ?box|radio ?button|option ?button|button|drop ?down|(?:combo|list) ?box"
    r"|group|undefined|untitled|fill|toggle|tooltip|label|)[\s_\d.#\[\]]*|\S*\[\d+\]\S*",
    re.I,
)
_has_widgets = has_annotation("Widget")


def is_generated_name(label: str) -> bool:
    return bool(_GENERATED_NAME.fullmatch(label.strip()[:200]))


def _label(widget: Annotation) -> str:
    return widget.form_field.text("/TU") or (widget.element and widget.registered and widget.element.alt) or ""


@rule(
    "field-label",
    "Form field has no label",
    "critical",
    cite("1.3.1 4.1.2", "7.18.1", "", "28-005"),
    _LABEL,
    applies=_has_widgets,
)
def field_label(document: Document) -> Iterator[Fault]:
    """A screen reader announces a field by its tooltip (TU), or by the alternative text of its tag."""
    reported = set()
    for widget in shown(document, "Widget"):
        if not _label(widget) and widget.form_field.key not in reported:
            reported.add(widget.form_field.key)
            # PDF 2.0 names a field in other ways too, and a button may carry its own caption.
            named = widget.contents or widget.node.text("/TU") or _has_label_tag(widget) or _is_captioned_button(widget)
            message = "The field has no tooltip, and its tag has no alt text."
            yield Fault(message, widget, cites={"wcag": ""} if named else None, severity="minor" if named else None)


def _is_captioned_button(widget: Annotation) -> bool:
    return bool(widget.is_push_button and widget.node.node("/MK").text("/CA"))


def _has_label_tag(widget: Annotation) -> bool:
    return widget.element is not None and any(child.role == "Lbl" for child in widget.element.members)


@rule(
    "field-label-quality",
    "Field label does not say what to enter",
    "major",
    cite("2.4.6 3.3.2", "7.18.1"),
    _LABEL,
    applies=_has_widgets,
    assisted=True,
)
def field_label_quality(document: Document) -> Iterator[Fault]:
    """Form editors fill the tooltip with names such as "Text1" or "undefined_2"."""
    for widget in {widget.form_field.key: widget for widget in reversed(shown(document, "Widget"))}.values():
        if (label := _label(widget)) and is_generated_name(label):
            yield Fault("The field's label looks generated, and does not say what to enter.", widget, name=label)


@rule(
    "field-tag",
    "Form field has no Form tag of its own",
    "major",
    cite("1.3.1", "7.18.4", "", "28-010"),
    TAG_ANNOTATION,
    applies=lambda document: _has_widgets(document) or has_role("Form")(document),
)
def field_tag(document: Document) -> Iterator[Fault]:
    """Each widget has a Form tag to itself, which gives it a place in the reading order."""
    yield from tag_faults(shown(document, "Widget"), "Form", "field", tagged=document.tagged)
    for form in document.with_role("Form"):
        only_widget = [node.name("/Subtype") for node in form.objects] == ["Widget"]
        if (form.children or form.has_content or not only_widget) and form.attribute("PrintField", "/Role") is None:
            message = "The Form tag has no Role attribute, so it must hold one widget and nothing else."
            yield Fault(message, form, "children", {"wcag": ""}, severity="minor")


@rule(
    "ua2-fields",
    "Form field has a wrong tag, description or value",
    "major",
    cite(ua2="8.10.1 8.10.2.3 8.10.3.3 8.10.3.5"),
    _LABEL,
    applies=lambda document: _has_widgets(document) or form_fields(document),
)
def ua2_fields(document: Document) -> Iterator[Fault]:
    """A field has a Lbl tag or Contents, its rich and plain values agree, and a signature's picture is described."""
    for form in document.with_role("Form"):
        if (count := sum(node.name("/Subtype") == "Widget" for node in form.objects)) > 1:
            yield Fault(f"The Form tag holds {count} widgets; one is allowed.", form, cites={"pdfua2": "8.10.1"})
    for widget in real_content(document, "Widget"):
        kind = widget.node.holder_of("/FT").name("/FT")
        if kind and widget.contents is None and ("/AA" in widget.node or not _is_labelled(widget)):
            reason = "runs actions" if "/AA" in widget.node else "has no Lbl tag"
            yield Fault(f"The field {reason}, and has no Contents.", widget, "contents", {"pdfua2": "8.10.2.3"})
        drawn = widget.appearance.graphics if kind == "Sig" and widget.appearance else []
        if any(not (g.mark.replaced or g.mark.artifact) for g in drawn) and not (widget.element and widget.element.alt):
            yield Fault("The signature's graphic has no alt text.", widget, "sign", {"pdfua2": "8.10.3.5"})
    for node in form_fields(document):
        if "/RV" in node and node.holder_of("/FT").name("/FT") == "Tx":
            plain = text_or_stream(node, "/V")
            if plain is None or not same_words(text_or_stream(node, "/RV") or "", plain):
                message, name = "The field's rich value (RV) and plain value (V) differ.", node.text("/T")
                yield Fault(message, None, "value", {"pdfua2": "8.10.3.3"}, name=name, identity=name)


def _is_labelled(widget: Annotation) -> bool:
    """By a Lbl in its Form tag, or beside that tag."""
    parent = widget.element.parent if widget.element else None
    return _has_label_tag(widget) or bool(parent and any(child.role == "Lbl" for child in parent.children))


@rule(
    "xfa",
    "Form uses XFA",
    "critical",
    cite("", "7.15", "8.10.1", "25-001"),
    _NO_XFA,
    applies=lambda document: "/AcroForm" in document.catalog,
)
def xfa(document: Document) -> Iterator[Fault]:
    """Most viewers show a dynamic XFA form as a page that asks for another viewer. PDF/UA-2 allows no XFA."""
    if document.dynamic_xfa:
        yield Fault("The form is dynamic XFA.")
    elif "/XFA" in document.catalog.node("/AcroForm"):
        yield Fault("The form has an XFA version.", cites={"pdfua1": "", "matterhorn": ""}, severity="minor")
