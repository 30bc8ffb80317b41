"""CPU of a web scan against pa11y-ci with its axe runner, on Python's documentation: `python -m benchmarks.web`."""

import argparse
import contextlib
import ctypes
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import Verdicts
from benchmarks.web_sites import PEERS, documentation, install_peers
from preflight.assessment.normalizing import Normalizer
from preflight.assessment.plan import Plan
from preflight.engines.web import audit
from preflight.engines.web.browser import find_browser
from preflight.engines.web.engine import WebEngine
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.subject import Step, Subject
from preflight.platform.egress.policy import EgressPolicy
from preflight.standards.rules import Depth
from tests.web.servers import serving

# pa11y-ci runs axe-core's rules for level AA and its best practices.
PROFILES = ("wcag-2.2-aa@1.1.0", "best-practices@1.1.0")
BROWSER = os.environ.get("PREFLIGHT_BROWSER")
PR_SET_CHILD_SUBREAPER = 36
TIME_RULES = """
globalThis.spent = {};
const timed = (run, nameOf) => function (...given) {
  const start = performance.now();
  const result = run.apply(this, given);
  spent[nameOf(...given)] = (spent[nameOf(...given)] ?? 0) + (performance.now() - start) / 1000;
  return result;
};
for (const rule of axe._audit.rules) rule.run = timed(rule.run, () => `axe ${rule.id}`);
preflight.runRule = timed(preflight.runRule, (name) => `own ${name}`);
preflight.spent = () => spent;
"""


def scan(depth: Depth, urls: list[str]) -> None:
    plan = Plan(PROFILES, depth=depth)
    normalizer, engine = Normalizer(plan, "url"), WebEngine(BROWSER)
    with engine.session(EgressPolicy([urls[0].split("/")[2]], public=False)) as session:
        for url in urls:
            result = session.scan_url(url, plan.request("url"))
            normalizer.findings(result)
            if any(each.incomplete for each in normalizer.checked(result).limitations):
                sys.exit(f"The scan of {url} was incomplete.")
    engine.close()


def measure(command: list[str]) -> tuple[float, float, str]:
    """CPU seconds of the whole process tree, orphans included; seconds on the clock; and the output."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    clock = time.monotonic() - start
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in (0, 2):  # pa11y-ci exits with 2 when it finds faults
        sys.exit(done.stdout[-2000:])
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, clock, done.stdout


def measure_pa11y(urls: list[str]) -> tuple[float, float]:
    install_peers()
    flags = ["--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"]
    launch = {"executablePath": str(find_browser(BROWSER)), "headless": "shell", "args": flags}
    defaults = {"runners": ["axe"], "timeout": 600_000, "viewport": {"width": 1280, "height": 800}}
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        json.dump({"defaults": defaults | {"chromeLaunchConfig": launch}, "urls": urls}, config)
        config.flush()
        node = Path(sys.executable).with_name("node")
        cpu, clock, output = measure([str(node), str(PEERS / "pa11y-ci/bin/pa11y-ci.js"), "--config", config.name])
    if "Failed to run" in output:
        sys.exit("pa11y-ci could not scan every page.")
    return cpu, clock


def show_division(urls: list[str]) -> None:
    """Time on the clock, taken in a run of its own, since the timing costs some."""
    spent: Counter[str] = Counter()

    def timed(function: Callable[..., Any], name: Callable[..., str]) -> Callable[..., Any]:
        def run(*given: Any) -> Any:
            start = time.monotonic()
            result = function(*given)
            spent[name(*given)] += time.monotonic() - start
            return result

        return run

    def with_timed_rules(self: audit.Audit, subject: Subject) -> None:
        subject.top.object_id(f"{{ {TIME_RULES} }} document")
        check_walls(self, subject)

    def after_probes(self: audit.Audit, subject: Subject) -> None:
        spent.update(subject.top.run("spent"))
        probe(self, subject)

    def name_of(_: audit.Audit, __: Subject, step: Step) -> str:
        return f"{'probe' if step in audit.PROBES else 'step'} {step.run.__name__}"

    check_walls, probe = audit.Audit._check_and_lift_walls, audit.Audit._probe
    audit.Audit._check_and_lift_walls, audit.Audit._probe = with_timed_rules, after_probes
    audit.Audit._run_step = timed(audit.Audit._run_step, name_of)
    PageLoad.load = timed(PageLoad.load, lambda *_: "loading")
    start = time.monotonic()
    scan("full", urls)
    total = time.monotonic() - start

    def part(prefix: str) -> Counter[str]:
        return Counter({name.removeprefix(prefix): value for name, value in spent.items() if name.startswith(prefix)})

    steps, probes = part("step "), part("probe ")
    axe_seconds = steps.pop("run_axe")
    ours = steps.total()
    del steps["run_page_rules"]
    rows = [
        ("Loading", spent["loading"], Counter[str]()),
        ("axe-core's rules", axe_seconds, part("axe ")),
        ("Our rules of depth standard", ours, steps + part("own ")),
        ("Probes", probes.total(), probes),
    ]
    rows.append(("Starting the checker, reading the page, changing tabs", total - sum(r[1] for r in rows), Counter()))
    print("Time on the clock at depth full, in milliseconds a page:")
    for title, seconds, details in rows:
        costliest = ", ".join(f"{name} {value / len(urls) * 1000:.0f}" for name, value in details.most_common(6))
        print(f"  {title}: {seconds / len(urls) * 1000:.0f} ({seconds / total:.0%}){'; ' * bool(details)}{costliest}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=40)
    parser.add_argument("--scan", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.scan:
        scan(arguments.scan[0], arguments.scan[1:])
        return
    root, pages = documentation("python3.11-doc", arguments.pages)
    with serving(root) as site:
        urls = [f"{site.url}/{page}" for page in pages]
        verdict = Verdicts()
        peer, clock = measure_pa11y(urls)
        print(f"{len(urls)} pages, in seconds a page:")
        print(f"      pa11y-ci: {peer / len(urls):.2f} of CPU, {clock / len(urls):.2f} on the clock", flush=True)
        for depth, goal in (("standard", 0.25), ("full", 1)):
            cpu, clock, _ = measure([sys.executable, "-m", "benchmarks.web", "--scan", depth, *urls])
            verdict(
                cpu <= peer * goal,
                f"Depth {depth}: {cpu / len(urls):.2f} of CPU, {clock / len(urls):.2f} on the clock; "
                f"{cpu / peer:.2f} of pa11y-ci's CPU (goal: at most {goal})",
            )
        show_division(urls)
    sys.exit(verdict.status)


if __name__ == "__main__":
    main()
