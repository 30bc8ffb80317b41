"""Lets the sandbox load the engines on one core, while the command loads its own code on another."""

from typing import Any

from preflight.engines.modules import modules_for_files
from preflight.platform.sandbox.launching import ForkServer


def load_engines(fork_server: ForkServer, options: dict[str, Any]) -> None:
    if not options["server"]:
        fork_server.preload(modules_for_files(options["targets"]))
