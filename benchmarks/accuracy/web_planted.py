"""Planted barriers that are found in whole pages: `python -m benchmarks.accuracy.web_planted [PAGE...]`.

A barrier counts as found only if a rule that was named for it points at its lines, or at the whole page or what a
script made, which have none. The pages are in tests/web/planted.
"""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

from preflight.engines.web.engine import WebEngine
from preflight.platform.egress.policy import EgressPolicy
from tests.web.planted_pages import NAMES, try_page
from tests.web.scanning import picture_reader


def main() -> None:
    planted = found = noise = 0
    lost = False
    with contextlib.closing(WebEngine(os.environ.get("PREFLIGHT_BROWSER"))) as engine:
        for name in sys.argv[1:] or NAMES:
            opened = engine.session(EgressPolicy(public=False), picture_reader=picture_reader())
            with tempfile.TemporaryDirectory() as folder, opened as session:
                barriers, missed, said = try_page(session, name, Path(folder))
            print(f"{name}: {len(barriers) - len(missed)} of {len(barriers)}", flush=True)
            for barrier in missed:
                print(f"  Missed: {barrier.words}")
            for seen in said:
                print(f"  In the repaired twin: {seen.rule_id} {seen.location.snippet} {seen.message}")
            planted, found, noise = planted + len(barriers), found + len(barriers) - len(missed), noise + len(said)
            lost |= any(barrier.rules for barrier in missed)
    print(f"Found {found} of {planted} barriers. Findings in the repaired twins: {noise}")
    sys.exit(lost or bool(noise))


if __name__ == "__main__":
    main()
