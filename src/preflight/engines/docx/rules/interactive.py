"""Links and form controls."""

from collections.abc import Iterator

from preflight.engines.docx.model import Document
from preflight.engines.docx.rules.base import Fault, adopt, repair, rule, wording
from preflight.engines.ooxml.rules import links
from preflight.engines.ooxml.rules.base import Settings

_RENAME = repair(
    "Give the link words that say where it leads.",
    "Right-click the link, choose Edit Hyperlink, and fill in Text to display. Give a linked picture alt text.",
    "Right-click the link, choose Edit Hyperlink, and fill in Text.",
    "Click the link, choose Edit link, and fill in Text.",
)


link_name, link_text = adopt(links.link_name, _RENAME), adopt(links.link_text, _RENAME)


@rule(
    "control-name",
    "Form control has no name",
    "critical",
    "automated",
    "3.3.2 4.1.2",
    repair(
        "Name the control after its label.",
        "Select it and choose Developer > Properties. Fill in Title, or for a legacy field, Add Help Text.",
        "Click in it, choose Form > Content Controls > Content Control Properties, and fill in Title.",
    ),
    applies=lambda document: document.controls,
)
def control_name(document: Document, settings: Settings) -> Iterator[Fault]:
    """A content control needs a title, and a legacy field needs help text. Citations, building blocks and controls
    that show a document property are not inputs."""
    for control in document.controls:
        if not control.name:
            message = f"The {control.kind} has no {'help text' if control.legacy else 'title'}, so it has no name."
            label = "".join(filter(str.isalnum, wording(control.paragraph)))
            certain = control.kind != "rich text field"
            yield Fault(message, label, control.paragraph, certain, subject=control, nameless=not label)


RULES = (link_name, link_text, control_name)
