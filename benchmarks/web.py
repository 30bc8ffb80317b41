"""CPU of the installed command against pa11y-ci with its axe runner, on Python's documentation.

`python -m benchmarks.web` compares them, and shows what looking for text in pictures costs a site that has none.
`--pictures` does only the latter. With `--division`, it shows where a page's time goes instead.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import PREFLIGHT, Measured, Verdicts, in_turns, measure
from benchmarks.web_sites import PEERS, documentation, install_peers, photographs
from preflight.assessment.plan import Plan
from preflight.engines.web import audit
from preflight.engines.web.browser import find_browser
from preflight.engines.web.engine import WebEngine
from preflight.engines.web.loading import PageLoad
from preflight.engines.web.pictures.judging import RULES as PICTURE_RULES
from preflight.engines.web.subject import Step, Subject
from preflight.platform.egress.policy import EgressPolicy
from tests.harness.web import sitemap
from tests.web.scanning import picture_reader
from tests.web.servers import Reply, serving

# pa11y-ci runs axe-core's rules for level AA and its best practices.
PROFILES = ("wcag-2.2-aa@1.2.0", "best-practices@1.2.0")
BROWSER = os.environ.get("PREFLIGHT_BROWSER")
# How many times less CPU than pa11y-ci each depth must take.
TARGETS = {"standard": 6, "full": 1}
PHOTOGRAPHS = 3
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


def host_of(urls: list[str]) -> str:
    return urls[0].split("/")[2]


def measure_scan(depth: str, urls: list[str]) -> Measured:
    profiles = [f"--profile={each}" for each in PROFILES]
    command = [PREFLIGHT, "scan", *urls, *profiles, "--depth", depth]
    settings = {"PREFLIGHT_EGRESS_PUBLIC": "false", "PREFLIGHT_EGRESS_ALLOW": host_of(urls)}
    run = measure([*command, "--format", "json"], env=os.environ | settings, stderr=subprocess.DEVNULL)
    results = [json.loads(line)["scan"]["result"] for line in run.stdout.splitlines()]
    if len(results) != len(urls) or {None, "incomplete"} & set(results):
        sys.exit(f"Not every page was scanned whole at depth {depth}: {dict(Counter(results))}, status {run.status}.")
    return run


def compare(urls: list[str], depths: list[str]) -> int:
    def for_each_page(run: Measured) -> str:
        return f"{run.cpu_seconds / len(urls):.2f} s of CPU a page, {run.wall_seconds / len(urls):.2f} on the clock"

    verdict = Verdicts()
    peer, *runs = in_turns(partial(measure_pa11y, urls), *(partial(measure_scan, depth, urls) for depth in depths))
    print(f"      pa11y-ci on {len(urls)} pages: {for_each_page(peer)}", flush=True)
    for depth, run in zip(depths, runs, strict=True):
        ratio = peer.cpu_seconds / run.cpu_seconds
        verdict(
            ratio >= TARGETS[depth], f"Depth {depth}: {for_each_page(run)}; {ratio:.1f} times less ({TARGETS[depth]})"
        )
    return verdict.status


def compare_pictures(root: Path, pages: list[str]) -> int:
    """A crawl at depth standard with and without the rules that read pictures. Each page has photographs of its own."""
    verdict, files = Verdicts(), photographs()
    # The documentation's own pictures are diagrams with text, which are rightly read.
    pages = [page for page in pages if "_images/" not in (root / page).read_text()]
    with serving(root) as site, tempfile.NamedTemporaryFile("w", suffix=".toml") as without:
        without.write("".join(f'[rules."{rule}"]\nenabled = false\n' for rule in PICTURE_RULES))
        without.flush()
        site.routes["/sitemap.xml"] = sitemap(f"{site.url}/{page}" for page in pages)
        for count in (0, PHOTOGRAPHS):
            for number, page in enumerate(pages):
                paths = [f"/photo-{number * count + each}.jpg" for each in range(count)]
                for index, path in enumerate(paths, number * count):
                    # What follows a JPEG's end makes it another file, which no earlier reading stands for.
                    site.routes[path] = Reply(files[index % len(files)] + path.encode())
                shown = "".join(f'<img src="{path}" alt="In the garden" width="600">' for path in paths)
                site.routes[f"/{page}"] = (root / page).read_text().replace("</h1>", f"</h1>{shown}", 1)
            off, on = in_turns(*(partial(measure_site, site.url, *more) for more in (["--config", without.name], [])))
            more, each = on.cpu_seconds / off.cpu_seconds - 1, off.cpu_seconds / len(pages)
            verdict(more <= 0.1, f"With {count} photographs a page: {more:+.1%} on {each:.2f} s of CPU a page (+10%)")
    return verdict.status


def measure_site(url: str, *options: str) -> Measured:
    command = [PREFLIGHT, "scan", url, "--site", *(f"--profile={each}" for each in PROFILES), *options, "--format=json"]
    settings = {"PREFLIGHT_EGRESS_PUBLIC": "false", "PREFLIGHT_EGRESS_ALLOW": host_of([url])}
    run = measure(command, env=os.environ | settings, stderr=subprocess.DEVNULL)
    counters = json.loads(run.stdout)["scan"]["site"]["counters"]
    if counters["failed"] or counters["completed"] < 2:
        sys.exit(f"Not every page was scanned: {counters}.")
    return run


def measure_pa11y(urls: list[str]) -> Measured:
    install_peers()
    flags = ["--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"]
    launch = {"executablePath": str(find_browser(BROWSER)), "headless": "shell", "args": flags}
    defaults = {"runners": ["axe"], "timeout": 600_000, "viewport": {"width": 1280, "height": 800}}
    with tempfile.NamedTemporaryFile("w", suffix=".json") as config:
        json.dump({"defaults": defaults | {"chromeLaunchConfig": launch}, "urls": urls}, config)
        config.flush()
        node = Path(sys.executable).with_name("node")
        run = measure([node, PEERS / "pa11y-ci/bin/pa11y-ci.js", "--config", config.name], stderr=subprocess.STDOUT)
    # It exits with 2 when it finds faults.
    if run.status not in (0, 2) or b"Failed to run" in run.stdout:
        sys.exit(f"pa11y-ci could not scan every page.\n{run.stdout[-2000:].decode(errors='replace')}")
    return run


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
    policy = EgressPolicy([host_of(urls)], public=False)
    with closing(WebEngine(BROWSER)) as engine, engine.session(policy, picture_reader=picture_reader()) as session:
        for url in urls:
            session.scan_url(url, Plan(PROFILES, depth="full").request("url"))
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
    parser.add_argument("--depth", choices=TARGETS, help="only this one")
    parser.add_argument("--division", action="store_true")
    parser.add_argument("--pictures", action="store_true")
    arguments = parser.parse_args()
    root, pages = documentation("python3.11-doc", arguments.pages)
    if arguments.pictures:
        sys.exit(compare_pictures(root, pages))
    with serving(root) as site:
        urls = [f"{site.url}/{page}" for page in pages]
        if arguments.division:
            show_division(urls)
        else:
            status = compare(urls, [arguments.depth] if arguments.depth else list(TARGETS))
            sys.exit(status if arguments.depth else status | compare_pictures(root, pages))


if __name__ == "__main__":
    main()
