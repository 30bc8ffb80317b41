"""Builds a profile's requirements from a standard's table and an engine's rule map."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from preflight.standards.rules import Automation, EngineName
from preflight.standards.tables import DATA, document, table

RuleMap = Mapping[str, list[str]]
Basis = Mapping[str, Any]

_LEVELS = ("A", "AA", "AAA")
_LIMITATIONS: dict[Automation, str] = {
    "automated": "Settled only for content that the scan could read.",
    "assisted": "The rules find some failures. A person must look for the rest.",
    "manual": "No rule tests this.",
}
_VALIDATE = "Check this with a PDF/UA validator, or in the file's objects with a PDF inspector."


@dataclass(frozen=True, slots=True)
class Requirement:
    id: str
    title: str
    paraphrase: str
    level: str | None
    automation: Automation
    rule_ids: tuple[str, ...]
    manual_procedure: str | None
    applicability: str
    limitations: str
    # The rule-map keys that it stands for, by which a finding's own references are matched to it.
    keys: tuple[str, ...]


def build_requirements(basis: Basis, version: str, engine: EngineName) -> tuple[Requirement, ...]:
    path = f"rule_maps/{version}/{engine}.json"
    rule_map: RuleMap = document(path) if (DATA / path).exists() else {}
    if basis["standard"] == "advice":
        return tuple(_advice(rule_map, document(f"advice/{version}.json")))
    notes = basis.get("notes", {})
    return tuple(
        replace(item, limitations=f"{item.limitations} {notes[item.id]}") if item.id in notes else item
        for item in _BUILDERS[basis["standard"]](basis, engine, rule_map)
    )


def _requirement(
    row: Mapping[str, str],
    keys: tuple[str, ...],
    rule_map: RuleMap,
    *,
    applicability: str = "Always.",
    settled_by_rules: bool = False,
) -> Requirement:
    rule_ids = tuple(sorted({rule_id for key in keys for rule_id in rule_map.get(key, ())}))
    automation: Automation = "manual" if not rule_ids else "automated" if settled_by_rules else "assisted"
    return Requirement(
        id=row["id"],
        title=row["title"],
        paraphrase=row["paraphrase"],
        level=row.get("level"),
        automation=automation,
        rule_ids=rule_ids,
        manual_procedure=None if automation == "automated" else row["procedure"],
        applicability=applicability,
        limitations=_LIMITATIONS[automation],
        keys=keys,
    )


def _criterion(row: Mapping[str, str], number: str, engine: EngineName, rule_map: RuleMap) -> Requirement:
    if number.startswith("1.2."):
        applicability = "Where there is such sound or video."
    elif number.startswith("3.3."):
        applicability = "Where users enter information."
    else:
        applicability = "Every web page." if engine == "web" else 'Every document; read "page" as "document".'
    return _requirement(row, (f"wcag:{number}",), rule_map, applicability=applicability)


def _wcag(basis: Basis, engine: EngineName, rule_map: RuleMap) -> Iterator[Requirement]:
    levels = _LEVELS[: _LEVELS.index(basis["level"]) + 1]
    left_out = basis.get("without", []) + ([] if engine == "web" else basis.get("documents_without", []))
    for row in table("wcag"):
        removed = row["removed_in"] and row["removed_in"] <= basis["edition"]
        if row["since"] <= basis["edition"] and not removed and row["level"] in levels and row["id"] not in left_out:
            yield _criterion(row, row["id"], engine, rule_map)


def _en301549(basis: Basis, engine: EngineName, rule_map: RuleMap) -> Iterator[Requirement]:
    criteria = {row["id"]: row for row in table("wcag")}
    for row in table("en301549"):
        if (row["applies_to"] == "web") != (engine == "web") or (basis.get("table_a1") and row["table_a1"] != "yes"):
            continue
        if row["wcag"]:
            clause = criteria[row["wcag"]] | {"id": row["id"], "title": row["title"]}
            yield _criterion(clause, row["wcag"], engine, rule_map)
        else:
            applicability = f"Where the page offers {row['feature']}." if row["feature"] else "Every web page."
            yield _requirement(row, (), rule_map, applicability=applicability)


def _matterhorn(basis: Basis, engine: EngineName, rule_map: RuleMap) -> Iterator[Requirement]:
    """The protocol lacks a condition for a few demands of ISO 14289-1. The column `holds` gives each clause a
    condition that takes in the rules which cite that clause and no condition."""
    cited = {rule_id for key, rule_ids in rule_map.items() if key.startswith("matterhorn:") for rule_id in rule_ids}
    narrowed = {
        key: [rule_id for rule_id in rule_ids if rule_id not in cited] if key.startswith("pdfua1:") else rule_ids
        for key, rule_ids in rule_map.items()
    }
    for row in table("matterhorn"):
        own = f"matterhorn:{row['id']}"
        held = [clause for clause in row["holds"].split() if narrowed.get(f"pdfua1:{clause}")]
        item = _requirement(
            row | {"paraphrase": f"{row['title']}.", "procedure": row["procedure"] or _VALIDATE},
            (own, *(f"pdfua1:{clause}" for clause in held)),
            narrowed,
            applicability=f"PDF files, under ISO 14289-1 clause {row['clause']}.",
            settled_by_rules=row["how"] == "machine" and own in rule_map,
        )
        if held:
            note = f"It also holds the checks of clause {', '.join(held)} for which the protocol has no condition."
            item = replace(item, limitations=f"{item.limitations} {note}")
        yield item


def _pdfua2(basis: Basis, engine: EngineName, rule_map: RuleMap) -> Iterator[Requirement]:
    rows = table("pdfua2")
    keys: dict[str, list[str]] = {row["id"]: [f"pdfua2:{row['id']}"] for row in rows}
    # A subclause with no row of its own belongs to the nearest clause above it.
    for key in rule_map:
        standard, _, clause = key.partition(":")
        if standard == "pdfua2" and clause not in keys:
            parents = [parent for parent in keys if clause.startswith(f"{parent}.")]
            if parents:
                keys[max(parents, key=len)].append(key)
    for row in rows:
        machine = row["how"] == "machine"
        procedure = (
            _VALIDATE
            if machine
            else f"In a tag viewer, confirm this and that it is true to the page: {row['paraphrase']}"
        )
        yield _requirement(
            row | {"procedure": procedure},
            tuple(keys[row["id"]]),
            rule_map,
            applicability="PDF files.",
            settled_by_rules=machine,
        )


def _advice(rule_map: RuleMap, described: Mapping[str, Mapping[str, str]]) -> Iterator[Requirement]:
    for rule_id in rule_map.get("advisory", ()):
        rule = described.get(rule_id, {})
        title = rule.get("title", rule_id)
        row = {"id": rule_id, "title": title, "paraphrase": f"{title}.", "procedure": "Judge each place reported."}
        item = _requirement(
            row,
            (rule_id,),
            {rule_id: [rule_id]},
            applicability="Advice that no standard demands.",
            settled_by_rules=rule.get("automation") != "assisted",
        )
        yield replace(item, keys=())


_BUILDERS: dict[str, Callable[[Basis, EngineName, RuleMap], Iterator[Requirement]]] = {
    "wcag": _wcag,
    "en301549": _en301549,
    "matterhorn": _matterhorn,
    "pdfua2": _pdfua2,
}
