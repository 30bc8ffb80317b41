"""`make accuracy`, `make bench` and `make faults`. `ONLY=name` runs the modules whose names hold it."""

import subprocess
import sys
import time

SUITES = {
    "accuracy": [
        "accuracy.pdf",
        "accuracy.pdf_cases",
        "accuracy.pdf_readers",
        "accuracy.pdf_semantics",
        "accuracy.pdf_tagging",
        "accuracy.pdf_facts",
        "accuracy.pdf_scans",
        "accuracy.pdf_ledgers",
        "accuracy.fixing",
        "accuracy.pdf_archives",
        "accuracy.web_versions",
        "accuracy.docx",
        "accuracy.office",
        "accuracy.office_fixes",
        "accuracy.old_formats",
        "accuracy.apps",
        "accuracy.language",
        "accuracy.web_act",
        "accuracy.web_planted",
        "accuracy.web_real",
        "accuracy.web_templates",
    ],
    "bench": [
        "pdf",
        "web",
        "pdf_tagging",
        "scans",
        "fix",
        "packets",
        "estate",
        "review",
        "rounds",
        "docx",
        "office",
        "exploring",
        "reports",
        "service",
        "workers",
        "folders",
        "site_scale",
        "site_real",
        "monitors",
        "inventory",
    ],
    "faults": [
        "faults.fleet",
        "faults.fixing",
        "faults.disk",
        "faults.limits",
        "faults.guards",
        "faults.fuzz",
        "faults.slow_tests",
    ],
}


def main(suite: str, only: str = "") -> int:
    failed = []
    if not (names := [each for each in SUITES[suite] if only in each]):
        sys.exit(f"No part has {only} in its name. The parts are {', '.join(SUITES[suite])}.")
    for name in names:
        print(f"\n== {name}", flush=True)
        started = time.monotonic()
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
            failed.append(name)
        print(f"({time.monotonic() - started:.0f} s)", flush=True)
    if failed:
        print(f"\nFailed: {', '.join(failed)}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
