"""Whole pages with planted barriers, in the styles that real sites are made in, each with its repaired twin.

In `planted/*.txt`, a line that starts with `-` is only in the faulty page, and one with `+` only in its twin. A line
`! words | rules` names the barrier that lies between there and the next such line, and the rules that may report it.
"""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from preflight.assessment.plan import Plan
from preflight.engines.contract import Observation
from preflight.engines.web.session import Session
from tests.web.flyers import lettered

FOLDER = Path(__file__).parent / "planted"
NAMES = sorted(file.stem for file in FOLDER.glob("*.txt"))
STANDARD = Plan(("wcag-2.2-aa@1.2.0",))
WITH_ADVICE = Plan(("wcag-2.2-aa@1.2.0", "best-practices@1.2.0"))
_SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9" preserveAspectRatio="none">{}</svg>'
_PICTURES = {
    "photo.svg": '<path d="M0 0h9v9H0z" fill="#9bd"/><path d="M0 9l4-6 5 6z" fill="#364"/>',
    "dot.svg": '<circle cx="4.5" cy="4.5" r="4"/>',
    "arrow.svg": '<path d="M0 0l9 4.5L0 9z"/>',
}


@dataclass
class Barrier:
    words: str
    rules: set[str]
    lines: set[int]

    def is_reported_by(self, seen: Observation) -> bool:
        """What a script made, and a fault of the whole page, has no line of its own."""
        places = (seen.location, *seen.other_places)
        is_here = any(each.line in (None, *self.lines) or each.selector == "html" for each in places)
        return is_here and seen.rule_id.removeprefix("web.") in self.rules


def write(name: str, folder: Path) -> list[Barrier]:
    """Writes `faulty.html` and `repaired.html`."""
    barriers: list[Barrier] = []
    faulty, repaired = [], []
    for line in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("!"):
            words, _, rules = line[1:].partition("|")
            # Two in a row share their lines.
            lines = barriers[-1].lines if barriers and not barriers[-1].lines else set()
            barriers.append(Barrier(words.strip(), set(rules.split()), lines))
            continue
        if not line.startswith("-"):
            repaired.append(line.removeprefix("+"))
        if not line.startswith("+"):
            faulty.append(line.removeprefix("-"))
            for barrier in barriers[-1:]:
                barrier.lines.add(len(faulty))
    for page, markup in (("faulty", faulty), ("repaired", repaired)):
        (folder / f"{page}.html").write_text("\n".join(markup), encoding="utf-8")
    for file, shapes in _PICTURES.items():
        (folder / file).write_text(_SVG.format(shapes))
    (folder / "heading.png").write_bytes(lettered(["Rates and repairs"]))
    Image.new("P", (1, 1)).save(folder / "spacer.gif", transparency=0)
    return barriers


def observe(session: Session, folder: Path, page: str, plan: Plan) -> list[Observation]:
    """At full depth, with the states that exploring opens."""
    url, request = session.serve(folder, f"{page}.html"), plan.request("url")
    results = [session.scan_url(url, request), *(each.result for each in session.explore(url, request, set()).states)]
    assert not [check for result in results for check in result.checks.values() if check.status == "error"]
    return [seen for result in results for seen in result.observations]


def try_page(session: Session, name: str, folder: Path) -> tuple[list[Barrier], list[Barrier], list[Observation]]:
    """The page's barriers, those that were missed, and what was said of its twin."""
    barriers = write(name, folder)
    observed = observe(session, folder, "faulty", WITH_ADVICE)
    missed = [barrier for barrier in barriers if not any(map(barrier.is_reported_by, observed))]
    return barriers, missed, observe(session, folder, "repaired", STANDARD)
