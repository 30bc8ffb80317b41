"""Says what a correction of a PDF's tags does."""

from preflight.console.wording import TAG_ROLES
from preflight.repair.contract import Action, TagEdit

# In each, "{}" is the block or blocks.
_DOING: dict[Action, str] = {
    "decoration": "hiding {}",
    "before": "reading {} earlier",
    "after": "reading {} later",
    "join": "joining blocks",
    "continue": "joining {} to the page before",
    "split": "splitting {}",
    "indent": "indenting {}",
    "outdent": "outdenting {}",
    "write": "adding what the page shows",
    "describe": "describing a picture or formula",
    "accept": "accepting a doubtful place",
    "table": "making a table",
    "headers": "setting a table's headers",
    "merge-cells": "merging cells",
    "split-cells": "splitting merged cells",
    "split-table": "splitting a table",
}
_LINES: dict[Action, str] = {"add-line": "adding", "move-line": "moving", "remove-line": "removing"}
_SCOPES = {"Column": "column headers", "Row": "row headers", "": "plain cells"}
_QUOTED = 40


def _quoted(text: str) -> str:
    return f"“{text[:_QUOTED]}{'…' * (len(text) > _QUOTED)}”"


def doing(edit: TagEdit) -> str:
    blocks = "a part of the page" if edit.box else f"{len(edit.others) + 1} blocks" if edit.others else "a block"
    role = TAG_ROLES.get(edit.value, edit.value)
    match edit.action:
        case "role":
            return f"giving {blocks} the role “{role}”"
        case "group":
            return f"making one “{'List' if edit.value == 'LI' else role}” of {blocks}"
        case "text":
            words = " … ".join(swap.text for swap in edit.swaps if swap.text)
            return f"correcting words to {_quoted(words)}" if words else "taking out words"
        case "label":
            return f"labelling a field {_quoted(edit.text)}"
        case "scope":
            return f"making cells {_SCOPES[edit.value]}"
    if edit.action in _LINES:
        return f"{_LINES[edit.action]} a line between {edit.value}s"
    return _DOING[edit.action].format(blocks)


def step_doing(edits: list[TagEdit]) -> str:
    """The edits of one step."""
    if len(edits) > 1:
        return f"correcting {len(edits)} like places"
    return f"{doing(edits[0])} on page {edits[0].page_number}"


def listed(edits: list[TagEdit]) -> str:
    text = "; ".join(dict.fromkeys(map(doing, edits)))
    return text[0].upper() + text[1:]
