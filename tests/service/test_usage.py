import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import settings, strategies
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from preflight.engines.contract import Check, EngineResult
from preflight.platform.errors import Refusal
from preflight.platform.failures import ScanFailure
from preflight.platform.settings import Settings
from preflight.scans.admission import create_scan
from preflight.scans.execution import run_scan
from preflight.scans.inputs import CreateScan
from preflight.scans.lifecycle import cancel_scan
from preflight.scans.tables import Scan
from preflight.service.schema import open_runtime
from preflight.tenants.access import operator
from preflight.tenants.organizations import OrganizationChange, bootstrap, change_organization
from preflight.usage.ledger import grant
from preflight.usage.statement import get_usage
from preflight.workbench import Workbench
from tests.harness.backends import wait_until
from tests.harness.tenant import PDF, code_of
from tests.harness.web import Answer
from tests.service.test_uploads import pdf_of


def test_a_document_costs_a_credit_for_each_started_ten_pages(service, tenant):
    asset = {"type": "upload", "upload_id": tenant.upload(pdf_of(21), PDF)["id"]}
    tenant.scan(asset)
    service.configure(credits_per_ten_document_pages=5)
    tenant.scan(asset)
    usage = tenant.usage()
    assert (usage["used"], usage["components"]["document_pages"], usage["allowance"], usage["remaining"]) == (
        18,
        18,
        None,
        None,
    )
    assert tenant.usage(period="2001-01")["used"] == 0


def test_fifty_concurrent_scans_against_twenty_credits_admit_twenty(service, examples, web_server):
    tenant, receiver = service.tenant(monthly_allowance=20), web_server({"/": Answer()})
    tenant.create("/v1/webhook-endpoints", url=receiver.url, events=["usage.threshold_reached"])
    asset = tenant.asset_of(examples / "mended.docx")
    with ThreadPoolExecutor(50) as pool:
        responses = list(pool.map(lambda _: tenant.ask(asset), range(50)))
    admitted = [tenant.wait(each.json()) for each in responses if each.status_code == 202]
    assert sorted(scan["sequence_number"] for scan in admitted) == list(range(1, 21))
    assert {(*code_of(each), "Retry-After" in each.headers) for each in responses if each.status_code != 202} == {
        (429, "quota_exceeded", True)
    }
    usage = tenant.usage()
    assert (usage["used"], usage["reserved"], usage["remaining"], usage["threshold_state"]) == (20, 0, 0, "exhausted")
    wait_until(lambda: len(receiver.seen) == 2)
    assert sorted(json.loads(each.body)["data"]["used"] for each in receiver.seen) == [16, 20]

    with service.runtime.write() as db:
        grant(db, operator(tenant.organization_id), 1)
    assert tenant.scan(asset)["status"] == "completed"


def test_a_suspended_organization_can_read_and_not_scan(service, tenant, examples):
    asset = tenant.asset_of(examples / "mended.docx")
    scan = tenant.scan(asset)
    service.change(tenant, subscription_active=False)
    assert code_of(tenant.ask(asset)) == (403, "subscription_inactive")
    assert tenant.report(scan)


class Death(BaseException):
    pass


class ScriptedEngines:
    @property
    def web(self):
        return self

    sandbox = web

    def for_one_user(self):
        return nullcontext(self)

    def session(self, *_, **__):
        return nullcontext(self)

    def serve(self, *_):
        return "http://site.localhost/"

    def scan_url(self, _url, request, **_):
        self.meanwhile()
        return EngineResult(checks=dict.fromkeys(request.rule_ids, Check("ran")))


def test_the_ledger_stays_balanced_through_any_mix_of_endings(new_backend):
    """With no worker: the test runs each job itself, so that it can crash one or run it twice."""

    class Ledger(RuleBasedStateMachine):
        scans = Bundle("scans")

        def __init__(self):
            super().__init__()
            self.bench, self.ids, self.allowance = Workbench(runtime, ScriptedEngines()), [], 4
            with runtime.write() as db:
                made = bootstrap(db, "Ledger")
                self.actor = operator(made.organization_id, made.project_id)
                change_organization(db, self.actor, OrganizationChange(monthly_allowance=self.allowance))

        @rule(target=scans, commits=strategies.booleans())
        def create(self, commits):
            body = {
                "environment": "test",
                "asset": {"type": "html", "html": "<p>"},
                "profiles": ["best-practices@latest"],
            }
            with suppress(Refusal, Death), runtime.write() as db:
                record = create_scan(db, self.actor, CreateScan(project_id=self.actor.project_id, **body))
                if not commits and self.ids:
                    raise Death
                self.ids.append(record.id)
            return self.ids[-1]

        @rule(scan_id=scans)
        def cancel(self, scan_id):
            with runtime.write() as db:
                cancel_scan(db, self.actor, scan_id)

        @rule(scan_id=scans, ending=strategies.sampled_from(["complete", "fail", "crash", "cancel", "twin"]))
        def run(self, scan_id, ending):
            def meanwhile():
                if ending in ("fail", "crash"):
                    raise Death if ending == "crash" else ScanFailure("engine_failed", "engine_crashed", "Broken.")
                if ending == "cancel":
                    self.cancel(scan_id)
                if ending == "twin":
                    self.run(scan_id, "complete")

            self.bench.engines.meanwhile = meanwhile
            with suppress(Death):
                run_scan(self.bench, scan_id)

        @rule()
        def add_a_credit(self):
            with runtime.write() as db:
                grant(db, self.actor, 1)
            self.allowance += 1

        @invariant()
        def balances(self):
            with runtime.read() as db:
                usage = get_usage(db, self.actor, self.actor.organization_id)
                scans = [db.get(Scan, scan_id) for scan_id in self.ids]
            sums = dict.fromkeys(("reserve", "settle", "release"), 0) | {
                each.kind: each.credits for each in usage.ledger
            }
            assert usage.used == sums["settle"] == sum(scan.status == "completed" for scan in scans)
            assert usage.reserved == sum(scan.ended_at is None for scan in scans)
            assert sums["reserve"] == usage.used + usage.reserved + sums["release"]
            assert usage.remaining == self.allowance - usage.used - usage.reserved >= 0

    with (
        TemporaryDirectory() as folder,
        closing(open_runtime(Settings(data_dir=Path(folder), **new_backend()))) as runtime,
    ):
        run_state_machine_as_test(Ledger, settings=settings(max_examples=12, stateful_step_count=20))
