"""Embedded files and layers."""

from collections.abc import Iterator

from preflight.engines.pdf.model import Annotation, Document, view
from preflight.engines.pdf.objects import Node
from preflight.engines.pdf.rules.annotations import media_clips
from preflight.engines.pdf.rules.base import Fault, cite, condition, fix, rule
from preflight.engines.pdf.rules.common import actions

_ATTACH = fix(
    "Give each attachment a file name and a description.",
    "in the Attachments panel, delete the file and add it again, then choose Edit Description.",
    "attach the file again, or publish it beside the PDF.",
)
_NAME_LAYERS = fix(
    "Name each layer configuration, and do not switch layers automatically.",
    "in the Layers panel choose Options > Flatten Layers, or run Preflight's fix-ups for optional content.",
    "export without layers; in Word, use the built-in header, footer and watermark, and Save As > PDF.",
)


def _listed_files(document: Document) -> list[Node]:
    entries = document.catalog.node("/Names").node("/EmbeddedFiles").tree_entries("/Names")
    return [node for _, value in entries if (node := document.catalog.store.node(value))]


@view
def embedded_files(document: Document) -> list[tuple[Node, Annotation | None]]:
    holders = [
        document.catalog,
        *(page.node for page in document.pages),
        *(use.node for use in document.forms.values()),
    ]
    holders += [element.node for element in document.structure.elements]
    found: list[tuple[Node, Annotation | None]] = [(node, None) for node in _listed_files(document)]
    found += [(node, None) for holder in holders if "/AF" in holder.raw for node in holder.nodes("/AF")]
    found += [(action.node("/F"), annotation) for action, annotation in actions(document) if "/F" in action.raw]
    found += [(clip.node("/D"), annotation) for clip, annotation in media_clips(document)]
    found += [(node, a) for a in document.annotations() for key in ("/FS", "/AF") for node in a.node.nodes(key)]
    return list({node.key: (node, annotation) for node, annotation in found if "/EF" in node}.values())


def file_name(file: Node) -> str:
    return file.text("/UF") or file.text("/F") or ""


@rule(
    "embedded-file-name",
    "Embedded file lacks a name",
    "minor",
    cite("", "7.11", "", "21-001 28-016"),
    _ATTACH,
    applies=embedded_files,
)
def embedded_file_name(document: Document) -> Iterator[Fault]:
    """The specification of an embedded file has both F and UF."""
    for file, annotation in embedded_files(document):
        if missing := [key[1:] for key in ("/F", "/UF") if not file.text(key)]:
            cites = condition("28-016" if annotation and annotation.subtype == "FileAttachment" else "21-001")
            message, name = f"The embedded file has no name in {' or '.join(missing)}.", file_name(file)
            yield Fault(message, annotation, cites=cites, name=name, identity=name)


@rule(
    "embedded-file-description",
    "Embedded file has no description or relationship",
    "minor",
    cite(ua2="8.14.1 8.9.2.4.10"),
    _ATTACH,
    applies=lambda document: _listed_files(document) or document.annotations("FileAttachment"),
)
def embedded_file_description(document: Document) -> Iterator[Fault]:
    """A listed file has Desc, and an attached one says how it relates to the document."""
    for file in _listed_files(document):
        if "/Desc" not in file:
            name = file_name(file)
            yield Fault("The embedded file has no description.", cites={"pdfua2": "8.14.1"}, name=name, identity=name)
    for annotation in document.annotations("FileAttachment"):
        if (file := annotation.node.node("/FS")) and "/AFRelationship" not in file:
            yield Fault("The attached file has no AFRelationship.", annotation, cites={"pdfua2": "8.9.2.4.10"})


@rule(
    "layers",
    "Layer configuration has no name, or switches by itself",
    "minor",
    cite("", "7.10", "8.7", "20-001 20-002 20-003"),
    _NAME_LAYERS,
    applies=lambda document: "/OCProperties" in document.catalog,
)
def layers(document: Document) -> Iterator[Fault]:
    """Each optional content configuration has a Name and no AS. PDF/UA-2 wants names only where there is a choice."""
    properties = document.catalog.node("/OCProperties")
    alternatives = properties.nodes("/Configs")
    for configurations, which, identifier in (
        (properties.nodes("/D"), "The default", "20-002"),
        (alternatives, "An alternative", "20-001"),
    ):
        for configuration in configurations:
            if not configuration.text("/Name"):
                cites = condition(identifier) | ({} if alternatives else {"pdfua2": ""})
                yield Fault(f"{which} layer configuration has no name.", None, identifier, cites)
            if "/AS" in configuration:
                yield Fault(f"{which} layer configuration has an AS entry.", None, f"AS {which}", condition("20-003"))
