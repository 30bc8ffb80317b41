"""Where the command starts. It imports little, so that the sandbox loads on one core while the rest does on another."""

import gc
import os
import sys


def main() -> None:
    if os.name == "nt":
        print("Error: Preflight does not run on Windows itself. Install it in WSL, or use its image.", file=sys.stderr)
        sys.exit(2)
    # Loading code makes many objects and no garbage.
    gc.set_threshold(50_000, 10, 10)
    from preflight.platform.sandbox.launching import ForkServer

    server, arguments = ForkServer(), sys.argv[1:]
    try:
        if arguments[:1] in (["scan"], ["baseline"], ["fix"]) and not any("://" in each for each in arguments):
            server.start()
        from preflight.cli.commands import run

        run(server)
    finally:
        server.close()
        # Or Python would search all objects for garbage once more as it exits.
        gc.freeze()
