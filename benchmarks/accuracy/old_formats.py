"""The public Office files, saved by LibreOffice in each old format: `python -m benchmarks.accuracy.old_formats [N]`.

Each is scanned and fixed, and its failures are compared with those of its source.
Every Nth file is taken, by default every fourth.
"""

import io
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import olefile

from benchmarks.accuracy.office_fixes import converted
from benchmarks.harness import CORPORA, Verdicts
from preflight.assessment.plan import Plan
from preflight.engines.runner import Engines
from preflight.fixes.fixing import Order, fix_file
from preflight.pipeline.examining import Examiner
from preflight.pipeline.sources import File
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import FixOptions
from preflight.standards.kinds import OLD_FORMATS

PLAN = Plan(("wcag-2.2-aa@1.2.0",))
# What LibreOffice changes as it saves, so that the old file no longer has the fault.
NOT_HELD = {
    "language": (set(OLD_FORMATS), "it gives every text a language"),
    "object-alt": ({"rtf", "ppt", "odp"}, "charts, SmartArt and objects become pictures or loose shapes"),
    "table-header": ({"xls", "ods"}, "it saves no table"),
}
CLEAR_REFUSALS = {"malformed_document", "password_required", "macro_enabled_document", "fix_would_harm"}


def outcomes(engines: Engines, data: bytes) -> dict[str, set[str]] | str:
    """The outcomes of each rule, or the code of the refusal."""
    try:
        examined = Examiner(engines).examine(File(data), PLAN)
    except ScanFailure as failure:
        return failure.code
    found: dict[str, set[str]] = {}
    for each in examined.results[""].observations:
        found.setdefault(each.rule_id.partition(".")[2], set()).add(each.outcome)
    return found


def fixed(engines: Engines, data: bytes) -> str:
    report = fix_file(engines, data, Order(PLAN, FixOptions(pictures=False), {}))
    return report.failure.code if report.failure else report.status


def has_no_picture(deck: bytes) -> bool:
    """LibreOffice leaves out a recording, and its picture with it."""
    return olefile.OleFileIO(io.BytesIO(deck)).get_size("Pictures") == 0


def failing(found: dict[str, set[str]]) -> set[str]:
    return {rule for rule, each in found.items() if "failed" in each}


def measure(engines: Engines, pool: ThreadPoolExecutor, suffix: str, step: int, say: Verdicts) -> None:
    kind = OLD_FORMATS[suffix].modern
    paths = sorted((CORPORA / kind).rglob(f"*.{kind}"))[::step]
    sources = {path: found for path in paths if isinstance(found := outcomes(engines, path.read_bytes()), dict)}
    saved = converted([path.read_bytes() for path in sources], kind, suffix)
    files = {path: data for path in sources if (data := saved[path.read_bytes()])}
    counts, more, missed = Counter[str](), Counter[str](), []
    for path, found in zip(files, pool.map(partial(outcomes, engines), files.values()), strict=True):
        if isinstance(found, str):
            missed.append(f"{path.name}: {found}")
            continue
        counts["a pass"] += "unread-content" not in found
        more.update(failing(found) - failing(sources[path]))
        for rule in failing(sources[path]):
            is_held = suffix not in NOT_HELD.get(rule, ((), ""))[0]
            is_held &= not (rule == "image-alt" and suffix == "ppt" and has_no_picture(files[path]))
            how = (
                "failed"
                if rule in failing(found)
                else "to review"
                if rule in found
                else "missed"
                if is_held
                else "not held"
            )
            counts[how] += 1
            missed += [f"{path.name}: {rule}"] * (how == "missed")
    total = counts.total() - counts["a pass"] - counts["not held"]
    line = f".{suffix}, {len(files)} files: {counts['failed']} of {total} failing rules fail again"
    line += f", {counts['to review']} need review"
    say(
        len(missed) <= total / 20 and not counts["a pass"],
        f"{line}; the saved files cannot hold {counts['not held']} more",
    )
    print(*(f"      missed: {each}\n" for each in missed), f"      only in the saved files: {dict(more)}", sep="")
    fixes = Counter(pool.map(partial(fixed, engines), files.values()))
    is_mostly_fixed = fixes["fixed"] >= 0.75 * len(files) > 0
    say(is_mostly_fixed and fixes.keys() <= {"fixed", *CLEAR_REFUSALS}, f".{suffix} fixes: {dict(fixes)}")
    halves = Counter(str(outcomes(engines, data[: len(data) // 2]))[:30] for data in files.values())
    say(halves.keys() == {"malformed_document"}, f".{suffix} cut in half: {dict(halves)}")


def main(step: int) -> int:
    say = Verdicts()
    with closing(Engines(one_user=True)) as engines, ThreadPoolExecutor(2) as pool:
        for suffix in OLD_FORMATS:
            measure(engines, pool, suffix, step, say)
    return say.status


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 4))
