"""Real PostgreSQL, S3 and clamd servers, on loopback, for one test run."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psycopg
from obstore.store import S3Store

from tests.conftest import ROOT

MALWARE_MARK = b"preflight-test-malware-mark-7f3a9c"


class Missing(Exception):
    pass


def free_port():
    """Left in TIME_WAIT: for a minute the kernel gives it to nobody else, though a server may still bind it."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return probe.getsockname()[1]


def wait_until(condition, seconds=60, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} seconds for {what}.")
        time.sleep(0.05)
    return result


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if not found:
        raise Missing(f"{name} is not installed. tools/install_test_servers.sh installs it.")
    return found


class Server:
    def __init__(self):
        # Short and open to others: socket paths are limited, and PostgreSQL will not run as root.
        self.folder = Path(tempfile.mkdtemp(prefix="pf-"))
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def launch(self, command, **options):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder, **options)

        def answers():
            assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]
            with suppress(Exception):
                return self.probe()

        wait_until(answers, 120, command[0])

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Postgres(Server):
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)

    def __init__(self):
        super().__init__()
        self.port = free_port()
        self.user = {"user": "nobody"} if os.geteuid() == 0 else {}

    def start(self):
        data = self.folder / "data"
        if not data.exists():
            if self.user:
                shutil.chown(self.folder, "nobody")
            options = ["-U", "preflight", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
            initdb = [program("initdb", *self.folders), "-D", data, *options]
            subprocess.run(initdb, check=True, capture_output=True, cwd=self.folder, **self.user)
        options = ["-p", str(self.port), "-h", "127.0.0.1", "-k", self.folder, "-N", "200"]
        self.launch([program("postgres", *self.folders), "-D", data, *options], **self.user)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(3)  # at once, as in a crash
            self.process.wait()

    def url(self, database="postgres"):
        return f"postgresql://preflight@127.0.0.1:{self.port}/{database}"

    def probe(self):
        with psycopg.connect(self.url(), connect_timeout=2):
            return True

    def run(self, tool, url, *options):
        subprocess.run([program(tool, *self.folders), *options, url], check=True, stdout=subprocess.DEVNULL)

    def new_database(self):
        name = f"db_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class S3(Server):
    """SeaweedFS."""

    def __init__(self):
        super().__init__()
        parts = ("master", "volume", "filer", "s3")
        self.ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": "tests",
            "AWS_SECRET_ACCESS_KEY": "tests-secret",
            "AWS_REGION": "us-east-1",
        }

    def start(self):
        credentials = [{"accessKey": "tests", "secretKey": "tests-secret"}]
        identity = {"name": "tests", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self.launch(
            [
                *(program("weed", ROOT / ".cache/seaweedfs/bin"), "server", "-s3", f"-dir={self.folder}"),
                *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"),
                *("-master.volumeSizeLimitMB=64", "-volume.max=50", "-s3.config=s3.json"),
                *(f"-{name}={port}" for name, port in self.ports.items()),
            ]
        )

    def probe(self):
        config = {name.lower(): value for name, value in self.environment.items()}
        store = S3Store(
            "preflight", config=config, client_options={"allow_http": True}, retry_config={"max_retries": 0}
        )
        store.put("probe", b"probe" * 1000)
        return bytes(store.get("probe").bytes())

    def new_prefix(self):
        return f"s3://preflight/{uuid.uuid4().hex}"


class Clamd(Server):
    """It knows one signature, our own."""

    def __init__(self, **limits):
        super().__init__()
        self.address = str(self.folder / "socket")
        self.limits = {"StreamMaxLength": "60M", "MaxFileSize": "60M", "MaxScanSize": "400M"} | limits

    def start(self):
        (self.folder / "own.ndb").write_text(f"Preflight.Test:0:*:{MALWARE_MARK.hex()}\n")
        settings = {"LocalSocket": self.address, "DatabaseDirectory": self.folder, "TemporaryDirectory": self.folder}
        settings |= {"Foreground": "yes", "AlertExceedsMax": "yes"} | self.limits
        (self.folder / "conf").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
        self.launch([program("clamd", "/usr/sbin"), "-c", self.folder / "conf"])

    def probe(self):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(self.address)
            connection.sendall(b"zPING\0")
            return connection.recv(16).startswith(b"PONG")
