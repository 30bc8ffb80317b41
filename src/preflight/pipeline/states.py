"""Joins what the routes, journeys and explored states of one page showed. A fault in several is one finding."""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace

from preflight.assessment.likeness import likeness_of, pair
from preflight.engines.contract import MAX_OTHER_PLACES, Check, EngineResult, Observation

_WORST_LAST = ("skipped", "inapplicable", "ran", "error")


@dataclass(frozen=True, slots=True)
class _Seen:
    fingerprint: str
    likeness: str


def add_state(whole: EngineResult, state: EngineResult, steps: str, way: str, route: str = "") -> None:
    """`way` names what the scan had to do to get there. A fault on a `route` is that route's, unless it is in the
    template."""
    found = [_placed(each, steps, way, route) for each in state.observations]
    pairs = pair([_seen(each) for each in found], [_seen(each) for each in whole.observations])
    for index, each in enumerate(found):
        if index not in pairs:
            whole.observations.append(each)
        else:
            whole.observations[pairs[index]] = _with_places_of(each, whole.observations[pairs[index]])
    for rule_id, check in state.checks.items():
        if _rank(check) > _rank(whole.checks.get(rule_id)):
            whole.checks[rule_id] = check
    known_embeds = {(each.kind, each.url) for each in whole.embeds}
    whole.embeds += [each for each in state.embeds if (each.kind, each.url) not in known_embeds]
    known_codes = {each.code for each in whole.limitations}
    for limitation in state.limitations:
        if limitation.incomplete:
            whole.limitations.append(replace(limitation, message=f"{steps}: {limitation.message}"))
        elif limitation.code not in known_codes:
            whole.limitations.append(limitation)


def _with_places_of(seen: Observation, known: Observation) -> Observation:
    """Both are one issue. What the state showed of it may lie in other places than are known."""
    if seen.steady_identity and seen.occurrences <= known.occurrences:
        return known
    # Opening something can move the rest, so a place is known by what it is.
    listed = Counter((each.snippet, each.excerpt) for each in (known.location, *known.other_places))
    added = []
    for place in (seen.location, *seen.other_places):
        listed[place.snippet, place.excerpt] -= 1
        if listed[place.snippet, place.excerpt] < 0:
            added.append(place)
    places = (*known.other_places, *added)
    count = max(known.occurrences, seen.occurrences, len(places) + 1)
    return replace(known, occurrences=count, other_places=places[:MAX_OTHER_PLACES])


def _rank(check: Check | None) -> int:
    return _WORST_LAST.index(check.status) if check else -1


def _placed(seen: Observation, steps: str, way: str, route: str) -> Observation:
    # The lines are those of the shell that a route starts from, and the box is that of one state.
    first, *others = (replace(each, state=steps, line=None, bbox=None) for each in (seen.location, *seen.other_places))
    seen = replace(seen, location=first, other_places=tuple(others), way=way)
    if not route or seen.in_shared_part:
        return seen
    steady = _digest(route, seen.steady_identity or seen.identity)
    return replace(seen, identity=_digest(route, seen.identity), steady_identity=steady)


def _seen(each: Observation) -> _Seen:
    family = _digest(each.rule_id, each.outcome, each.steady_identity or each.identity)
    return _Seen(_digest(family, each.address or ""), likeness_of(family, each.surroundings))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()
