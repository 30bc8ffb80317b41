"""The product as a user runs it: commands, servers and workers in processes of their own."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import httpx

from tests.harness.backends import free_port, wait_until
from tests.harness.tenant import Tenant

COMMAND = [sys.executable, "-m", "preflight"]


def environment(**settings):
    """Names in capitals are passed as they are."""
    own = {name if name.isupper() else f"PREFLIGHT_{name.upper()}": str(value) for name, value in settings.items()}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PREFLIGHT_")}
    return inherited | {"PREFLIGHT_EGRESS_PUBLIC": "false"} | own


def preflight(*arguments, cwd=None, **settings):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=environment(**settings))


class Deployment:
    """The processes that share one set of settings. Their output goes to files in `folder`."""

    def __init__(self, folder, **settings):
        self.folder = folder
        self.settings = {"data_dir": folder / "data"} | settings
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def run(self, *arguments, **settings):
        return preflight(*arguments, **self.settings | settings)

    def admin(self, *arguments, **settings):
        done = self.run("admin", *arguments, **settings)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def spawn(self, *arguments, command=COMMAND, **settings):
        log = self.folder / f"process-{len(self.processes)}.log"
        with log.open("wb") as out:
            process = subprocess.Popen(
                [*command, *map(str, arguments)], stdout=out, stderr=out, env=environment(**self.settings | settings)
            )
        process.log = log
        self.processes.append(process)
        return process

    def worker(self, **settings):
        process = self.spawn("worker", **settings)
        wait_until(lambda: _alive(process) and "worker_started" in process.log.read_text(), 120, "the worker")
        return process

    def serve(self, *flags, port=None, wait=True, **settings):
        port = port or free_port()
        process = self.spawn("serve", "--port", port, *flags, **settings)
        process.port, process.url = port, f"http://127.0.0.1:{port}"

        def answers():
            with suppress(httpx.TransportError):
                return _alive(process) and httpx.get(f"{process.url}/healthz", verify=False).is_success

        if wait:
            wait_until(answers, 120, "the server")
        return process

    def tenant(self, server):
        return Tenant(server.url, **self.admin("bootstrap", "--name", "Tests", "--json"))


def _alive(process):
    assert process.poll() is None, process.log.read_text()[-3000:]
    return True
