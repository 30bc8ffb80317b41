"""The web engine against the W3C's ACT test cases: `python -m benchmarks.accuracy.web_act [--quick] [ACT-RULE...]`."""

import argparse
import os
import sys
from pathlib import Path

from benchmarks.harness import CORPORA
from preflight.engines.web.engine import WebEngine
from tests.web.act import consistent_rules, read_cases, scan_cases

GOAL = 58


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="run on each case only the rules that cite it")
    parser.add_argument("--headed", action="store_true", help="put a heading before each page's first player")
    parser.add_argument("rules", nargs="*")
    arguments = parser.parse_args()
    chosen = [case for case in read_cases(CORPORA) if case.rule in arguments.rules or not arguments.rules]
    engine = WebEngine(os.environ.get("PREFLIGHT_BROWSER"))
    cases = list(scan_cases(engine, CORPORA, chosen, every_rule=not arguments.quick, headed=arguments.headed))
    engine.close()

    failing = [case for case in cases if case.expected == "failed"]
    consistent, testable = consistent_rules(cases), {case.rule for case in failing}
    false_failures = sum(case.false_failure for case in cases)
    print(f"Consistent: {len(consistent)} of the {len(testable)} rules that have a failed case")
    print(f"Detected: {sum(case.detected for case in failing)} of {len(failing)} failed cases", end="")
    print(f"; marked for review: {sum(case.outcomes == {'needs_review'} for case in failing)}")
    print(f"False failures: {false_failures} in {len(cases) - len(failing)} other cases")
    print(f"Not consistent: {' '.join(sorted(testable - consistent))}")
    for case in cases:
        if case.false_failure or case.missed or case.broken_rules:
            problem = "FALSE FAILURE" if case.false_failure else "missed" if case.missed else "error"
            print(f"  {problem}: {case.rule}/{Path(case.file).name[:8]} {' '.join(case.broken_rules)}")
    sys.exit(bool(false_failures or (len(consistent) < GOAL and not arguments.rules)))


if __name__ == "__main__":
    main()
