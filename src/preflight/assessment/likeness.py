"""Recognizes a finding in a later scan, where its fingerprint alone would mislead.

Identical elements get their fingerprints in document order, so fixing one hands its fingerprint to the next. And a
fingerprint changes with a date in the element's text. A likeness is `FAMILY` or `FAMILY:CLUE.CLUE`: the family is
shared by such twins and survives such edits, and the clues are digests of what surrounds a nameless element.
"""

import hashlib
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Protocol

PATTERN = r"^[0-9a-f]{16}(:[a-z][0-9a-f]{6}(\.[a-z][0-9a-f]{6}){0,31})?$"
# The element's own class or id, that of its container, the heading above it, and the text beside it.
_WEIGHTS = {"o": 4, "c": 4, "h": 2, "t": 3}
_FEATURES = {"own": "o", "container": "c", "heading": "h", "text": "t"}
_MAX_CLUES = 32
# Beyond this many changed twins on one page, only those that kept their fingerprint are weighed.
_MAX_WEIGHED = 200


class Recognizable(Protocol):
    @property
    def fingerprint(self) -> str: ...

    @property
    def likeness(self) -> str | None: ...


def likeness_of(family: str, surroundings: str | None) -> str:
    """`surroundings` is as `Observation` describes it."""
    clues = []
    for line in (surroundings or "").splitlines()[:_MAX_CLUES]:
        feature, _, value = line.rpartition("\t")
        if value:
            clues.append(_FEATURES.get(feature, "t") + hashlib.sha256(value.encode(errors="replace")).hexdigest()[:6])
    return family[:16] + (f":{'.'.join(sorted(set(clues)))}" if clues else "")


def has_clues(likeness: str | None) -> bool:
    return ":" in (likeness or "")


def pair(later: Sequence[Recognizable], earlier: Sequence[Recognizable]) -> dict[int, int]:
    """The index in `earlier` of each of `later` that is the same finding. Each is paired once at most."""
    pairs: dict[int, int] = {}
    by_fingerprint = {each.fingerprint: index for index, each in enumerate(earlier)}
    for index, each in enumerate(later):
        if (found := by_fingerprint.get(each.fingerprint)) is not None:
            old = earlier[found].likeness
            # With no family in common, as in a baseline of 1.0.0b1, the fingerprint is all there is to go by.
            if old == each.likeness or _family(old) != _family(each.likeness):
                pairs[index] = found
    taken = set(pairs.values())
    families: defaultdict[str, tuple[dict[int, Recognizable], dict[int, Recognizable]]] = defaultdict(lambda: ({}, {}))
    for index, each in enumerate(earlier):
        if index not in taken and each.likeness:
            families[_family(each.likeness)][1][index] = each
    for index, each in enumerate(later):
        if index not in pairs and (family := families.get(_family(each.likeness))):
            family[0][index] = each
    for unpaired, candidates in families.values():
        pairs |= _pair_twins(unpaired, candidates)
    return pairs


def _pair_twins(later: dict[int, Recognizable], earlier: dict[int, Recognizable]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    alike: defaultdict[str | None, deque[int]] = defaultdict(deque)
    for index, each in earlier.items():
        alike[each.likeness].append(index)
    for index, each in list(later.items()):
        if alike[each.likeness]:
            pairs[index] = alike[each.likeness].popleft()
            del later[index], earlier[pairs[index]]
    if len(later) * len(earlier) <= _MAX_WEIGHED**2:
        options = [(new, old) for new in later for old in earlier]
    else:
        by_fingerprint = {each.fingerprint: index for index, each in earlier.items()}
        options = [(new, by_fingerprint[e.fingerprint]) for new, e in later.items() if e.fingerprint in by_fingerprint]
    scored = [(_resemblance(later[new].likeness, earlier[old].likeness), new, old) for new, old in options]
    for score, new, old in sorted(scored, key=lambda option: -option[0]):
        if score >= 0 and new in later and old in earlier:
            pairs[new] = old
            del later[new], earlier[old]
    return pairs


def _family(likeness: str | None) -> str:
    return (likeness or "").partition(":")[0]


def _resemblance(one: str | None, other: str | None) -> int:
    """Below zero where more speaks against than for. A feature that either lacks says nothing."""
    ours, theirs = (set((each or "").partition(":")[2].split(".")) for each in (one, other))
    both_have = {clue[:1] for clue in ours} & {clue[:1] for clue in theirs}
    agree = {clue[:1] for clue in ours & theirs}
    return sum(weight if name in agree else -weight for name, weight in _WEIGHTS.items() if name in both_have)
