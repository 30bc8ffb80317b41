"""Encrypts all that is sealed under a new secret key."""

from sqlalchemy import select, update

from preflight.platform.runtime import Runtime
from preflight.platform.tables import Sealed
from preflight.platform.vault import KEY_FILE, Vault, new_secret_key, write_key_file
from preflight.service.schema import all_tables
from preflight.tenants.access import operator
from preflight.tenants.audit import audit

_BATCH = 200


def rotate_key_file(runtime: Runtime) -> int:
    """For a key in the data directory, with the service stopped. The old key stays in the file until all is done,
    so a crash loses nothing."""
    path = runtime.settings.data_dir / KEY_FILE
    keys = [new_secret_key(), *path.read_text().split()]
    write_key_file(path, keys, replace=True)
    runtime.vault = Vault(*keys)
    count = reseal(runtime)
    write_key_file(path, keys[:1], replace=True)
    return count


def reseal(runtime: Runtime) -> int:
    """Opens each value with any key that the vault has, and seals it with the current one."""
    count, vault = 0, runtime.vault
    for table in all_tables().sorted_tables:
        for column in (each for each in table.columns if isinstance(each.type, Sealed)):
            [key] = table.primary_key
            for row_key, sealed in runtime.rows_in_batches(select(key, column).where(column.is_not(None)), key, _BATCH):
                # Only if it is unchanged: it may have been replaced or erased meanwhile.
                same = update(table).where(key == row_key, column == sealed)
                with runtime.write() as db:
                    count += db.change(same.values({column: vault.seal(vault.unseal(sealed))}))
    with runtime.write() as db:
        audit(db, operator(""), "secret_key.rotated", "secret_key", values=count)
    runtime.empty_journal()
    return count
