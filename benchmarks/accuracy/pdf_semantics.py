"""Damages correct PDFs and counts what is caught: `python -m benchmarks.accuracy.pdf_semantics [SEED]`."""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.accuracy.pdf import require_corpora
from benchmarks.accuracy.pdf_damage import DAMAGES, Damage
from benchmarks.accuracy.pdf_editor import Editor, Unsuitable
from benchmarks.accuracy.pdf_samples import samples
from benchmarks.harness import CORPORA, Verdicts
from preflight.engines.contract import EngineRequest, Observation
from preflight.engines.pdf.catalog import RULES
from preflight.engines.pdf.engine import scan
from preflight.engines.pdf.opening import open_pdf
from preflight.engines.pdf.reading.document import read_document

ALL_BUT_CONTRAST = EngineRequest(frozenset(rule.id for rule in RULES if "contrast" not in rule.id))


@dataclass(frozen=True)
class Trial:
    damage: str
    source: str
    caught: bool
    damaged: bytes


def conforming(corpora: Path) -> dict[str, bytes]:
    return {f"conforming/{path.stem}": path.read_bytes() for path in sorted(corpora.glob("pdf-real/reference/*.pdf"))}


def review_items(documents: dict[str, bytes]) -> tuple[int, int]:
    """How many there are, and on how many pages."""
    results = [scan(data, ALL_BUT_CONTRAST) for data in documents.values()]
    items = sum(seen.outcome == "needs_review" for result in results for seen in result.observations)
    return items, sum(result.page_count or 0 for result in results)


def _points_at_damage(before: list[Observation], after: list[Observation], pages: set[int]) -> bool:
    """Whether the damaged pages, or the document as a whole, have a finding that they did not have."""

    def near(observations: list[Observation]) -> Counter[tuple[str, str]]:
        return Counter((o.rule_id, o.identity) for o in observations if o.location.page_number in (None, *pages))

    return bool(near(after) - near(before))


def trials(source: str, data: bytes, damages: list[Damage], tries: int, seed: int) -> Iterator[Trial]:
    """Up to `tries` of each damage, at places picked at random, each in a copy of its own."""
    before = scan(data, ALL_BUT_CONTRAST).observations
    with open_pdf(data) as pdf:
        document = read_document(pdf, data)
        for damage in damages:
            chance = random.Random(f"{seed} {source} {damage.name}")
            places, done = list(damage.places(document)), 0
            for pages, edit in chance.sample(places, min(len(places), 4 * tries)):
                editor = Editor(data)
                try:
                    edit(editor, chance)
                except Unsuitable:
                    continue
                after = scan(damaged := editor.save(), EngineRequest(damage.rule_ids)).observations
                yield Trial(damage.name, source, _points_at_damage(before, after, pages), damaged)
                if (done := done + 1) == tries:
                    break


def main(seed: int) -> int:
    require_corpora()
    references = conforming(CORPORA)
    items, pages = review_items(references)
    verdict = Verdicts()
    verdict(5 * items < pages, f"conforming documents: {items} review items on {pages} pages, contrast aside")
    tried: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for source, data in (samples(seed) | references).items():
        for trial in trials(source, data, DAMAGES, 3, seed):
            tried[trial.damage] += 1
            caught[trial.damage] += trial.caught
    for name in (damage.name for damage in DAMAGES):
        verdict(0 < 0.9 * tried[name] <= caught[name], f"{name:36} {caught[name]:3} of {tried[name]:3}")
    print(f"In all, {caught.total()} of {tried.total()}.")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1))
