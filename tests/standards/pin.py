"""Freezes the profiles: `python -m tests.standards.pin`. Run it after `tools/map_rules.py`, before a release only.

It copies the advisory rules' titles into the profile data, then records each version's digest.
"""

import json
from pathlib import Path

from preflight.engines.registry import all_rules
from preflight.standards.profiles import all_profiles
from preflight.standards.tables import DATA

DIGESTS = Path(__file__).with_name("digests.json")


def write(path, content):
    path.write_text(json.dumps(content, indent=1, sort_keys=True, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    advice = {r.id: {"title": r.title, "automation": r.automation} for r in all_rules().values() if r.advisory}
    newest = max((profile.version for profile in all_profiles()), key=lambda v: [int(n) for n in v.split(".")])
    write(DATA / "advice" / f"{newest}.json", advice)
    write(DIGESTS, {profile.id: profile.sha256 for profile in all_profiles()})
