"""`preflight verify`."""

import sys
from pathlib import Path

import click

from preflight.cli.terminal import PATH, UsageError, printable

KEYS_FILE = "service-evidence-keys.json"


@click.command()
@click.argument("evidence", type=PATH)
@click.argument("artifacts", nargs=-1, type=PATH)
@click.option(
    "--keys", metavar="FILE-OR-URL", help="The service's JWK set or address. Default: the keys of the service here."
)
def verify(evidence: Path, artifacts: tuple[Path, ...], keys: str | None) -> None:
    """Check signed evidence, and the digests of its reports.

    EVIDENCE is that of a scan or a fix, or a review's addendum. ARTIFACTS are the reports to check against it.

    Exit status: 0 all verifies, 1 something does not, 2 wrong usage.
    """
    from preflight.reports.evidence import EvidenceError, format_of_artifact, parse
    from preflight.reports.evidence import verify as verify_signature

    subject = evidence
    try:
        manifest = verify_signature(parse(evidence.read_bytes()), parse(_key_set(keys)))
        outcome = manifest.get("result") or manifest.get("type")
        about = manifest.get("scan_id") or manifest.get("fix_id")
        click.echo(printable(f"Verified {evidence}: {about} ({outcome}), created at {manifest.get('created_at')}."))
        for subject in artifacts:
            with subject.open("rb") as file:
                click.echo(
                    printable(f"Verified {subject}: it is the signed {format_of_artifact(manifest, file)} report.")
                )
    except EvidenceError as error:
        click.echo(printable(f"NOT verified {subject}: {error}"), err=True)
        sys.exit(1)
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from None


def _key_set(keys: str | None) -> bytes:
    """Never from the evidence itself: whoever forged that would bring a key too."""
    if keys is None:
        return _keys_at_hand()
    if not keys.startswith(("http://", "https://")):
        return Path(keys).read_bytes()
    import httpx

    url = keys if keys.endswith(".json") else f"{keys.rstrip('/')}/.well-known/{KEYS_FILE}"
    try:
        return httpx.get(url, timeout=30).raise_for_status().content
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise UsageError(f"Cannot fetch the keys: {str(error).splitlines()[0]}") from None


def _keys_at_hand() -> bytes:
    """Those of the service whose data is on this machine."""
    from preflight.platform import serial
    from preflight.platform.database import DATABASE_FILE
    from preflight.platform.settings import Settings

    settings = Settings()
    if not (settings.database_url or (settings.data_dir / DATABASE_FILE).exists()):
        raise UsageError(f"Give --keys the service's address, or a copy of its /.well-known/{KEYS_FILE}.")
    from preflight.cli.admin.shared import reading
    from preflight.scans.signing_keys import key_set

    with reading() as db:
        return serial.encode(key_set(db))
