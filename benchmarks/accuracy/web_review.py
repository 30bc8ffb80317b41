"""How many review items real pages get: `python -m benchmarks.accuracy.web_review [--every N] [SITE...]`.

It compares the rules of `wcag-2.2-aa` 1.1.0 with those of 1.0.0. It also draws 100 failures and 100 review items, and
lists them in .cache/web/drawn.txt for someone to read.
"""

import argparse
import contextlib
import itertools
import os
import random
import sys
from collections import Counter, defaultdict

from benchmarks.accuracy.web_real import PLAN, SAMPLE, SITES, pages_of, policy_for
from benchmarks.web_sites import CACHE, HELD_OUT
from preflight.assessment.plan import Plan
from preflight.engines.contract import Observation
from preflight.engines.web.catalog import BY_ID
from preflight.engines.web.engine import WebEngine
from tests.web.scanning import picture_reader

BEFORE, AFTER = (Plan((f"wcag-2.2-aa@{version}",)).request("url").rule_ids for version in ("1.0.0", "1.1.0"))
MOST_GROWTH = 1.5

Seen = tuple[str, str, Observation]


def scan(engine: WebEngine, name: str, every: int) -> list[Seen]:
    observed = []
    with pages_of(name) as urls, engine.session(policy_for(urls[0]), picture_reader=picture_reader()) as session:
        for url in urls[::every]:
            result = session.scan_url(url, PLAN.request("url"))
            observed += [(name, url.split("/", 3)[3], seen) for seen in result.observations]
            if broken := {rule: check.traceback for rule, check in result.checks.items() if check.status == "error"}:
                print(f"  Did not finish on {url}: {broken}")
    for outcome in ("needs_review", "failed"):
        rules = Counter(seen.rule_id for *_, seen in observed if seen.outcome == outcome)
        print(f"{name}, {len(urls[::every])} pages, {outcome}: {dict(rules.most_common())}", flush=True)
    return observed


def in_turn(observed: list[Seen], chance: random.Random) -> list[Seen]:
    """One in turn from each rule on each site, so that the commonest does not crowd out the others."""
    piles = defaultdict(list)
    for each in observed:
        piles[each[0], each[2].rule_id].append(each)
    turns = itertools.zip_longest(*(chance.sample(pile, len(pile)) for pile in piles.values()))
    return list(itertools.islice(filter(None, itertools.chain.from_iterable(turns)), SAMPLE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=(*SITES, *HELD_OUT))
    parser.add_argument("--every", type=int, default=1, help="scan only every Nth page")
    parser.add_argument("--seed", type=int, default=3)
    arguments = parser.parse_args()
    with contextlib.closing(WebEngine(os.environ.get("PREFLIGHT_BROWSER"))) as engine:
        observed = [each for name in arguments.sites for each in scan(engine, name, arguments.every)]
    doubts = [each for each in observed if each[2].outcome == "needs_review" and each[2].rule_id in AFTER]
    failures = [each for each in observed if each[2].outcome == "failed" and not BY_ID[each[2].rule_id].axe]
    before = sum(seen.rule_id in BEFORE for *_, seen in doubts)
    print(f"Review items under wcag-2.2-aa: {before} from the rules of 1.0.0, {len(doubts)} from those of 1.1.0")
    chance = random.Random(arguments.seed)
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "drawn.txt").open("w") as listing:
        for drawn in (in_turn(failures, chance), chance.sample(doubts, min(SAMPLE, len(doubts)))):
            for number, (name, path, seen) in enumerate(sorted(drawn, key=lambda each: each[2].rule_id), 1):
                place = seen.location
                facts = (seen.outcome, seen.rule_id, f"{name}/{path}", place.snippet, place.excerpt, seen.message)
                print(number, *facts, sep="\t", file=listing)
    sys.exit(len(doubts) > before * MOST_GROWTH)


if __name__ == "__main__":
    main()
