"""The web engine against plain axe-core on real pages: `python -m benchmarks.accuracy.web_real [SITE...]`.

With `--pictures`, it draws 100 failures across our own rules, and pictures each in .cache/web/sample.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

from benchmarks.accuracy.web_pictures import picture_failures
from benchmarks.web_sites import CACHE, DOCUMENTATION, HELD_OUT, documentation, govuk_components
from preflight.assessment.plan import Plan
from preflight.engines.contract import Observation
from preflight.engines.web.catalog import BY_ID
from preflight.engines.web.engine import WebEngine
from preflight.platform.egress.policy import EgressPolicy
from tests.web.plain_axe import compare_with_axe, opened
from tests.web.scanning import picture_reader
from tests.web.servers import serving

# What axe-core runs by default: level AA and its best practices.
PLAN = Plan(("wcag-2.2-aa@1.2.0", "best-practices@1.2.0"))
SITES = (*DOCUMENTATION, "govuk-frontend")
SAMPLE = 100
SAME_FAULT = {
    "page-has-heading-one": "web.content-heading",
    "label-title-only": "web.field-label",
    "link-name": "web.button-name",
}


def explain(failure: dict) -> str | None:
    """Why a failure of axe-core's is not one of ours."""
    if failure["ours"] == "needs_review":
        return "demoted to a review item"
    if failure["id"] == "color-contrast" and failure["text"] and not any(map(str.isalnum, failure["text"])):
        return "removed: the text is only separators or symbols, which WCAG's contrast minimum does not cover"
    if failure["id"] == "list" and not failure["stray"]:
        return "removed: all that the list holds besides its items is empty"
    if (other := SAME_FAULT.get(failure["id"])) in failure["reported"]:
        return f"reported as {other}"
    return None


@contextlib.contextmanager
def pages_of(name: str) -> Iterator[list[str]]:
    if name in DOCUMENTATION | HELD_OUT:
        root, paths = documentation(name, {"python3.11-doc": 40, "debian-reference-en": 5}.get(name, 15))
        made = {}
    else:
        root, made = govuk_components(2)
        paths = list(made)
    with serving(root) as site:
        site.routes = {f"/{path}": page for path, page in made.items()}
        yield [f"{site.url}/{path}" for path in paths]


def policy_for(url: str) -> EgressPolicy:
    return EgressPolicy([url.split("/")[2]], public=False)


def compare(engine: WebEngine, name: str, urls: list[str]) -> tuple[list[tuple[str, Observation]], int]:
    """Prints a site's figures. Gives our observations, and how many of axe-core's failures are unexplained."""
    observed, fates, theirs, incomplete = [], Counter[tuple[str, str]](), 0, 0
    with engine.session(policy_for(urls[0]), picture_reader=picture_reader()) as session:
        for url in urls:
            result = session.scan_url(url, PLAN.request("url"))
            incomplete += any(check.status == "error" for check in result.checks.values())
            observed += [(url, seen) for seen in result.observations]
            with opened(engine, policy_for(url), url) as tab:
                peer = compare_with_axe(tab, result.observations)
            theirs += peer["review"]
            for failure in peer["failures"]:
                fate = "kept" if failure["ours"] == "failed" else explain(failure) or "UNEXPLAINED"
                fates[fate, "" if fate == "kept" else failure["id"]] += 1
                if fate == "UNEXPLAINED":
                    print(f"  UNEXPLAINED {url} {json.dumps(failure)}")
    doubts = [seen for _, seen in observed if seen.outcome == "needs_review"]
    places = sum(seen.occurrences for seen in doubts)
    print(f"{name}: {len(urls)} pages, {incomplete} with a rule that did not finish")
    print(f"  Failures of axe-core's: {fates.total()}")
    for (fate, rule), count in fates.most_common():
        print(f"    {count} {rule} {fate}".replace("  kept", " kept"))
    print(f"  Review items: axe-core {theirs}; ours {len(doubts)}, which stand for {places} places")
    if theirs > len(doubts):
        settled = (theirs - places) / (theirs - len(doubts))
        print(f"    Ours are {len(doubts) / theirs:.1%} of axe-core's, and {settled:.0%} of the fall is from settling")
    print(f"    By rule: {dict(Counter(seen.rule_id for seen in doubts).most_common())}")
    own = Counter(seen.rule_id for _, seen in observed if seen.outcome == "failed" and not BY_ID[seen.rule_id].axe)
    print(f"  Failures under our own rules: {dict(own.most_common())}")
    return observed, sum(count for (fate, _), count in fates.items() if fate == "UNEXPLAINED")


def draw(observed: list[tuple[str, Observation]], seed: int) -> list[tuple[str, Observation]]:
    """One in turn from each rule on each site, so that the commonest does not crowd out the others."""
    piles = defaultdict(list)
    for url, seen in observed:
        if seen.outcome == "failed" and not BY_ID[seen.rule_id].axe:
            piles[url.split("/")[2], seen.rule_id].append((url, seen))
    chance = random.Random(seed)
    turns = itertools.zip_longest(*(chance.sample(pile, len(pile)) for pile in piles.values()))
    drawn = list(itertools.islice(filter(None, itertools.chain.from_iterable(turns)), SAMPLE))
    return sorted(drawn, key=lambda each: each[1].rule_id)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=SITES, help=", ".join(SITES))
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--pictures", action="store_true")
    arguments = parser.parse_args()
    engine = WebEngine(os.environ.get("PREFLIGHT_BROWSER"))
    with contextlib.ExitStack() as stack, contextlib.closing(engine):
        compared = [compare(engine, name, stack.enter_context(pages_of(name))) for name in arguments.sites]
        if arguments.pictures:
            drawn = draw([each for observed, _ in compared for each in observed], arguments.seed)
            shutil.rmtree(CACHE / "sample", ignore_errors=True)
            picture_failures(engine, [(policy_for(url), url, seen) for url, seen in drawn], CACHE / "sample")
            print(f"Drawn for reading, in {CACHE / 'sample'}: {dict(Counter(seen.rule_id for _, seen in drawn))}")
    sys.exit(any(unexplained for _, unexplained in compared))


if __name__ == "__main__":
    main()
