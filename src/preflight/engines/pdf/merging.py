"""An untagged document has to be made again, so its like faults are one finding."""

from dataclasses import replace

from preflight.engines.contract import Check
from preflight.engines.pdf.rules.base import Found

_MAX_EXAMPLES = 5
_KIND = "untagged"


def merge_untagged(found: list[Found], checks: dict[str, Check]) -> list[Found]:
    """One finding for each barrier, and one for each further clause that only PDF/UA asks for."""
    groups: dict[object, list[Found]] = {}
    for each in found:
        if _stands_alone(each):
            groups.setdefault((each.rule.id, each.review, each.fault.component), []).append(each)
    hosts: dict[object, list[Found]] = {}
    for each in sorted((each for each in found if not _stands_alone(each)), key=lambda each: -len(_clauses(each))):
        clauses = _clauses(each)
        if clauses not in hosts:
            fit = (group for group in groups.values() if not group[0].review and clauses <= _clauses(group[0]))
            host = next(fit, None)
            hosts[clauses] = host or groups.setdefault(clauses, [])
        hosts[clauses].append(each)
    leaders = {group[0].rule.id for group in groups.values()}
    for first, *others in groups.values():
        for rule_id in {each.rule.id for each in others} - leaders:
            checks[rule_id] = Check("skipped", f"Its failures are reported under {first.rule.id}.")
    return [_merged(group) for group in groups.values()]


def _stands_alone(found: Found) -> bool:
    return bool(found.references.wcag) or found.review or found.rule.advisory


def _clauses(found: Found) -> frozenset[tuple[int, str]]:
    cited = found.references
    return frozenset([(1, clause) for clause in cited.pdfua1] + [(2, clause) for clause in cited.pdfua2])


def _merged(group: list[Found]) -> Found:
    first = group[0]
    examples: dict[tuple[str, str], str] = {}
    for each in group:
        examples.setdefault((each.rule.id, each.fault.kind), each.fault.message)
    total = sum(each.fault.occurrences for each in group)
    message = " ".join(list(dict.fromkeys(examples.values()))[:_MAX_EXAMPLES])
    conditions = {cited for each in group for cited in each.references.matterhorn}
    references = replace(first.references, matterhorn=tuple(sorted(conditions)))
    others = [place for each in group for place in (each.fault.subject, *each.fault.others)][1:]
    fault = replace(
        first.fault, message=message, occurrences=total, others=others, kind=_KIND, identity=_identity(first)
    )
    return Found(first.rule, fault, references)


def merged_identity(found: Found) -> str:
    """That of the finding which would stand for it if the document had no tags."""
    return f"{_KIND}|{_identity(found)}"


def _identity(found: Found) -> str:
    return f"{found.fault.component or ''}|{found.review}|{found.references.pdfua1}|{bool(found.references.wcag)}"
