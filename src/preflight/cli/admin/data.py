"""The schema, backups, and the service's own keys."""

from pathlib import Path

import click

from preflight.cli.admin.shared import columns_of, group, opened, reading, show, writing
from preflight.cli.terminal import PATH, UsageError, note

signing_keys = group("signing-keys", "List and rotate the keys that sign evidence.")


@click.command()
def migrate() -> None:
    """Bring the database to this version's schema. Servers and workers also do so when they start."""
    from preflight.service.schema import schema_version

    with opened(create=True) as runtime:
        show({"schema": schema_version(runtime)})


@click.command()
@click.argument("archive", type=PATH)
@click.option("--with-secret-key", is_flag=True, help="Whoever has the backup can then sign.")
def backup(archive: Path, with_secret_key: bool) -> None:
    """Write SQLite and the stored files to one .tar.gz."""
    from preflight.service.backup import back_up

    try:
        with opened() as runtime:
            missing = back_up(runtime, archive.absolute(), with_secret_key=with_secret_key)
    except OSError as error:
        raise UsageError(f"Cannot write {archive}: {error.strerror}.") from None
    show({"archive": str(archive), "secret_key_included": with_secret_key, "missing_files": missing})
    if not with_secret_key:
        note("The secret key is not in this backup. Keep secret.key or PREFLIGHT_SECRET_KEY apart: a restore needs it.")
    if missing:
        raise UsageError(
            f"The store has lost {len(missing)} files, so this backup lacks them. Keep your older backups."
        )


@click.command()
@click.argument("archive", type=PATH)
def restore(archive: Path) -> None:
    """Unpack a backup into PREFLIGHT_DATA_DIR, which must hold no database."""
    from preflight.platform.settings import Settings
    from preflight.service.backup import restore as unpack

    folder = Settings().data_dir
    try:
        has_key = unpack(archive, folder)
    except OSError as error:
        raise UsageError(f"Cannot restore {archive}: {error.strerror or error}.") from None
    show({"data_dir": str(folder), "secret_key_included": has_key})
    if not has_key:
        note(f"Before you start the service, put its secret.key in {folder}, or set PREFLIGHT_SECRET_KEY as it was.")


@click.command()
def rotate_secret_key() -> None:
    """Encrypt all secrets under a new secret key. docs/operations.md gives the steps."""
    from preflight.service.health import count_workers
    from preflight.service.rekeying import reseal, rotate_key_file

    with opened() as runtime:
        settings = runtime.settings
        if settings.secret_key and not settings.previous_secret_key:
            raise UsageError("Set PREFLIGHT_SECRET_KEY to the new key, and PREFLIGHT_PREVIOUS_SECRET_KEY to the old.")
        with runtime.read() as db:
            if not settings.secret_key and count_workers(db):
                raise UsageError("Stop the service first: it would go on using the old key file.")
        show({"values_encrypted_anew": reseal(runtime) if settings.secret_key else rotate_key_file(runtime)})


@signing_keys.command("list")
def list_signing_keys() -> None:
    """Retired ones stay published."""
    from sqlalchemy import select

    from preflight.scans.tables import SigningKey

    with reading() as db:
        rows = db.scalars(select(SigningKey).order_by(SigningKey.generation))
        show([columns_of(each, "kid", "created_at", "retired_at") for each in rows])


@signing_keys.command("rotate")
def rotate_signing_key() -> None:
    """New evidence is signed with a new key. Old evidence still verifies."""
    from preflight.scans.signing_keys import rotate_signing_key as rotate

    with writing() as db:
        kid = rotate(db)
    show({"kid": kid})
