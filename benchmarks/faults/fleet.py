"""Two API processes and three workers on PostgreSQL and S3, with everything that can go wrong."""

import hashlib
import json
import random
import signal
import sys
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psycopg

from benchmarks.harness import EXAMPLES, Verdicts, deployed
from tests.harness.backends import S3, Postgres, wait_until
from tests.harness.tenant import DOCX, PDF, Tenant, ok
from tests.harness.web import Answer, WebServer, page, sitemap

FAULTY = page('<img src="a.png" width="90" height="90">')


class PatientTenant(Tenant):
    """Repeats each request with its key, at either API process, until it is answered."""

    def __init__(self, urls, **identity):
        super().__init__(urls[0], **identity)
        self.urls, self.refusals = urls, Counter()

    def send(self, method, path, key=None, headers=None, **options):
        key, path = key or uuid.uuid4().hex, httpx.URL(path).path
        while True:
            with suppress(httpx.TransportError):
                response = super().send(method, random.choice(self.urls) + path, key, headers, **options)
                if response.status_code < 500 and "Retry-After" not in response.headers:
                    return response
                self.refusals[response.status_code, "Retry-After" in response.headers] += 1
            time.sleep(0.5)

    def poll(self, path, done, seconds=None):
        while not done(record := ok(self.get(path))):
            time.sleep(1)
        return record


class Chaos:
    def __init__(self, deployment, postgres, s3):
        self.deployment, self.postgres, self.s3, self.chance = deployment, postgres, s3, random.Random(1)
        self.apis = [deployment.serve("--no-worker") for _ in range(2)]
        self.workers = [deployment.worker() for _ in range(3)]
        self.kills = 0

    def run(self, kills):
        events = {
            kills // 5: self.freeze,
            2 * kills // 5: self.restart_database,
            3 * kills // 5: self.lose_store,
            4 * kills // 5: self.lose_worker,
        }
        while self.kills < kills:
            time.sleep(self.chance.uniform(2, 6))
            self.kill(self.chance.choice(self.apis + self.workers))
            events.get(self.kills, lambda: None)()

    def kill(self, process):
        process.kill()
        process.wait()
        self.kills += 1
        self.revive()

    def revive(self):
        """As a supervisor would. A process that starts during an outage exits, and is started again."""
        self.apis = [
            each if each.poll() is None else self.deployment.serve("--no-worker", port=each.port, wait=False)
            for each in self.apis
        ]
        self.workers = [each if each.poll() is None else self.deployment.spawn("worker") for each in self.workers]

    def busy_worker(self):
        def holding():
            with psycopg.connect(self.deployment.settings["database_url"]) as database:
                query = "SELECT executor_id FROM dbos.workflow_status WHERE status = 'PENDING' AND name LIKE 'scans.%'"
                ids = [row[0] for row in database.execute(query)]
            return next((each for each in self.workers if any(one in each.log.read_text()[:3000] for one in ids)), None)

        return wait_until(holding, 120, "a busy worker")

    def freeze(self):
        worker = self.busy_worker()
        worker.send_signal(signal.SIGSTOP)
        time.sleep(2.5 * self.deployment.settings["worker_timeout_seconds"])
        worker.send_signal(signal.SIGCONT)

    def lose_worker(self):
        worker = self.busy_worker()
        worker.kill()
        self.workers.remove(worker)

    def restart_database(self):
        self.postgres.stop()
        time.sleep(5)
        self.postgres.start()

    def lose_store(self):
        self.s3.process.send_signal(signal.SIGTERM)
        self.s3.process.wait()
        time.sleep(5)
        self.s3.start()


def submit(tenant, site, number):
    """Returns the scan, and the credits that it should cost."""
    quick = {"options": {"depth": "standard"}, "metadata": {"number": str(number)}}
    if number % 50 == 49:
        return tenant.start({"type": "site", "url": site.url}, **quick), 4
    if number % 10 == 9:
        return tenant.start({"type": "url", "url": f"{site.url}/1"}, **quick), 1
    if number % 10 == 4:
        return tenant.start({"type": "html", "html": FAULTY}, **quick), 1
    name, media_type = ("faulty.pdf", PDF) if number % 2 else ("faulty.docx", DOCX)
    upload = tenant.upload((EXAMPLES / name).read_bytes(), media_type, retention="0h")
    return tenant.start({"type": "upload", "upload_id": upload["id"]}, **quick), 1


