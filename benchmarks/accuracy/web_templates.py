"""How true and useful findings are on rich templates: `python -m benchmarks.accuracy.web_templates [--pictures]`.

It scans 40 pages of templates and 5 of a stock WordPress under `wcag-2.2-aa`, at full depth, and draws 100 failures and
100 review items. A finding's turn in the draw depends only on the seed and on what it is, so a change of the rules
replaces few. Their verdicts, which are model-labelled, are in web_templates.tsv: `yes` for a failure that is true, and
for a review item where an auditor would record a fault or could not decide without trying or measuring it.

A drawn finding with no verdict counts against the figure, and is listed. `--pictures` shows those in .cache/web/sample.
"""

import argparse
import contextlib
import csv
import hashlib
import itertools
import os
import shutil
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.accuracy.web_pictures import picture_failures
from benchmarks.accuracy.web_real import policy_for
from benchmarks.web_sites import CACHE
from benchmarks.web_templates import SET_ASIDE, TUNED, WORDPRESS, pages_of
from preflight.assessment.plan import Plan
from preflight.engines.contract import Observation
from preflight.engines.web.engine import WebEngine
from tests.web.scanning import picture_reader

REQUEST = Plan(("wcag-2.2-aa@1.2.0",)).request("url")
LABELS = Path(__file__).with_suffix(".tsv")
SEED = 1
# The sites of each part, and how many of each outcome are drawn from them.
PARTS = {"tuned": ((*TUNED, WORDPRESS), 60), "set aside": (tuple(SET_ASIDE), 40)}
GOALS = {"failed": ("failures are true", 98), "needs_review": ("review items are worth a look", 80)}


@dataclass(frozen=True)
class Found:
    site: str
    path: str
    seen: Observation

    @property
    def key(self) -> str:
        parts = (self.site, self.path, self.seen.rule_id, self.seen.outcome, self.seen.steady_identity)
        return hashlib.sha256(f"{parts} {self.seen.surroundings or self.seen.identity}".encode()).hexdigest()[:10]

    @property
    def turn(self) -> bytes:
        return hashlib.sha256(f"{SEED} {self.key}".encode()).digest()


def scan(engine: WebEngine, site: str, urls: list[str]) -> list[Found]:
    with engine.session(policy_for(urls[0]), picture_reader=picture_reader()) as session:
        results = {url.split("/", 3)[3]: session.scan_url(url, REQUEST) for url in urls}
    return [Found(site, path, seen) for path, result in results.items() for seen in result.observations]


def draw(found: list[Found], outcome: str, count: int) -> list[Found]:
    """Review items at random. Failures in turn from each rule on each site, or nearly all would be of contrast."""
    piles = defaultdict(list)
    distinct = {each.key: each for each in reversed(found) if each.seen.outcome == outcome}
    for each in sorted(distinct.values(), key=lambda each: each.turn):
        piles[(each.site, each.seen.rule_id) if outcome == "failed" else None].append(each)
    turns = itertools.chain.from_iterable(itertools.zip_longest(*piles.values()))
    return list(itertools.islice(filter(None, turns), count))


def judge(found: list[Found]) -> tuple[bool, list[Found]]:
    """Prints the figures. Gives whether they reach the goals, and the drawn findings that have no verdict."""
    with LABELS.open(encoding="utf-8") as file:
        verdicts = {row["key"]: row["verdict"] == "yes" for row in csv.DictReader(file, delimiter="\t")}
    reached, unlabelled = True, []
    for outcome, (words, goal) in GOALS.items():
        total = 0
        for part, (sites, count) in PARTS.items():
            own = [each for each in found if each.site in sites and each.seen.outcome == outcome]
            drawn = draw(own, outcome, count)
            bad = Counter(each.seen.rule_id for each in drawn if not verdicts.get(each.key))
            unlabelled += [each for each in drawn if each.key not in verdicts]
            total += len(drawn) - bad.total()
            print(f"  {part}: {len(drawn) - bad.total()} of {len(drawn)}, drawn from {len(own)}; not: {dict(bad)}")
        print(f"{total} of 100 {words}, and the goal is {goal}")
        reached &= total >= goal
    return reached, unlabelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", action="store_true")
    arguments = parser.parse_args()
    engine = WebEngine(os.environ.get("PREFLIGHT_BROWSER"))
    with contextlib.ExitStack() as stack, contextlib.closing(engine):
        urls = {site: stack.enter_context(pages_of(site)) for sites, _ in PARTS.values() for site in sites}
        reached, unlabelled = judge([each for site in urls for each in scan(engine, site, urls[site])])
        for each in unlabelled:
            print("No verdict:", each.key, each.site, each.path, each.seen.rule_id, each.seen.location.snippet)
        if arguments.pictures:
            shutil.rmtree(CACHE / "sample", ignore_errors=True)
            shown = [(f"http://{urls[each.site][0].split('/')[2]}/{each.path}", each.seen) for each in unlabelled]
            picture_failures(engine, [(policy_for(url), url, seen) for url, seen in shown], CACHE / "sample")
    sys.exit(not reached)


if __name__ == "__main__":
    main()
