"""`preflight serve` and `preflight worker`: their options. `serving` does the work."""

from typing import Annotated

from typer import Option


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    no_worker: Annotated[bool, Option("--no-worker", help="Leave the scans to `preflight worker`.")] = False,
) -> None:
    """Run the API, the console and a worker."""
    from preflight.cli.serving import run_server

    run_server(host, port, with_worker=not no_worker)


def worker() -> None:
    """Run a worker alone."""
    from preflight.cli.serving import run_worker

    run_worker()
