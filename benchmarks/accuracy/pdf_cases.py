"""veraPDF's verdict on the tests' own PDF/UA files: `python -m benchmarks.accuracy.pdf_cases`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import verapdf
from tests.pdf.clauses import CASES, build

# veraPDF reports a tag with no parent entry as untagged content, and passes a signature's graphic with no alt text.
KNOWN = frozenset({"1:7.1-12", "2:8.2.1-2", "2:8.10.3.5-1"})


def main() -> int:
    # The other cases are Matterhorn conditions that veraPDF has no check of its own for.
    checks = [check for check in CASES if check[-1].isdigit()]
    failed: dict[str, set[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for part in "12":
            files = {Path(folder, f"{c} {bad}.pdf"): build(c, bad) for c in checks if c[0] == part for bad in (1, 0)}
            for path, data in files.items():
                path.write_bytes(data)
            report = subprocess.run(verapdf.command(list(files), f"ua{part}"), capture_output=True, check=False)
            failed |= verapdf.failed_checks(report.stdout)
    differing = []
    for check in checks:
        spoiled = failed[f"{check} 1.pdf"]
        # Its PDF/UA-2 profile also holds the tables of ISO/TS 32005, which are not among the 91 checks.
        sound = {rule for rule in failed[f"{check} 0.pdf"] if not rule.startswith("Table")}
        if check[2:] not in spoiled or sound:
            differing.append(f"{check}: the failing file fails {sorted(spoiled)}, the passing file {sorted(sound)}")
    print(f"veraPDF agrees on {len(checks) - len(differing)} of {len(checks)} pairs of files", *differing, sep="\n  ")
    return not KNOWN.issuperset(line.partition(": ")[0] for line in differing)


if __name__ == "__main__":
    sys.exit(main())
