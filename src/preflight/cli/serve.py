"""`preflight serve` and `preflight worker`: their options. `serving` does the work."""

from pathlib import Path

import click


@click.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--no-worker", is_flag=True, help="Leave the scans to `preflight worker`.")
@click.option(
    "--example",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with a small site. A new service serves a copy of it, to scan, fix and publish to.",
)
def serve(host: str, port: int, no_worker: bool, example: Path | None) -> None:
    """Run the API, the console and a worker."""
    from preflight.cli.serving import run_server

    run_server(host, port, with_worker=not no_worker, example=example)


@click.command()
def worker() -> None:
    """Run a worker alone."""
    from preflight.cli.serving import run_worker

    run_worker()
