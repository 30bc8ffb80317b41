"""Real builds of three apps behind the manual's recipe, and stock widgets explored. Pass names to run only some."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.app_builds import bootstrap, react, vue
from benchmarks.app_builds.building import build
from benchmarks.harness import PREFLIGHT, Verdicts
from benchmarks.web_sites import govuk_components
from tests.harness.recipes import login_config, scan_arguments

REGRESSIONS = {"behind-login", "modal-close", "menu-item", "error-message", "plain-field"}
APPS = {"react": react, "vue": vue, "bootstrap": bootstrap}
RUNS = 20


def preflight(folder, *arguments):
    settings = os.environ | {"APP_PASSWORD": "radish-9", "PREFLIGHT_EGRESS_PUBLIC": "false"}
    done = subprocess.run([PREFLIGHT, *arguments], cwd=folder, env=settings, stdout=subprocess.PIPE, text=True)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


def findings(reports):
    return [each for report in reports for each in report["findings"]]


def explored(reports):
    return [each for each in findings(reports) if each["way"] == "explore"]


def show(found):
    for each in found:
        place = each["location"]
        print(f"      {each['outcome']} {each['rule_id']} {place.get('file')} [{place.get('state')}]", end=" ")
        print(place.get("snippet", "")[:100], each["message"])


def gate(name, app, folder, verdict, *, with_login):
    recipe = scan_arguments("github-app.yml")[:-2]
    (folder / "preflight.toml").write_text(login_config(app.LOGIN_PAGE) * with_login)
    build(app, folder / "dist", faulty=False)
    preflight(folder, "baseline", "dist", "--explore", "--output", "preflight-baseline.json")
    if with_login:
        status, reports = preflight(folder, *recipe, "--format", "json")
        show(found := explored(reports))
        failures = sum(each["outcome"] == "failed" for each in found)
        verdict(not status + failures, f"{name}: exploring the sound build adds {failures} failures; status {status}")
    build(app, folder / "dist", faulty=True)
    status, reports = preflight(folder, *recipe, "--format", "json")
    new = [each for each in findings(reports) if (each["outcome"], each["baseline_state"]) == ("failed", "new")]
    caught = {each for each in REGRESSIONS if any(each in str(found["location"]) for found in new)}
    missed = REGRESSIONS - caught - (set() if with_login else {"behind-login"})
    how = "with a login" if with_login else "with no configuration"
    # With no login, a page behind it cannot be scanned, which gives 2.
    verdict(
        status in (1, 2 - with_login) and not missed,
        f"{name}, {how}: {len(caught)} of 5 regressions block. Missed: {missed or 0}",
    )


def repeats(folder, verdict):
    (folder / "preflight.toml").write_text(login_config(vue.LOGIN_PAGE))
    build(vue, folder / "dist", faulty=True)
    runs = (preflight(folder, "scan", "dist", "--explore", "--format", "json")[1] for _ in range(RUNS))
    results = Counter(tuple(sorted((each["fingerprint"], each["outcome"]) for each in findings(run))) for run in runs)
    verdict(len(results) == 1, f"{max(results.values())} of {RUNS} runs of the Vue build give the same findings")


def govuk(folder, verdict):
    root, pages = govuk_components(2)
    shutil.copytree(root / "assets", folder / "assets")
    for name in ("govuk-frontend.min.css", "govuk-frontend.min.js"):
        shutil.copy(root / name, folder)
    for name, markup in pages.items():
        (folder / name).write_text(markup)
    _, reports = preflight(folder, "scan", ".", "--explore", "--depth", "standard", "--format", "json")
    show(found := explored(reports))
    failures = sum(each["outcome"] == "failed" for each in found)
    incomplete = sum(each["scan"]["result"] in (None, "incomplete") for each in reports)
    holds = not failures and len(reports) == len(pages)
    verdict(holds, f"GOV.UK: exploring {len(pages)} pages adds {failures} failures; {incomplete} are incomplete")


def main(*chosen):
    verdict = Verdicts()
    for name in chosen or (*APPS, "govuk", "repeats"):
        with tempfile.TemporaryDirectory() as folder:
            if name in APPS:
                gate(name, APPS[name], Path(folder), verdict, with_login=True)
                gate(name, APPS[name], Path(folder), verdict, with_login=False)
            else:
                {"govuk": govuk, "repeats": repeats}[name](Path(folder), verdict)
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
