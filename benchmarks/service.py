"""What the service adds: to a small scan, and to a read."""

import io
import socket
import statistics
import sys
import time
from dataclasses import replace

import psutil

from benchmarks.harness import EXAMPLES, Verdicts, deployed
from preflight.assessment.plan import Plan
from preflight.engines.docx.engine import scan as scan_docx
from preflight.pipeline.examined import Examined
from preflight.pipeline.judging import judge
from preflight.reports.assembly import completed_report
from preflight.reports.formats import formats_of, write_report
from preflight.reports.json_report import read_json

ROUNDS, READ_ROUNDS, READS, CONNECTIONS = 30, 5, 3000, 4


def warm_seconds(data: bytes, record) -> float:
    """The same scan and reports, with no sandbox, queue, database or store."""
    plan, started = Plan(tuple(record.resolved_profiles)), time.perf_counter()
    examined = Examined("docx", {"": scan_docx(data, plan.request("docx"))})
    report = completed_report(replace(record, status="reporting"), examined, judge(examined, plan), [])
    for name in formats_of(plan.profile_ids, site=False):
        write_report(name, report, io.BytesIO())
    return time.perf_counter() - started


def served_seconds(tenant, asset) -> float:
    """From before the POST until a client that asks every 10 ms sees `completed`."""
    started = time.perf_counter()
    scan = tenant.start(asset)
    while scan["completed_at"] is None:
        time.sleep(0.01)
        scan = tenant.get(scan["links"]["self"]).json()
    assert scan["status"] == "completed"
    return time.perf_counter() - started


def reads_per_cpu_second(server, path: str, key: str) -> float:
    request = f"GET {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n\r\n".encode()
    connections = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(CONNECTIONS)]
    answers = [each.makefile("rb") for each in connections]
    before = sum(psutil.Process(server.pid).cpu_times()[:2])
    for _ in range(READS // CONNECTIONS):
        for connection in connections:
            connection.sendall(request)
        for answer in answers:
            head = list(iter(answer.readline, b"\r\n"))
            assert b" 200 " in head[0], head[0]
            answer.read(next(int(line[15:]) for line in head if line.startswith(b"content-length")))
    return READS / (sum(psutil.Process(server.pid).cpu_times()[:2]) - before)


def main() -> int:
    verdict, file = Verdicts(), EXAMPLES / "faulty.docx"
    with deployed(rate_limit=1_000_000) as deployment:
        server = deployment.serve()
        tenant = deployment.tenant(server)
        asset = tenant.asset_of(file)
        scan = tenant.scan(asset)
        record = read_json(tenant.get(scan["links"]["report_json"]).content).scan
        pairs = [(served_seconds(tenant, asset), warm_seconds(file.read_bytes(), record)) for _ in range(ROUNDS)]
        served, warm = (statistics.median(each) for each in zip(*pairs, strict=True))
        verdict(
            served - warm <= 0.3,
            f"Small DOCX: {served:.3f} s served, {warm:.3f} s warm, {served - warm:.3f} s more (at most 0.3)",
        )
        paths = (scan["links"]["self"], "/healthz")
        rates = [[reads_per_cpu_second(server, path, tenant.api_key) for path in paths] for _ in range(READ_ROUNDS)]
        read, health = map(statistics.median, zip(*rates, strict=True))
        verdict(
            read / health >= 0.1,
            f"Scan read: {read:.0f} per CPU-second, /healthz {health:.0f}, ratio {read / health:.2f} (at least 0.1)",
        )
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