def sealed_once(tenant, scan):
    listed = ok(tenant.get(scan["links"]["evidence"]))["manifest"]["artifacts"]
    served = [tenant.get(f"{scan['links']['self']}/reports/{each['format']}").content for each in listed]
    statuses = [each["status"] for each in scan["state_transitions"]]
    report = json.loads(served[0])
    same = report["scan"] == scan and report["findings"] == tenant.findings(scan)
    digests = [hashlib.sha256(each).hexdigest() for each in served]
    return same and len(set(statuses)) == len(statuses) and digests == [each["sha256"] for each in listed]


def main(scans: int = 500, kills: int = 50) -> int:
    verdict, started = Verdicts(), time.monotonic()
    with Postgres() as postgres, S3() as s3, WebServer({"*": FAULTY, "/hook": Answer()}) as site:
        site.routes["/sitemap.xml"] = sitemap(f"{site.url}/{n}" for n in range(4))
        settings = {"database_url": postgres.new_database(), "storage_url": s3.new_prefix(), **s3.environment}
        settings |= {
            "egress_allow": site.host,
            "webhook_allow": site.host,
            "worker_timeout_seconds": 10,
            "worker_slots": 1,
        }
        with deployed(**settings) as deployment:
            chaos = Chaos(deployment, postgres, s3)
            tenant = PatientTenant([each.url for each in chaos.apis], **deployment.admin("bootstrap", "--json"))
            tenant.create("/v1/webhook-endpoints", url=f"{site.url}/hook", events=["scan.completed"])

            def paced(number):
                # Scans keep coming for as long as the faults do.
                while number > (chaos.kills + 3) * scans / kills and not havoc.done():
                    time.sleep(0.2)
                return submit(tenant, site, number)

            with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(12) as pool:
                havoc = one.submit(chaos.run, kills)
                accepted = list(pool.map(paced, range(scans)))
                havoc.result()
            ended = [tenant.wait(scan) for scan, _ in accepted]
            statuses = Counter(scan["status"] for scan in ended)
            print(
                f"{scans} scans, {chaos.kills} kills, a frozen and a lost worker, a database restart and a store "
                f"outage: {time.monotonic() - started:.0f} s"
            )
            listed = tenant.all("/v1/scans", project_id=tenant.project_id)
            verdict(statuses["completed"] == len(listed) == scans, f"Endings: {dict(statuses)}")
            whole = sum(sealed_once(tenant, scan) for scan in ended if scan["result"])
            verdict(whole == scans, f"One history, one set of findings and one set of reports: {whole}")
            usage, cost = tenant.usage(), sum(credits for _, credits in accepted)
            charges = next(each["entries"] for each in usage["ledger"] if each["kind"] == "settle")
            verdict(
                (charges, usage["used"], usage["reserved"]) == (scans, cost, 0),
                f"Charges: {charges}, for {usage['used']} of {cost} credits, {usage['reserved']} still reserved",
            )

            def events():
                return {
                    (each["data"]["scan_id"], each["id"])
                    for each in (
                        json.loads(seen.body) for seen in site.requests_for("/hook") if seen.body.endswith(b"}")
                    )
                }

            with suppress(TimeoutError):
                wait_until(lambda: len(events()) >= scans, 120)
            told = sorted(scan_id for scan_id, _ in events()) == sorted(scan["id"] for scan in ended)
            verdict(told, f"Events: {len(events())}, in {len(site.requests_for('/hook'))} deliveries")
            verdict(
                all(retry for _, retry in tenant.refusals),
                f"Refusals, by status and Retry-After: {dict(tenant.refusals)}",
            )
            logs = "".join(each.log.read_text() for each in deployment.processes)
            crashes = [line for line in logs.splitlines() if "job_crashed" in line or "request_crashed" in line]
            verdict(
                not crashes, f"Recoveries: {logs.count('work_recovered')}; crashes: {len(crashes)} {crashes[:2] or ''}"
            )
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
