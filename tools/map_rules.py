"""Writes a rule map from the engines' catalogs: `python tools/map_rules.py VERSION [ENGINE...]`.

A rule map is the frozen part of a profile version. One that has been released is never written again.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from preflight.engines.registry import ENGINES, rules_of
from preflight.standards.rules import EngineName

ROOT = Path(__file__).parent.parent
RULE_MAPS = ROOT / "src/preflight/standards/data/rule_maps"


def rule_map(engine: EngineName) -> dict[str, list[str]]:
    mapped = defaultdict(list)
    for rule in rules_of(engine).values():
        if rule.advisory:
            mapped["advisory"].append(rule.id)
        for standard in ("pdfua1", "pdfua2", "matterhorn") + (() if rule.advisory else ("wcag",)):
            for identifier in getattr(rule.references, standard):
                mapped[f"{standard}:{identifier}"].append(rule.id)
    return {key: sorted(mapped[key]) for key in sorted(mapped)}


if __name__ == "__main__":
    version, *chosen = sys.argv[1:]
    if any((ROOT / "tests/release").glob(f"data-{version}*.json")):
        sys.exit(f"Version {version} has been released, and its rule maps must not change. Name the next version.")
    (RULE_MAPS / version).mkdir(exist_ok=True)
    for name in ENGINES:
        if name in chosen or not chosen:
            (RULE_MAPS / version / f"{name}.json").write_text(json.dumps(rule_map(name), indent=1) + "\n")
