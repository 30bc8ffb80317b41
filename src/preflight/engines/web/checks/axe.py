"""Runs axe-core in every frame, and reports what it finds under our rules."""

from collections.abc import Iterator

from preflight.engines.contract import Check
from preflight.engines.web import scripts
from preflight.engines.web.catalog import BY_ID
from preflight.engines.web.devtools import Json
from preflight.engines.web.frames import Frame
from preflight.engines.web.subject import Subject, step

RULE_OF = {axe_id: rule for rule, entry in BY_ID.items() for axe_id in entry.axe}
_TOP: Json = {"initiator": True, "focusable": True, "size": {}}


def set_up(frame: Frame) -> None:
    internals = frame.in_page_world(scripts.gather_internals()) if frame.note("hasInternals") else None
    frame.run("axeBridge.setUp", internals if isinstance(internals, list) else None)


@step(*dict.fromkeys(RULE_OF.values()))
def run_axe(subject: Subject) -> None:
    frames, findings = subject.frames, subject.findings
    ids = [axe_id for axe_id, rule in RULE_OF.items() if findings.wants(rule)]
    partials = list(_partials(subject.top, frames, ids, _TOP))
    results = subject.top.run("axeBridge.finish", partials)
    applied = {axe_id for partial in partials for axe_id in partial["applied"]}
    for axe_id in ids:
        subject.record(RULE_OF[axe_id], applied=axe_id in applied)
    for result in results:
        if result["broke"]:
            findings.record(RULE_OF[result["id"]], Check("error"))
    for number, frame in enumerate(frames):
        nodes = [node for result in results for node in result["nodes"] if node["frame"] == number]
        for node, correction in zip(nodes, frame.run("axeCorrections.review", nodes) if nodes else (), strict=True):
            if not (correction := correction or {}).get("drop"):
                findings.add(frame, [_hit(node, correction)])


def _partials(frame: Frame, frames: list[Frame], ids: list[str], context: Json) -> Iterator[Json]:
    children = {owner: child for owner, child in frame.children.items() if child}
    yield frame.run("axeBridge.run", ids, frames.index(frame), context, list(children))
    for owner, child in children.items():
        yield from _partials(child, frames, ids, frame.run("axeBridge.contextOf", owner, context["focusable"]))


def _hit(node: Json, correction: Json) -> Json:
    entry = BY_ID[RULE_OF[node["axe"]]]
    outcome = "needs_review" if entry.rule.automation == "assisted" else correction.get("outcome", node["outcome"])
    message = entry.message
    if node["attributes"]:
        message += f" See {', '.join(node['attributes'][:5])}."
    if outcome == "needs_review" and entry.rule.automation == "automated":
        message = f"The scan could not decide. Check whether this is true: {message[0].lower()}{message[1:]}"
    group = node["axe"] if outcome == "needs_review" else None
    hit = {"rule": entry.rule.id, "ref": node["ref"], "outcome": outcome, "message": message, "group": group}
    return hit | correction
