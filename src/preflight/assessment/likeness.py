"""Recognizes a finding in a later scan, where its fingerprint alone would mislead.

Identical elements get their fingerprints in document order, so fixing one hands its fingerprint to the next. And a
fingerprint changes with a date in the element's text. A likeness is `FAMILY` or `FAMILY:CLUE.CLUE`: the family is
shared by such twins and survives such edits, and the clues are digests of what surrounds a nameless element.

Mending one fault can change the identity of others, as renaming a sheet does. So `~ANCHOR.ANCHOR` may follow, with the
families of its other identities. And `+FORMER.FORMER` may end it, with guesses at what it was before such a change,
for an earlier finding that has no anchors.
"""

import hashlib
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Protocol

PATTERN = r"^[0-9a-f]{16}(:[a-z][0-9a-f]{6}(\.[a-z][0-9a-f]{6}){0,31})?(~[0-9a-f.]{12,64})?(\+[0-9a-f.]{8,160})?$"
_ANCHOR, _FORMER = 12, 8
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


def extended(likeness: str, anchors: Iterable[str], former: Iterable[str]) -> str:
    """Each of `former` is a fingerprint, or the `digest_of` a likeness."""
    parts = ("~", [each[:_ANCHOR] for each in anchors]), ("+", [each[:_FORMER] for each in former])
    return likeness + "".join(sign + ".".join(sorted(set(digests))) for sign, digests in parts if digests)


def digest_of(likeness: str | None) -> str:
    return hashlib.sha256(core_of(likeness).encode()).hexdigest()


def core_of(likeness: str | None) -> str:
    """The family and the clues."""
    return (likeness or "").partition("+")[0].partition("~")[0]


def lasting(likeness: str | None) -> str | None:
    """As much as a baseline or a suppression needs to keep."""
    return likeness and likeness.partition("+")[0]


def has_clues(likeness: str | None) -> bool:
    """Whether it says more than a fingerprint does."""
    return ":" in (likeness or "") or "~" in (likeness or "")


def anchors_of(likeness: str | None) -> list[str]:
    return _listed(lasting(likeness), "~")


def known_as(likeness: str | None) -> list[str]:
    """The anchors by which an earlier finding finds this one."""
    return [*anchors_of(likeness), likeness[:_ANCHOR]] if likeness else []


def former_of(likeness: str | None) -> list[str]:
    return _listed(likeness, "+")


def as_former(digest: str) -> str:
    return digest[:_FORMER]


def _listed(likeness: str | None, sign: str) -> list[str]:
    digests = (likeness or "").partition(sign)[2]
    return digests.split(".") if digests else []


def pair(later: Sequence[Recognizable], earlier: Sequence[Recognizable]) -> dict[int, int]:
    """The index in `earlier` of each of `later` that is the same finding. Each is paired once at most."""
    pairs = _pair_anchored(later, earlier)
    taken = set(pairs.values())
    by_fingerprint = {each.fingerprint: index for index, each in enumerate(earlier) if index not in taken}
    for index, each in enumerate(later):
        if index not in pairs and (found := by_fingerprint.get(each.fingerprint)) is not None:
            old, new = core_of(earlier[found].likeness), core_of(each.likeness)
            # With no family in common, as in a baseline of 1.0.0b1, the fingerprint is all there is to go by.
            if old == new or _family(old) != _family(new):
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
    return pairs | _pair_former(later, earlier, pairs)


def _pair_anchored(later: Sequence[Recognizable], earlier: Sequence[Recognizable]) -> dict[int, int]:
    """Before fingerprints, since retitling one of two like slides hands its fingerprint to the other."""
    wanted = {anchor: index for index, each in enumerate(earlier) for anchor in anchors_of(each.likeness)}
    options = [
        (each.fingerprint != earlier[wanted[anchor]].fingerprint, new, wanted[anchor])
        for new, each in enumerate(later if wanted else ())
        for anchor in known_as(each.likeness)
        if anchor in wanted
    ]
    return _each_once((new, old) for _, new, old in sorted(options))


def _pair_former(
    later: Sequence[Recognizable], earlier: Sequence[Recognizable], done: dict[int, int]
) -> dict[int, int]:
    guesses = [(new, guess) for new, each in enumerate(later) if new not in done for guess in former_of(each.likeness)]
    taken, left = set(done.values()), defaultdict(list)
    for index, each in enumerate(earlier if guesses else ()):
        if index not in taken and not anchors_of(each.likeness):
            for digest in (each.fingerprint, digest_of(each.likeness)):
                left[as_former(digest)].append(index)
    return _each_once((new, old) for new, guess in guesses for old in left.get(guess, ()))


def _each_once(options: Iterable[tuple[int, int]]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    taken = set()
    for new, old in options:
        if new not in pairs and old not in taken:
            pairs[new] = old
            taken.add(old)
    return pairs


def _pair_twins(later: dict[int, Recognizable], earlier: dict[int, Recognizable]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    alike: defaultdict[str | None, deque[int]] = defaultdict(deque)
    for index, each in earlier.items():
        alike[core_of(each.likeness)].append(index)
    for index, each in list(later.items()):
        if same := alike[core_of(each.likeness)]:
            pairs[index] = same.popleft()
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
    return core_of(likeness).partition(":")[0]


def _resemblance(one: str | None, other: str | None) -> int:
    """Below zero where more speaks against than for. A feature that either lacks says nothing."""
    ours, theirs = (set(core_of(each).partition(":")[2].split(".")) for each in (one, other))
    both_have = {clue[:1] for clue in ours} & {clue[:1] for clue in theirs}
    agree = {clue[:1] for clue in ours & theirs}
    return sum(weight if name in agree else -weight for name, weight in _WEIGHTS.items() if name in both_have)
