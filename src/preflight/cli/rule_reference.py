"""The rule reference, as docs/reference/rules.md holds it."""

from collections.abc import Sequence
from itertools import groupby

from preflight.repair.fixers import remedy_of
from preflight.standards.kinds import KINDS
from preflight.standards.rules import Rule

_ENGINES = {kind.engine: kind.short_title for kind in reversed(KINDS.values())}
_STANDARDS = {"wcag": "WCAG", "act": "ACT", "pdfua1": "PDF/UA-1", "pdfua2": "PDF/UA-2", "matterhorn": "Matterhorn"}
_COLUMNS = ("Rule", "Finds", "Severity and kind", "References", "`preflight fix`")
_INTRODUCTION = """# Rules

`preflight rules --format markdown` writes this page from the registry, and `preflight rules ID` gives the steps to fix
an issue. An *automated* rule can say `failed`; an *assisted* one only points at a place for review. *Advice* is in the
profile `best-practices` alone. A *probe* runs only at depth `full`. The last column says what
[`preflight fix`](../fixing.md) does about an issue in a document.
"""


def rule_reference(rules: Sequence[Rule]) -> str:
    lines = [_INTRODUCTION]
    for engine, members in groupby(rules, lambda rule: rule.id.partition(".")[0]):
        rows = list(map(_cells, members))
        width = len(_COLUMNS) - (not any(row[-1] for row in rows))
        table = [f"| {' | '.join(row[:width])} |" for row in (_COLUMNS, *rows)]
        lines += [f"## {_ENGINES[engine]}\n", table[0], "|---" * width + "|", *table[1:], ""]
    return "\n".join(lines)


def _cells(rule: Rule) -> tuple[str, ...]:
    kind = [rule.severity, rule.automation, *["advice"] * rule.advisory, *["probe"] * (rule.depth == "full")]
    cited = (
        f"{label} {', '.join(ids)}" for name, label in _STANDARDS.items() if (ids := getattr(rule.references, name))
    )
    settings = "".join(f". Parameter `{each.name}`" for each in rule.parameters)
    title = rule.title.replace("|", "\\|").replace("<", "&lt;")
    return f"`{rule.id}`", title + settings, ", ".join(kind), "; ".join(cited), _remedy(rule)


def _remedy(rule: Rule) -> str:
    remedy = remedy_of(rule.id)
    if remedy is None:
        return ""
    if remedy.how == "none":
        return f"No. {remedy.text}"
    return f"With `{remedy.option}`: {remedy.text}" if remedy.option else remedy.text
